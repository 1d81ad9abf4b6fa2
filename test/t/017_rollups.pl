# Rollups give the answers of their recordings, whatever happens meanwhile.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

# This zone is three and a half hours behind UTC, and two and a half from 8 March 2020.
my $node = start_node('main', "timezone = 'America/St_Johns'", 'deadlock_timeout = 50ms');
my @files = map { bytea_of(fixture($_)) } qw(ap30-jdk11-wall.jfr.zip go-cpu-labels.pb.gz node-agent-heap.pb.gz);
my $seed = 0;

sub sql
{
	my ($statements) = @_;

	return $node->safe_psql('postgres', $statements);
}

# The options are rollups_from, and whether some questions must be refused.
sub answers_are_right
{
	my ($name, %options) = @_;
	my $rollups_from = $options{rollups_from} // '-infinity';
	my ($answered, $refused) = split /\|/, sql('SELECT * FROM ask(' . ++$seed / 100 . ", '$rollups_from')");

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return ok($answered >= 10 && ($options{refusals} ? $refused >= 10 : $refused == 0),
		"$name: $answered answers, $refused refusals");
}

# A call of maintain() outlives its client.
sub await_calls
{
	return $node->poll_query_until('postgres', q{SELECT count(*) = 0 FROM pg_stat_activity WHERE query LIKE 'CALL%'});
}

sub start_afresh
{
	await_calls();
	return sql('TRUNCATE sent, profilex.profiles, profilex.rollups, profilex.retentions, profilex.expired_ranges');
}

sub expire_recordings_before
{
	my ($time) = @_;

	return sql("SELECT profilex.set_retention(NULL, now() - '$time', NULL)");
}

sql('CREATE TABLE file AS SELECT * FROM unnest(ARRAY[' . join(', ', @files) . ']) WITH ORDINALITY f (data, number)');
sql(slurp_file('test/rollup_properties.psql'));

subtest 'late uploads, and expiry' => sub {
	sql('SELECT send(1, 300); CALL profilex.maintain()');
	is(sql('TABLE rollups_are_whole'), 't', 'hours and days are those of UTC');
	answers_are_right('all rolled up');
	sql('SELECT send(301, 400)');
	answers_are_right('with late uploads pending');

	expire_recordings_before('2020-03-08 12:30Z');
	sql('CALL profilex.maintain()');
	is( sql(q{SELECT bool_and(has_expired = (started_at < '2020-03-08 12:00Z')) FROM truth}),
		't', 'just the old hours have expired');
	answers_are_right('after expiry', refusals => 1);

	sql('SELECT send(351, 500)');
	is(sql('SELECT count(DISTINCT profile_id) FROM sent'), 500, 'repeats have their first ids');
	sql('CALL profilex.maintain()');
	is(sql('TABLE rollups_are_whole'), 't', 'late uploads are added once');

	sql(q{SELECT profilex.set_retention(NULL, now() - '2020-03-08 12:30Z', now() - '2020-03-07 23:00Z');
		CALL profilex.maintain()});
	answers_are_right('after rollups have expired', refusals => 1, rollups_from => '2020-03-07 00:00Z');
};

# Each client runs random scripts.  The last one fails unless rollups and recordings agree.
my %scripts = (
	upload => "\\set n random(1, 300)\nSELECT send(:n, :n + 2);",
	maintain => 'CALL profilex.maintain();',
	delete => "\\set n random(1, 300)\n"
	  . 'WITH d AS (DELETE FROM profilex.profiles WHERE profile_id IN (SELECT profile_id FROM sent WHERE n = :n)) SELECT;',
	delete_many => "\\set n random(0, 39)\nDELETE FROM profilex.profiles WHERE profile_id % 40 = :n;",
	delete_rollups => "\\set n random(0, 23)\nDELETE FROM profilex.rollups WHERE extract(hour FROM started_at) = :n;",
	compare => 'SELECT 1 / (profilex.digest(profilex.service_profile(NULL)) IS NOT DISTINCT FROM '
	  . 'profilex.digest(profilex.merge(profile)))::int FROM profilex.profiles;');

sub race
{
	my ($isolation, @names) = @_;
	my $folder = PostgreSQL::Test::Utils::tempdir;

	append_to_file("$folder/$_", $scripts{$_}) for keys %scripts;
	local $ENV{PGOPTIONS} = '-c default_transaction_isolation=' . $isolation =~ s/ /\\ /r;
	return $node->command_like(
		[
			qw(sh -c), 'pgbench "$@" 2>&1', '-',
			qw(--no-vacuum --client=5 --transactions=25 --max-tries=100 --random-seed=1),
			(map { "--file=$folder/$_" } @names), 'postgres'
		],
		qr{actually processed: 125/125},
		"@names");
}

for my $isolation ('read committed', 'repeatable read')
{
	subtest "all at once, under $isolation" => sub {
		start_afresh();
		sql('SELECT send(1, 100)');
		race($isolation, qw(upload maintain delete compare));
		sql("CALL profilex.maintain(); $scripts{compare}");

		start_afresh();
		sql('SELECT send(1, 100)');
		expire_recordings_before('2020-03-09 00:30Z');
		race($isolation, qw(upload upload maintain));
		sql('CALL profilex.maintain()');
		is(sql('TABLE rollups_are_whole'), 't', 'each upload counts once, though it expires while it is repeated');
	};
}

subtest 'deletions beside uploads and maintain()' => sub {
	start_afresh();
	sql('SELECT send(1, 300); CALL profilex.maintain()');
	my $offset = -s $node->logfile;

	race('read committed', qw(upload maintain delete_many delete_many delete_rollups compare));
	unlike(slurp_file($node->logfile, $offset), qr/deadlock detected/, 'none deadlocks');
};

