CREATE TABLE profilex.client_settings (
	service text COLLATE "C" NOT NULL,
	scope bytea NOT NULL,
	name text COLLATE "C" NOT NULL,
	value text NOT NULL,
	PRIMARY KEY (service, scope, name)
);
COMMENT ON TABLE profilex.client_settings IS 'what a viewer, such as Profiles Drilldown, has saved';
COMMENT ON COLUMN profilex.client_settings.service IS
	'the first of the services to which the role is limited, or else empty';
COMMENT ON COLUMN profilex.client_settings.scope IS 'a hash of the text that tells teams apart';
