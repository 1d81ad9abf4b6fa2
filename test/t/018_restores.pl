# A store that was copied in part, or into another, or by a subscription, gives right answers.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node);
use Test::More;

my $node = start_node('main', 'wal_level = logical', 'max_wal_senders = 10');
my $dump = PostgreSQL::Test::Utils::tempdir . '/dump';

sub sql
{
	my ($database, $statements) = @_;

	return $node->safe_psql($database, "SET search_path = profilex; $statements");
}

sub error_of
{
	my ($database, $statement) = @_;

	return ($node->psql($database, "SET search_path = profilex; $statement"))[2];
}

sub new_database
{
	my ($name, $has_store) = @_;

	sql('postgres', "CREATE DATABASE $name");
	sql($name, 'CREATE EXTENSION profilex; SELECT create_store()') if $has_store;
	return $name;
}

# "old" loses its first day to its rollups.  Each service has a recording that is still pending.
sql('postgres', q{
	CREATE ROLE gateway;
	CREATE ROLE team;
	SELECT create_store(), grant_access('gateway', 'writer'), set_retention('old', now() - '2020-01-02', NULL);
	SELECT count(ingest('main 1', s, '', jsonb_build_object('v', (n % 2)::text), timestamptz '2020-01-01' + n * interval '2 hours'))
	FROM unnest('{shop,old}'::text[]) s, generate_series(0, 23) n;
	CALL maintain();
	SELECT ingest('main 1', s, started_at => '2020-01-02 10:30') FROM unnest('{shop,old}'::text[]) s;
	SELECT fail_task(task_id, 'a', 'EXECUTION_TASK_ERROR', 'first') FROM create_task('shop', '{a}', 600, '{CPU}')});

my $kept = q{
	SELECT weight(service_profile('shop')), weight(service_profile(NULL, '[2020-01-02,)')),
		(SELECT sum(weight) FROM service_timeline('shop', '1 hour'))};
my $expired = q{SELECT weight(service_profile('old'))};

subtest 'a dump without the rollups' => sub {
	my $copy = new_database('without_rollups');

	$node->command_ok([ qw(pg_dump -Fc --exclude-table-data=profilex.rollups -f), $dump, 'postgres' ], 'dump');
	$node->command_ok([ qw(pg_restore -d), $copy, $dump ], 'restore');
	for my $when ('at first', 'after maintain()')
	{
		is(sql($copy, $kept), '25|26|25', "$when, recordings answer");
		like(error_of($copy, $expired), qr/missing in service "old".*\nHINT:  Restore the rows/, 'unless they have expired');
		sql($copy, 'CALL maintain()');
	}
	is(sql($copy, q{SELECT sum(weight(profile)) FROM rollups WHERE service = 'shop' AND is_day}), 25, 'the rollups are back');
	sql($copy, q{SELECT set_retention('old', '1 day', NULL); CALL maintain()});
	like(error_of($copy, $expired), qr/has expired/, 'further expiry does not hide the loss');
};

my $menus = q{
	SELECT * FROM select_labels('{service_name="shop"}');
	SELECT * FROM select_labels(NULL);
	SELECT * FROM select_events(NULL)};

for my $table (qw(sources source_labels))
{
	my $copy = new_database("without_$table");

	$node->command_ok([ qw(pg_dump -Fc), "--exclude-table-data=profilex.$table", '-f', $dump, 'postgres' ], 'dump');
	$node->command_ok([ qw(pg_restore -d), $copy, $dump ], 'restore');
	is(sql($copy, $menus), sql('postgres', $menus), "a dump without $table offers the same choices");
	is(sql($copy, "CALL maintain(); $menus"), sql('postgres', $menus), 'also after maintain()');
	is(sql($copy, q{SELECT count(*) FROM sources JOIN source_labels USING (service, source_key) WHERE service = 'shop'}),
		3, 'which makes the catalogue again');
}

$node->command_ok([ qw(pg_dump -Fc -f), $dump, 'postgres' ], 'a whole dump');

subtest 'a restore into a store that has a grant' => sub {
	my $copy = new_database('granted', 1);

	sql($copy, q{SELECT grant_access('team', 'reader', '{old}')});
	$node->run_log([ qw(pg_restore -d), $copy, $dump ]);
	is(sql($copy, 'SET ROLE team; SELECT * FROM list_services()'), 'old', 'does not widen it');
	is(sql($copy, 'SELECT role, level, services FROM list_access()'),
		"gateway|writer|\nteam|reader|{old}", 'and brings its own');
};

# Each is a list of calls of pg_restore.  A whole one reports what exists already, and goes on.
my %restores = (
	whole => [ [] ],
	data_only => [ ['--data-only'] ],
	parallel => [ [qw(--data-only --jobs=4)] ],
	rollups_first => [ map { [ '--data-only', "--table=$_" ] } qw(rollups profiles expired_ranges) ]);

for my $name (sort keys %restores)
{
	my $copy = new_database($name, 1);

	$node->run_log([ qw(pg_restore -d), $copy, @$_, $dump ]) for @{ $restores{$name} };
	is(sql($copy, "$kept; $expired; CALL maintain(); $kept; $expired"),
		"25|26|25\n25\n25|26|25\n25", "$name, into a store: each recording counts once");
	is(sql($copy, q{DELETE FROM profiles WHERE started_at = '2020-01-02 02:00'; } . $kept),
		'24|24|24', 'and one that is deleted leaves its rollups');
}

my $next_uploads = q{
	SELECT count(ingest('main 1', s, n::text)) FROM unnest('{shop,new}'::text[]) s, generate_series(1, 30) n;
	SELECT fail_task(task_id, 'a', 'EXECUTION_TASK_ERROR', 'second') FROM tasks;
	SELECT count(*), count(DISTINCT profile_id) FROM profiles;
	SELECT detail, (SELECT count(*) FROM task_logs) FROM task_progress};
my $nothing_lost = "60\nEXECUTION_TASK_ERROR\n98|98\nsecond|2";

subtest 'a cutover by logical replication' => sub {
	my $copy = new_database('subscriber');
	my $publisher = $node->connstr('postgres') =~ s/'/''/gr;

	$node->command_ok([ qw(pg_restore --schema-only -d), $copy, $dump ], 'the schema');
	sql('postgres', q{CREATE PUBLICATION store FOR ALL TABLES});
	sql('postgres', q{SELECT pg_create_logical_replication_slot('store', 'pgoutput')});
	sql($copy, "CREATE SUBSCRIPTION store CONNECTION '$publisher' PUBLICATION store WITH (create_slot = false)");
	ok($node->poll_query_until($copy, q{SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel}), 'the rows');
	sql($copy, 'DROP SUBSCRIPTION store');

	is(sql($copy, "$kept; $expired"), "25|26|25\n25", 'the answers are the same');
	is(sql($copy, "SET ROLE gateway; $next_uploads"), $nothing_lost, 'a writer goes on with new ids');
	is( sql($copy, q{
		DO $$ BEGIN PERFORM grant_access('team', 'reader', '{shop}'); END $$;
		SELECT role, level, services FROM list_access()}),
		"gateway|writer|\nteam|reader|{shop}", 'and a new grant is its own');
};

is( sql('postgres', q{
	ALTER SEQUENCE profiles_profile_id_seq RESTART;
	ALTER SEQUENCE task_logs_log_id_seq RESTART; } . $next_uploads),
	$nothing_lost, 'a sequence that was set back catches up');

done_testing();
