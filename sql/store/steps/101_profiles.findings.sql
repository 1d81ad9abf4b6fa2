CREATE TRIGGER profilex_withdraw AFTER DELETE ON profilex.profiles
	REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION _profilex.withdraw_derived();
CREATE TRIGGER profilex_withdraw_all AFTER TRUNCATE ON profilex.profiles
	EXECUTE FUNCTION _profilex.withdraw_derived();
