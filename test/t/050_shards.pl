# A coordinator with two shards answers as a single server does, or not at all.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use ProfilexProgram qw(use_node profilex);
use ProfilexTest qw(start_node fixture bytea_of);
use Shards qw(start_coordinator coordinate error_of);
use Test::More;

# No two servers write a time, an interval or bytes alike.
my $coordinator = start_coordinator();
my $single = start_node('single');
my @shards = (
	start_node('shard0', "datestyle = 'SQL, DMY'", "timezone = 'Asia/Kolkata'", 'bytea_output = escape'),
	start_node('shard1', 'datestyle = German', 'intervalstyle = sql_standard', 'extra_float_digits = -9'));
my $odd_session = q{SET datestyle = 'Postgres, MDY'; SET timezone = 'Europe/Dublin';
	SET intervalstyle = sql_standard; SET bytea_output = escape; SET search_path = profilex;};

sub on_coordinator
{
	my ($sql) = @_;

	return $coordinator->safe_psql('postgres', $sql);
}

# Both have the same rows, or the same messages, and there are some.
sub agrees
{
	my ($sql, $name) = @_;
	my @results = map { [ $_->psql('postgres', "$odd_session $sql") ] } $single, $coordinator;
	my $notices = join "\n", grep { /NOTICE:|^HINT:/ } split /\n/, $results[0][2];

	is_deeply($results[1], [ 0, $results[0][1] || 'some rows', $notices ], $name // $sql);
	return;
}

sub complains_alike
{
	my ($sql, $expected) = @_;
	my $message = error_of($coordinator, $sql);

	like($message, $expected, "the coordinator says $expected");
	is($message, error_of($single, $sql), 'as a single server does');
	return;
}

on_coordinator(coordinate(@shards));
$single->safe_psql('postgres', 'SELECT profilex.create_store()');

my $jfr = bytea_of(fixture('cat-three-jvms.jfr'));
my $pprof = bytea_of(fixture('go-cpu-labels.pb.gz'));
my @pulls = map { bytea_of(fixture("go-pulls/mutex-$_.pb.gz")) } 1, 5;
my $services = q{unnest(ARRAY['a', 'b', 'B', 'c', 'd', 'shop', E'it''s \\\\ "é"']) WITH ORDINALITY x (s, i)};

$_->safe_psql(
	'postgres', qq{$odd_session
	SELECT ingest(CASE WHEN n % 2 = 0 THEN $jfr ELSE $pprof END, s, 'pod' || n % 3,
		jsonb_build_object('n', (n % 2)::text, 'only_' || s, ''),
		timestamptz '2024-07-02 01:00:00.000001+00' + n * interval '25 min' + i * interval '1 s',
		keep_original => n = 1)
	FROM $services, generate_series(1, 6) n;
	SELECT ingest($pulls[0], 'c', started_at => '2024-01-02'), ingest($pulls[1], 'c', started_at => '2024-01-03');
	SELECT ingest('f;g 3', 'c', started_at => '2024-01-02 03:04+00', duration => '1 day -1 s');
	SELECT ingest_cloud_profile('my-project', s, 'CPU', $pprof, jsonb_build_object('zone', n::text))
	FROM unnest('{a,c}'::text[]) s, generate_series(1, 3) n;
	SELECT set_cloud_schedule('c', '1 day 2.5 s');
	-- Tasks are listed by their millisecond, so a tie on one side would change the order.
	SELECT register_instance(s, 'agent', '{"os": "linux"}'), create_task(s, '{i1,i2,i3}', 60, '{CPU}'),
		pg_sleep(0.002)
	FROM $services;
	SELECT poll_tasks(service, 'i1'), finish_task(task_id, 'i2', $jfr),
		fail_task(task_id, 'i3', 'EXECUTION_TASK_ERROR', 'why')
	FROM list_tasks(NULL)}) for $single, $coordinator;

for my $shard (0, 1)
{
	is( $shards[$shard]->safe_psql('postgres', 'SELECT * FROM profilex.list_services()'),
		on_coordinator("SELECT * FROM profilex.list_services() WHERE profilex.shard_of(service) = $shard")
		  || 'some', "shard $shard has the services that shard_of says");
}

# Times of arrival and ids are each server's own, so they are left out.
my $july = q{'[2024-07-02 01:30+00, 2024-07-02 03:10+00)'};
my $each = q{unnest('{NULL,a,c,nobody}'::text[]) s};
agrees($_) for (
	"SELECT digest(service_profile(s, '(,2025-01-01)')) FROM $each",
	"SELECT digest(service_profile(s, $july, '{\"n\": \"1\"}', 'pod0')) FROM $each WHERE s IS DISTINCT FROM 'nobody'",
	"SELECT e.* FROM $each, events(service_profile(s)) e",
	q{SELECT digest(service_profile(NULL, labels => '{"only_c": ""}'))},
	q{SELECT service_profile(NULL, labels => '{"only_c": "other"}') IS NULL},
	'SELECT * FROM list_services()',
	"SELECT service, instance, started_at, ended_at, labels, format, events, digest(profile), md5(original)
	FROM $each, list_profiles(s, '(,2025-01-01)')",
	"SELECT service, instance, properties FROM $each, list_instances(s)",
	"SELECT i.* FROM $each, list_instances(s, $july) i",
	"SELECT t.* FROM $each, service_timeline(s, '1 hour', $july) t",
	"SELECT first_start FROM $each, service_span(s)",
	"SELECT service, instances, duration, events, exec_args FROM $each, list_tasks(s, max_tasks => 4)
	ORDER BY s, service",
	'SELECT t.service, instance, status, detail FROM list_tasks(NULL) t, task_status(t.task_id) ORDER BY 1, 2',
	'SELECT t.service, instance, operation_type FROM list_tasks(NULL) t, task_log(t.task_id) ORDER BY 1, 2',
	q{SELECT e.* FROM list_tasks('c'), analyze_task(task_id) e},
	q{SELECT weight(task_profile(task_id)) FROM list_tasks(NULL)},
	q{SELECT * FROM analyze_task('no task id') UNION ALL SELECT 0, 0, 'end', 0, 0, 0},
	q{SELECT code, error_reason FROM unnest('{c,NULL}'::text[]) s, create_task(s, '{i1}', 60, '{CPU}')},
	"SELECT c.* FROM $each, cloud_schedule(s) c",
	q{SELECT profile_type, duration, finish_cloud_profile(name, } . $pprof . q{)
	FROM poll_cloud_profile('other-project', 'c', '{WALL}')},
	q{WITH RECURSIVE page AS (
		SELECT '' AS token, NULL::text[] AS names
		UNION ALL
		SELECT (array_agg)[cardinality(array_agg)], next.names FROM page,
			LATERAL (SELECT array_agg(next_page_token), array_agg(name) AS names
				FROM list_cloud_profiles('my-project', 2, token)) next
		WHERE token IS NOT NULL)
	SELECT * FROM page});
is( on_coordinator(q{SELECT count(DISTINCT profilex.ingest('f 1', 'c')) FROM generate_series(1, 2)}),
	1, 'a repeated upload counts once');

my $torn = "$jfr || substr($jfr, 1, 5000)";
complains_alike(q{SELECT profilex.ingest('\x1f8b0000', 'c')}, qr/^ERROR:  22P03: malformed.*\nDETAIL:  At/);
complains_alike(q{SELECT profilex.ingest('f 1', 'a', labels => '[]')}, qr/22023.*\nHINT:  Write/);
complains_alike(q{SELECT profilex.ingest('f 1', NULL)}, qr/22023: service cannot be null/);
complains_alike(q{SELECT profilex.finish_task('x', 'i', '')}, qr/22023: task 'x' does not exist/);
complains_alike(q{SELECT profilex.finish_cloud_profile('x', '')}, qr/P0002/);
complains_alike(q{SELECT profilex.service_profile(NULL, labels => '{"x": ""}')}, qr/has the label "x"/);
complains_alike("SELECT profilex.ingest($torn, 'a')", qr/^WARNING:  01000: .*\nDETAIL/);
like(error_of($coordinator, 'SELECT profilex.service_span(NULL, 1)'), qr/0A000: .* by its id alone/, 'ids collide');
like(error_of($coordinator, 'SELECT _profilex.require_store()'), qr/0A000: a coordinator cannot/, 'a refusal');
like(
	error_of($coordinator, q{BEGIN READ ONLY; SELECT profilex.service_span('a'); SELECT profilex.ingest('f 1', 'a')}),
	qr/^ERROR:  25006: cannot write/,
	'a read-only transaction only reads');
agrees(q{SELECT set_config(name, 'on', false) FROM pg_settings
	WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
	SELECT digest(service_profile(NULL, '(,2024-07-03)'))}, 'in a parallel plan');

# A proxy has no defaults, so a branch that leaves out an argument finds no function.
my @calls = split /\n/, on_coordinator(
	q{SELECT format('%s %s(%s);', CASE prokind WHEN 'p' THEN 'CALL' ELSE 'SELECT' END, oid::regproc,
		(SELECT string_agg(format('%L::%s', CASE WHEN t = 'text'::regtype THEN 'x' END, t::regtype), ', ')
		FROM unnest(proargtypes) t))
	FROM pg_proc WHERE oid IN (SELECT routine FROM _profilex.routes()) AND prosrc ~ 'profilex_shards[.]'});
cmp_ok(scalar @calls, '>', 25, 'many functions route');
unlike(error_of($coordinator, join("\n", @calls), on_error_stop => 0),
	qr/^ERROR:  (42|3F|XX|55000|0A000: a coordinator cannot do)/m, 'and each reaches a shard');

for my $arguments (
	[ qw(ingest --service d --started-at 2023-05-06T07:08:09Z), fixture('go-heap.pb') ],
	[ qw(ingest --service d), fixture('README.md') ],
	[qw(export --service d --until 2024-12-01 --event EXECUTION_SAMPLE --format collapsed)])
{
	my @results = map { use_node($_); profilex(@$arguments) } $single, $coordinator;

	is_deeply($results[1], $results[0], "profilex @$arguments[0 .. 3]");
	is($results[1]{status} == 0, "@$arguments" !~ /README/, 'with the right status');
}

agrees($_) for (
	"SELECT * FROM find_function('%Shop%', $july)",
	"SELECT * FROM outliers('{}', $july, 'cpu', 'service_name')",
	"SELECT * FROM outliers('{service_name=\"c\"}', $july, 'cpu')");

# Rollups, retention, baselines and findings.
my $in_2024 = q{'[2024-01-01 00:00+00, 2025-01-01 00:00+00)'};
agrees('SELECT recordings FROM backlog() WHERE recordings > 0');
$_->safe_psql(
	'postgres', qq{$odd_session
	SELECT ingest(format(E'a 9000\\nb 9000\\nslow %s', 400 * (1 + n / 6))::bytea, 'a',
		labels => jsonb_build_object('version', (n / 6)::text),
		started_at => timestamptz '2024-03-01 00:00+00' + n * interval '1 minute')
	FROM generate_series(0, 11) n;
	SELECT pin_baseline('c', 'july', $july), set_retention(NULL, '1 day', NULL), set_retention('a', NULL, NULL);
	CALL maintain()}) for $single, $coordinator;
is($_->safe_psql('postgres', 'SELECT bool_or(is_day) AND bool_or(has_expired) FROM profilex.rollups'),
	't', 'maintain() has rolled up and expired on a shard')
  for @shards;
agrees($_) for (
	"SELECT digest(service_profile(s, $in_2024)) FROM $each",
	"SELECT t.* FROM $each, service_timeline(s, '1 day', $in_2024) t",
	"SELECT first_start, recordings_from, rollups_from FROM $each, service_span(s)",
	'SELECT service, base, target, outcome, target_during FROM select_comparisons(NULL)',
	q{SELECT code_signature, share, cost FROM select_findings('{service_name="a"}')},
	q{SELECT digest(baseline('c', 'july'))});
complains_alike("SELECT profilex.service_profile('c', $july)", qr/^ERROR:  P0002/);
like(error_of($coordinator, "SELECT profilex.service_profile(NULL, $july)"), qr/^ERROR:  P0002/, 'so do all services');

# Android's memory data.
$_->safe_psql('postgres', "\\i test/android.psql\nSELECT pg_temp.fill_android(s) FROM $services")
  for $single, $coordinator;
agrees($_) for (
	"SELECT service, session_id, heap_dumps FROM $each, list_android_sessions(s) ORDER BY s, service",
	"SELECT d.* FROM $each, list_android_dumps(s) d",
	q{SELECT android_data('c', 1, -1, 9), android_bytes('c', 7, 2), android_event_batches('c', 1, -1, 9)},
	q{SELECT digest(android_allocations('c', 1)), digest(android_live_objects('a', 1))},
	q{SELECT * FROM android_jni_leaks('c', 1)});

# A lock on shard 1 holds a call until the timeout, or until the shard dies.
my $waiters = q{SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'};
my $everything = 'SELECT profilex.service_profile(NULL)';
my $locker = IPC::Run::start([ 'psql', '-Xq', $shards[1]->connstr('postgres'),
		'-c', 'BEGIN; LOCK profilex.profiles; SELECT pg_sleep(600)' ], '>&', \my $ignored);
$shards[1]->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
like(error_of($coordinator, "SET statement_timeout = '2s'; $everything"), qr/57014: .*statement timeout/, 'a timeout');
ok($shards[1]->poll_query_until('postgres', $waiters, '0'), 'ends the work on the shard');

my $is_named = qr/ERROR:  (08006: )?shard 1 \(host=\S+ port=${\$shards[1]->port} dbname=postgres\) is not available/;
my $held = IPC::Run::start([ 'psql', '-XqAt', $coordinator->connstr('postgres'), '-c', $everything ],
	'>', \my $out, '2>', \my $err);
ok($shards[1]->poll_query_until('postgres', $waiters, '1'), 'a query is under way');
$shards[1]->stop('immediate');
$_->finish for $held, $locker;
is($out, '', 'when its shard dies it has no answer');
like($err, $is_named, 'and names the shard');

like(error_of($coordinator, $_), $is_named, "while it is down: $_")
  for $everything, 'SELECT profilex.list_services()', 'SELECT profilex.list_tasks(NULL)',
  q{SELECT profilex.service_profile('c')}, q{SELECT profilex.ingest('f 1', 'c')};
agrees(q{SELECT ingest('f 2', 'a', started_at => '2024-01-01 00:00+00') > 0;
	SELECT digest(service_profile('a', '(,2024-07-03)'))}, 'the other shard goes on');
on_coordinator(q{SELECT profilex.ingest('f 1', 'a', started_at => '2024-08-01 00:00+00')});
like(error_of($coordinator, 'CALL profilex.maintain()'), $is_named, 'maintain() names it too');
is($shards[0]->safe_psql('postgres', q{SELECT count(*) FROM profilex.rollups WHERE started_at = '2024-08-01 00:00+00'}),
	2, 'when it has served the other');
$shards[1]->start;
agrees(q{SELECT digest(service_profile(NULL, '(,2024-07-03)'))}, 'and both once it is back');

done_testing();
