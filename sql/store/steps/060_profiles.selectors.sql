ALTER TABLE profilex.profiles
	ADD file_name text,
	ADD rollup_key bytea,
	ADD is_catalogued boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN profilex.profiles.rollup_key IS
	'the labels_key of its rollup, if that has dropped any of its labels';
COMMENT ON COLUMN profilex.profiles.is_catalogued IS 'it is in sources and source_labels';
CREATE INDEX profiles_uncatalogued ON profilex.profiles (service, started_at)
	WHERE NOT is_catalogued;

CREATE TRIGGER profilex_mark_uncatalogued
	BEFORE INSERT OR UPDATE OF service, instance, started_at, labels, profile ON profilex.profiles
	FOR EACH ROW WHEN (NEW.is_catalogued) EXECUTE FUNCTION _profilex.mark_uncatalogued();
CREATE TRIGGER profilex_uncatalogue
	AFTER UPDATE OF service, instance, started_at, labels, profile ON profilex.profiles
	FOR EACH ROW WHEN (OLD.is_catalogued) EXECUTE FUNCTION _profilex.uncatalogue_recordings();
CREATE TRIGGER profilex_uncatalogue_deleted AFTER DELETE ON profilex.profiles
	REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION _profilex.uncatalogue_recordings();
CREATE TRIGGER profilex_uncatalogue_all AFTER TRUNCATE ON profilex.profiles
	EXECUTE FUNCTION _profilex.uncatalogue_recordings();

-- Operators set the new marks too.
SELECT _profilex.grant_privileges('profiles', role, level) FROM profilex.list_access();
