CREATE TABLE profilex.retentions (
	service text COLLATE "C" PRIMARY KEY,
	recordings interval,
	rollups interval
);
-- An operator of some services must see it, or its maintain() would keep their data for ever.
CREATE POLICY "profilex default" ON profilex.retentions FOR SELECT USING (service = '');
COMMENT ON TABLE profilex.retentions IS 'how long data is kept; NULL is for ever';
COMMENT ON COLUMN profilex.retentions.service IS 'empty for the services that have no row';
