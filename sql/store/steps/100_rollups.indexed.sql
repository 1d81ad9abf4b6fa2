ALTER TABLE profilex.rollups ADD is_indexed boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN profilex.rollups.is_indexed IS 'its names were added to function_names';
CREATE INDEX rollups_unindexed ON profilex.rollups (service)
	WHERE NOT is_indexed AND (is_day OR NOT is_rolled_up);

CREATE TRIGGER profilex_mark_unindexed BEFORE INSERT OR UPDATE OF service, profile
	ON profilex.rollups
	FOR EACH ROW WHEN (NEW.is_indexed) EXECUTE FUNCTION _profilex.mark_unindexed();
CREATE TRIGGER profilex_withdraw AFTER DELETE ON profilex.rollups
	REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION _profilex.withdraw_derived();
CREATE TRIGGER profilex_withdraw_all AFTER TRUNCATE ON profilex.rollups
	EXECUTE FUNCTION _profilex.withdraw_derived();
