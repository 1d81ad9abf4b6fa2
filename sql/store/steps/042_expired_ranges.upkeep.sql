-- It keeps the page that set_retention gives it.
ALTER TABLE profilex.expired_ranges SET (fillfactor = 70, vacuum_truncate = false);
CREATE TRIGGER profilex_take_turn BEFORE DELETE ON profilex.expired_ranges
	EXECUTE FUNCTION _profilex.take_turn();
