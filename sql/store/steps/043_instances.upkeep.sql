CREATE TRIGGER profilex_take_turn BEFORE DELETE ON profilex.instances
	EXECUTE FUNCTION _profilex.take_turn();
