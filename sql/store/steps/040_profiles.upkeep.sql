-- Expiry finds its work here, however many older recordings are still pending.
CREATE INDEX profiles_rolled_up ON profilex.profiles (service, started_at) WHERE is_rolled_up;

-- By default a fifth of the table would have to expire before any of its space is used again.
ALTER TABLE profilex.profiles
	SET (autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_scale_factor = 0);

CREATE TRIGGER profilex_take_turn
	BEFORE DELETE OR UPDATE OF service, started_at, labels, profile ON profilex.profiles
	EXECUTE FUNCTION _profilex.take_turn();
CREATE OR REPLACE TRIGGER profilex_retract
	AFTER UPDATE OF service, started_at, labels, profile ON profilex.profiles
	FOR EACH ROW WHEN (OLD.is_rolled_up) EXECUTE FUNCTION profilex.retract_recording();
CREATE TRIGGER profilex_retract_deleted AFTER DELETE ON profilex.profiles
	REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION profilex.retract_recording();

CREATE TRIGGER profilex_follow_ids BEFORE INSERT ON profilex.profiles FOR EACH ROW
	WHEN (has_sequence_privilege('profilex.profiles_profile_id_seq'::regclass, 'UPDATE'))
	EXECUTE FUNCTION _profilex.follow_profile_ids('profilex.profiles_profile_id_seq');
ALTER TABLE profilex.profiles ENABLE ALWAYS TRIGGER profilex_follow_ids;
SELECT setval('profilex.profiles_profile_id_seq', max(profile_id)) FROM profilex.profiles
WHERE profile_id < 1::bigint << 62
HAVING max(profile_id) > coalesce(pg_sequence_last_value('profilex.profiles_profile_id_seq'), 0);
