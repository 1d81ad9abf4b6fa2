-- Expiry updates every hour of a page at once, and on a full disk can have no other page.
ALTER TABLE profilex.rollups SET (fillfactor = 50,
	autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_scale_factor = 0);

CREATE TRIGGER profilex_take_turn BEFORE INSERT OR DELETE ON profilex.rollups
	EXECUTE FUNCTION _profilex.take_turn();
CREATE OR REPLACE TRIGGER profilex_reopen AFTER DELETE ON profilex.rollups
	REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION profilex.reopen_rollup();
CREATE TRIGGER profilex_mark_listed AFTER INSERT ON profilex.rollups
	REFERENCING NEW TABLE AS inserted EXECUTE FUNCTION _profilex.mark_listed();
