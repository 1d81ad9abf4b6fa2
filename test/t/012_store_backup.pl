# A store comes back whole from a dump, restrictions included, and can be read on a replica.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

my $source = start_node('source', 'wal_level = replica', 'max_wal_senders = 4');
my $folder = PostgreSQL::Test::Utils::tempdir;
my ($jdk, $wall, $hiperf) = map { bytea_of(fixture($_)) }
  qw(jdk17-profile.jfr.gz ap30-jdk11-wall.jfr.zip x64-cpp-three-events.pb.gz);

$source->safe_psql(
	'postgres', qq{
	SET search_path = profilex;
	CREATE ROLE team;
	CREATE ROLE gateway;
	SELECT create_store(), grant_access('team', 'reader', '{shop}'), grant_access('gateway', 'writer');
	CREATE INDEX own_index ON profiles (instance);
	CREATE POLICY own_policy ON profiles AS RESTRICTIVE TO team USING (NOT labels ? 'private');

	SELECT ingest($jdk, s, 'a', keep_original => true), ingest($hiperf, s, 'b', '{"private": "yes"}'),
		register_instance(s, 'a', '{"language": "java"}'), create_task(s, '{a,b,c}', 600, '{WALL}')
	FROM unnest('{shop,secret}'::text[]) s;
	SELECT poll_tasks(service, 'a') FROM tasks;
	SELECT finish_task(task_id, 'a', $wall), finish_task(task_id, 'b', '\\x00'),
		fail_task(task_id, 'c', 'EXECUTION_TASK_ERROR', 'no perf events')
	FROM tasks});

# All that a role can read, through every table and every reading function.
sub answers
{
	my ($node, $database, $role) = @_;

	return $node->safe_psql(
		$database, qq{
		SET search_path = profilex;
		SET ROLE $role;
		SELECT service, profile_id, digest(profile), md5(p::text) FROM profiles p ORDER BY 1, 2;
		SELECT * FROM instances ORDER BY 1, 2;
		SELECT * FROM tasks ORDER BY 1, 2;
		SELECT * FROM task_logs ORDER BY log_id;
		SELECT * FROM task_progress ORDER BY 1, 2, 3;
		SELECT * FROM list_access();
		SELECT service, digest(service_profile(service)) FROM list_services();
		SELECT * FROM list_instances(NULL);
		SELECT service, profile_id, labels FROM list_profiles(NULL);
		SELECT s.* FROM list_tasks(NULL) t, task_status(t.task_id) s;
		SELECT l.* FROM list_tasks(NULL) t, task_log(t.task_id) l;
		SELECT count(*), md5(string_agg(a::text, '' ORDER BY service, id))
		FROM list_tasks(NULL) t, analyze_task(t.task_id) a});
}

my %expected = map { $_ => answers($source, 'postgres', $_) } qw(none team gateway);

like($expected{none}, qr/private.*secret|secret.*private/s, 'the owner sees all');
like($expected{team}, qr/shop/, 'the team sees its service');
unlike($expected{team}, qr/secret|private/, 'but no other, nor what the own policy hides');

sub check_answers
{
	my ($node, $database, $name) = @_;

	is(answers($node, $database, $_), $expected{$_}, "$name: equal answers for role $_") for sort keys %expected;
	return;
}

sub check_restored
{
	my ($node, $database) = @_;

	check_answers($node, $database, $database);
	is($node->safe_psql($database, q{SELECT to_regclass('profilex.own_index')}),
		'profilex.own_index', "$database: the own index is kept");
	is( $node->safe_psql(
			$database, qq{
			CREATE TEMP TABLE file AS SELECT $jdk AS data;
			GRANT SELECT ON file TO gateway;
			SET ROLE gateway;
			SELECT profilex.ingest(data, 'shop', 'a', keep_original => true), profilex.ingest(data, 'shop', 'new')
			FROM file}),
		'1|9',
		"$database: a repeat is still known, and ids go on");

	# A table that a later release adds is one that the store lacks.
	is( $node->safe_psql(
			$database, q{
			DROP TABLE profilex.instances;
			DO $$ BEGIN PERFORM profilex.create_store(); END $$;
			INSERT INTO profilex.instances VALUES ('shop', 'x'), ('secret', 'x');
			SET ROLE team;
			SELECT service FROM profilex.instances}),
		'shop',
		"$database: the restriction covers a table that is added afterwards");
	return;
}

# The roles have other OIDs here, and no limit may stop a restore.
my $target = start_node('target', 'profilex.max_input_size = 1kB', 'profilex.max_memory = 64kB');
$target->safe_psql('postgres',
	'CREATE ROLE gateway; CREATE ROLE team; CREATE DATABASE plain; CREATE DATABASE directory');

$source->command_ok([ 'pg_dump', '-f', "$folder/plain.sql", 'postgres' ], 'plain dump');
$target->command_ok([ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', "$folder/plain.sql", 'plain' ],
	'plain restore');
$source->command_ok([ 'pg_dump', '-Fd', '-j4', '-f', "$folder/directory", 'postgres' ], 'directory dump');
$target->command_ok([ 'pg_restore', '-j4', '--exit-on-error', '-d', 'directory', "$folder/directory" ],
	'parallel restore');

$target->append_conf('postgresql.conf', "profilex.max_input_size = 512MB\nprofilex.max_memory = 2GB");
$target->restart;
check_restored($target, $_) for qw(plain directory);

$source->backup('base');
my $replica = PostgreSQL::Test::Cluster->new('replica');
$replica->init_from_backup($source, 'base', has_streaming => 1);
$replica->start;
check_answers($replica, 'postgres', 'replica');

$source->safe_psql('postgres', "SELECT profilex.ingest($wall, 'late')");
$source->wait_for_catchup($replica);
is($replica->safe_psql('postgres', q{SELECT samples FROM profilex.events(profilex.service_profile('late'))}),
	2021, 'a new upload reaches the replica');

done_testing();