subtest 'a repeat whose snapshot is older than the first upload' => sub {
	my $client = $node->background_psql('postgres');

	start_afresh();
	expire_recordings_before('2021-01-01');
	$client->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	sql('SELECT send(2, 2); CALL profilex.maintain()');
	$client->query_safe('SELECT send(2, 2); COMMIT');
	$client->quit;
	sql('CALL profilex.maintain()');
	is(sql('TABLE rollups_are_whole'), 't', 'is not added');
};

# Holds a call of maintain() at a change of a table, in the middle of a step, and starts a second.
sub hold_two_calls
{
	my ($change) = @_;
	my @clients = map { $node->background_psql('postgres', on_error_stop => 0) } 0 .. 2;

	sql(qq{
		CREATE SEQUENCE changes;
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
			AS 'BEGIN PERFORM pg_advisory_xact_lock(1) WHERE nextval(''public.changes'') = 20; RETURN NULL; END';
		CREATE TRIGGER hold AFTER $change FOR EACH ROW EXECUTE FUNCTION hold()});
	$clients[0]->query_safe('SELECT pg_advisory_lock(1)');
	for my $waiting (1, 2)
	{
		$clients[$waiting]->query_until(qr/started/, "\\echo started\nCALL profilex.maintain();\n");
		$node->poll_query_until('postgres', "SELECT count(*) = $waiting FROM pg_locks WHERE NOT granted")
		  or die 'maintain() does not wait';
	}
	return @clients;
}

# Each gets the session that holds up the first call, and the two that call.
my %endings = (
	'two calls at once' => sub {
		$_->query_safe('SELECT pg_advisory_unlock_all()') for @_;
	},
	'a call that is terminated' => sub {
		sql('SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted AND objid = 1');
		$_[2]->query_safe('SELECT 1');
	},
	'a crash' => sub { $node->stop('immediate'); $node->start });

for my $case (
	[ 'two calls at once', 'INSERT ON profilex.rollups' ],
	[ 'a call that is terminated', 'UPDATE OF is_rolled_up ON profilex.rollups' ],
	[ 'a crash', 'DELETE ON profilex.profiles' ])
{
	my ($ending, $change) = @$case;

	subtest "$ending, at $change" => sub {
		start_afresh();
		sql('SELECT send(1, 200)');
		expire_recordings_before('2020-03-09 00:30Z');
		my @clients = hold_two_calls($change);

		sql(q{SET lock_timeout = '1ms'; SELECT send(201, 250)});
		is( sql('SELECT profilex.digest(profilex.service_profile(NULL)) = profilex.digest(profilex.merge(profile)) FROM truth'),
			't', 'meanwhile uploads do not wait, and the answer is whole');
		$endings{$ending}->(@clients);
		$_->{run}->kill_kill for @clients;
		sql('DROP FUNCTION hold CASCADE; DROP SEQUENCE changes; CALL profilex.maintain()');
		is(sql('TABLE rollups_are_whole'), 't', 'the next call finishes the work');
		answers_are_right('afterwards', refusals => 1);
	};
}

subtest 'a repeat that races with the expiry of the first upload' => sub {
	start_afresh();
	sql('SELECT send(1, 200)');
	expire_recordings_before('2021-01-01');
	my @clients = (hold_two_calls('DELETE ON profilex.profiles'), $node->background_psql('postgres', on_error_stop => 0));

	$clients[-1]->query_until(qr/started/, "\\echo started\nSELECT send(1, 200);\n");
	ok($node->poll_query_until('postgres', 'SELECT count(*) = 3 FROM pg_locks WHERE NOT granted'), 'waits for it');
	$clients[0]->query_safe('SELECT pg_advisory_unlock_all()');
	like(($clients[-1]->query('\\echo :LAST_ERROR_SQLSTATE'))[0], qr/^40001$/m, 'and is to be sent again');
	$_->{run}->kill_kill for @clients;
	await_calls();
	sql('DROP FUNCTION hold CASCADE; DROP SEQUENCE changes; SELECT send(1, 200)');
	is(sql('SELECT count(DISTINCT profile_id) FROM sent'), 200, 'when it gets the first id');
};

subtest 'parallel workers' => sub {
	start_afresh();
	sql(q{
		SELECT count(profilex.ingest('main 1', 'wide', '', jsonb_build_object('version', n::text), '2020-01-01 12:00Z'))
		FROM generate_series(1, 400) n;
		CREATE ROLE team;
		SELECT profilex.grant_access('team', 'reader', '{wide}'), profilex.set_retention('wide', '1 day', NULL);
		CALL profilex.maintain();
		ANALYZE});

	# auto_explain shows the plans inside functions.
	my $offset = -s $node->logfile;
	is( sql(q{
		LOAD 'auto_explain';
		SET auto_explain.log_min_duration = 0;
		SET auto_explain.log_nested_statements = on;
		SET auto_explain.log_analyze = on;
		SET ROLE team;
		SELECT sum(profilex.weight(profilex.service_profile(s, '[2019-12-30 10:30Z,2020-01-05 10:30Z)')))
		FROM unnest(array_fill('wide'::text, '{7}')) s}),
		7 * 400,
		'a restricted role merges 400 rollups, seven times');
	is(scalar(() = slurp_file($node->logfile, $offset) =~ /Workers Launched: [1-9]/g), 7, 'each time with workers');
};

done_testing();
