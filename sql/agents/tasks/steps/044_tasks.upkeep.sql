CREATE TRIGGER profilex_take_turn BEFORE DELETE ON profilex.tasks
	EXECUTE FUNCTION _profilex.take_turn();
