# The store under many connections at once.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

my $clients = 16;
my $node = start_node('main', 'max_connections = 30');
my $samples = 2021;

sub sql
{
	my ($statement) = @_;

	return $node->safe_psql('postgres', "SET search_path = profilex, public; $statement");
}

# Every client runs the script for :round from 1 to $rounds, as a restricted role.
# Under READ COMMITTED no transaction may fail; otherwise a failed one is tried again.
sub race
{
	my ($name, $rounds, $script, $isolation) = @_;

	local $ENV{PGOPTIONS} = '-c search_path=profilex,public'
	  . ($isolation ? " -c default_transaction_isolation=$isolation" : '');
	$node->pgbench(
		"--no-vacuum --client=$clients --transactions=$rounds --define=round=1 --username=agent"
		  . ($isolation ? ' --max-tries=50' : ''),
		0,
		[qr/number of failed transactions: 0 /],
		[qr/^$/],
		$name,
		{ $name =~ s/\W/_/gr => "$script\n\\set round :round + 1" });
	return;
}

my $path = fixture('ap30-jdk11-wall.jfr.zip');
sql(qq{
	CREATE TABLE public.file AS SELECT @{[bytea_of($path)]} AS data;
	-- Taken for a thousand rows, it would have the JIT compile each client's calls.
	ANALYZE file;
	CREATE TABLE public.answer (round int, answer text);
	CREATE ROLE agent LOGIN;
	CREATE ROLE visitor;
	GRANT ALL ON file, answer TO agent});

$node->pgbench("--no-vacuum --client=$clients --transactions=1",
	0, [], [qr/^$/], 'racing create_store', { create_store => 'SELECT profilex.create_store()' });
sql(q{SELECT grant_access('agent', 'operator', ARRAY(SELECT 's' || generate_series(0, 10)))});

for my $isolation (undef, 'repeatable\ read', 'serializable')
{
	my $level = ($isolation // 'read committed') =~ tr/\\//dr;

	sql('TRUNCATE answer, profiles, tasks, task_logs');

	# The sleep keeps the winner's transaction open while the others try.
	race("create_task, $level", 10, q{
		INSERT INTO answer SELECT :round, code
		FROM create_task('s' || :round, '{a,b}', 600, '{CPU}'), pg_sleep(0.005 + 0 * length(code));},
		$isolation);
	is( sql(q{SELECT answer, count(*), count(DISTINCT round) FROM answer GROUP BY 1 ORDER BY 1}),
		"ALREADY_PROFILING_ERROR|150|10\nSUCCESS|10|10",
		"$level: one call wins for each service");
	is(sql('SELECT count(*) FROM tasks'), 10, "$level: and only its task is stored");

	sql('TRUNCATE answer');
	race("poll_tasks, $level", 10,
		q{INSERT INTO answer SELECT :round, task_id FROM poll_tasks('s' || :round, 'a');}, $isolation);
	is(sql('SELECT count(*), count(DISTINCT answer) FROM answer'),
		'10|10', "$level: each command is handed out once");

	race("finish_task and fail_task, $level", 10, q{
		SELECT CASE :client_id % 2
			WHEN 0 THEN fail_task(task_id, 'a', 'EXECUTION_TASK_ERROR', 'no')
			ELSE finish_task(task_id, 'a', data) END
		FROM list_tasks('s' || :round), file;}, $isolation);
	is( sql(q{
		SELECT status, (SELECT total FROM analyze_task(task_id) WHERE id = 0),
			(SELECT count(*) FROM task_log(task_id) WHERE operation_type = 'EXECUTION_FINISHED'), count(*)
		FROM task_progress WHERE instance = 'a' GROUP BY 1, 2, 3}),
		"FINISHED|$samples|1|10",
		"$level: an upload beats an error, and counts once");

	sql('TRUNCATE answer');
	race("repeated ingest, $level", 10,
		q{INSERT INTO answer SELECT :round, ingest(data, 's0', 'i' || :round) FROM file;}, $isolation);
	is( sql(q{
		SELECT count(*), count(DISTINCT profile_id), (SELECT count(*) FROM list_profiles('s0'))
		FROM answer JOIN profiles ON (profile_id::text, instance) = (answer, 'i' || round)}),
		'160|10|10',
		"$level: every repeat gets the id of the one row");
}

# Transactions of several calls, in opposite orders, while access is changed.
sql('TRUNCATE profiles');
my $granter = $node->background_psql('postgres');
$granter->query_until(
	qr/started/, q{
	\echo started
	DO $$ BEGIN
		WHILE (SELECT count(*) FROM profilex.profiles) < 320 LOOP
			PERFORM profilex.grant_access('visitor', 'writer', '{s1}');
			COMMIT;
			PERFORM pg_sleep(0.02);
		END LOOP;
	END $$;
	});
race('new uploads', 10, q{
	BEGIN;
	SELECT ingest(data, 's' || :client_id % 2, :client_id || '.' || :round) FROM file;
	SELECT ingest(data, 's' || 1 - :client_id % 2, :client_id || '.' || :round) FROM file;
	SELECT count(*) FROM poll_tasks('s1', 'b');
	COMMIT;});
is( sql('SELECT recordings, samples FROM events(service_profile(NULL))'),
	'320|' . 320 * $samples,
	'no upload is lost');
is($granter->query_safe('SELECT count(*) FROM profilex.list_access()'), 2, 'access was changed meanwhile');
$granter->quit;

unlike(slurp_file($node->logfile), qr/deadlock detected/, 'nothing deadlocked');

done_testing();
