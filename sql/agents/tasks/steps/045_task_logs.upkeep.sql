CREATE TRIGGER profilex_take_turn BEFORE DELETE ON profilex.task_logs
	EXECUTE FUNCTION _profilex.take_turn();

CREATE TRIGGER profilex_follow_ids BEFORE INSERT ON profilex.task_logs FOR EACH ROW
	WHEN (has_sequence_privilege('profilex.task_logs_log_id_seq'::regclass, 'UPDATE'))
	EXECUTE FUNCTION _profilex.follow_log_ids('profilex.task_logs_log_id_seq');
ALTER TABLE profilex.task_logs ENABLE ALWAYS TRIGGER profilex_follow_ids;
SELECT setval('profilex.task_logs_log_id_seq', max(log_id)) FROM profilex.task_logs
WHERE log_id < 1::bigint << 62
HAVING max(log_id) > coalesce(pg_sequence_last_value('profilex.task_logs_log_id_seq'), 0);
