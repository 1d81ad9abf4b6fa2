# Making, restoring and growing a coordinator, by the SQL of docs/reference/sharding.md and docs/reference/operations.md.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node);
use Shards qw(start_coordinator address_of coordinate error_of);
use Test::More;

my $coordinator = start_coordinator();
my @shards = map { start_node("shard$_", 'wal_level = replica', 'max_wal_senders = 4') } 0, 1;

# The SQL blocks of a page, with the shards' real addresses.
sub examples_of
{
	my ($page) = @_;

	return map { s/host=db(\d) dbname=profiles/address_of($shards[$1])/ger }
	  slurp_file("docs/reference/$page.md") =~ /^ *```sql\n(.*?)^ *```$/gms;
}

sub refuses
{
	my ($node, $sql, $message) = @_;

	like(error_of($node, $sql), $message, "refused: $message");
	return;
}

$_->safe_psql('postgres', 'CREATE ROLE gateway LOGIN') for $coordinator, @shards;
refuses($coordinator, coordinate($shards[0], address_of($shards[1]) . ' dbname=template1'),
	qr/shard 1 .* lacks this release of the extension/);
refuses($coordinator, coordinate($shards[0], address_of($shards[0]) . ' application_name=x'),
	qr/shard 1 .* is the same database as shard 0/);
refuses($coordinator, coordinate($coordinator), qr/shard 0 .* is a coordinator/);
is($coordinator->safe_psql('postgres', 'SELECT profilex.is_coordinator()'), 'f', 'a refusal leaves nothing');

like($coordinator->safe_psql('postgres', join "\n", examples_of('sharding')),
	qr/^cart\|0\|\Q${\address_of($shards[0])}\E\nshop\|1\|/m, 'the examples of docs/reference/sharding.md');
like($coordinator->safe_psql('postgres', '\i test/uncommented.psql'),
	qr/^aggregate\|\n(?:[a-z ]+\|\n)*language\|\n(?:[a-z ]+\|\n)*server\|\n(?:[a-z ]+\|\n)*view\|\z/m,
	"a coordinator's objects have comments");
$coordinator->safe_psql(
	'postgres', q{
	\i test/android.psql
	SET search_path = profilex;
	SELECT ingest(('main;' || s || ' ' || n)::bytea, s, 'i', started_at => to_timestamp(1.7e9 + n * 1800)),
		create_task(s, '{i}', 60, '{CPU}'), poll_tasks(s, 'i')
	FROM generate_series(1, 20) i, concat('service', i) s, generate_series(1, 4) n;
	SELECT pg_temp.fill_android(service), pin_baseline(service, 'all', NULL) FROM list_services();
	SELECT set_retention(NULL, '900 years', NULL), set_retention('service1', '1 day', NULL);
	CALL maintain()});

my $contents = q{
	SET search_path = profilex;
	SET ROLE gateway;
	SELECT digest(service_profile(NULL));
	SELECT service, digest(service_profile(service)), digest(baseline(service, 'all')) FROM list_services();
	SELECT * FROM list_android_dumps(NULL);
	SELECT service, profile_id FROM list_profiles(NULL) ORDER BY 1, 2;
	SELECT l.* FROM list_tasks(NULL) t, task_log(t.task_id) l};
my $expected = $coordinator->safe_psql('postgres', $contents);

refuses($shards[0], coordinate($shards[1]), qr/55000: this database has a profile store/);
refuses($coordinator, coordinate(reverse @shards), qr/shard 0 .* is shard 1 of 2 in another list/);
refuses($coordinator, coordinate($shards[0]), qr/has 2 shards, and cannot have fewer/);
$coordinator->safe_psql('postgres', "CREATE DATABASE spare;\n\\c spare\nCREATE EXTENSION profilex");
refuses($coordinator, "\\c spare\n" . coordinate($shards[0]), qr/shard 0 .* is shard 0 of 2 in another list/);
refuses(
	$coordinator,
	'BEGIN; ' . coordinate($shards[0], address_of($coordinator) . ' dbname=spare'),
	qr/^WARNING: .* shard 1 .* is new to this list/);
refuses(
	$coordinator,
	"BEGIN; ALTER SERVER profilex OPTIONS (SET p1 '${\address_of($shards[0])}'); SELECT profilex.ingest('f 1', 'shop')",
	qr/55000: .* out of date\nDETAIL: .* for shard 1 of 2, which is shard 0 of 2/);
$coordinator->safe_psql('postgres', coordinate(@shards) . '; SELECT profilex.create_store()');
is($coordinator->safe_psql('postgres', $contents), $expected, 'repeating create_coordinator changes nothing');

my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
$coordinator->safe_psql('postgres', 'CREATE DATABASE restored');
command_ok([ 'pg_dump', '-Fd', '-f', $dump, $coordinator->connstr('postgres') ], 'a dump');
command_ok([ 'pg_restore', '--exit-on-error', '-j2', '-d', $coordinator->connstr('restored'), $dump ], 'is restored');
is($coordinator->safe_psql('restored', $contents), $expected, 'and still routes');

# From two shards to four.
for my $old (0, 1)
{
	$shards[$old]->backup('copy');
	push @shards, PostgreSQL::Test::Cluster->new('shard' . ($old + 2));
	$shards[-1]->init_from_backup($shards[$old], 'copy', has_streaming => 1);
	$shards[-1]->start;
}
my ($stop_routing, $promote, $resume) = examples_of('operations');
my $rows = q{SELECT count(*) FROM profilex.profiles};

refuses($coordinator, $resume, qr/cannot drop copies while the coordinator is routing/);
$coordinator->safe_psql('postgres', $stop_routing);
refuses($coordinator, q{SELECT profilex.ingest('f 1', 'shop')}, qr/3F000/);
for my $old (0, 1)
{
	$shards[$old]->wait_for_catchup($shards[ $old + 2 ], 'replay', $shards[$old]->lsn('insert'));
	$shards[ $old + 2 ]->safe_psql('postgres', $promote);
}
refuses($coordinator, coordinate(@shards), qr/shard 0 .* belongs on shard 2/);

$shards[1]->safe_psql('postgres', q{SELECT profilex.register_instance('shop', 'late')});
my @before = map { $_->safe_psql('postgres', $rows) } @shards;
refuses($coordinator, $resume, qr/shard 3 .* lacks a full copy of the service 'shop'/);
is_deeply([ map { $_->safe_psql('postgres', $rows) } @shards ], \@before, 'and then nothing is deleted');
$shards[1]->safe_psql('postgres', q{DELETE FROM profilex.instances WHERE instance = 'late'});

$coordinator->safe_psql('postgres', $resume);
is($coordinator->safe_psql('postgres', $contents), $expected, 'four shards answer as the two did');
is( $shards[$_]->safe_psql('postgres', 'SELECT DISTINCT profilex.shard_of(service, 4) FROM profilex.list_services()'),
	$_, "shard $_ has its own services only")
  for 0 .. 3;

# As by a gateway that was left pointing at a shard from which the service has moved.
like(error_of($shards[1], "SELECT profilex.$_"), qr/'shop' belongs on shard 3, and this is shard 1/, "refused: $_")
  for q{ingest('main 1', 'shop')}, q{poll_tasks('shop', 'a')}, q{create_task('shop', '{a}', 60, '{CPU}')}, q{set_retention('shop', NULL, NULL)},
  q{poll_cloud_profile('project', 'shop', '{CPU}')}, q{set_cloud_schedule('shop')},
  q{ingest_cloud_profile('project', 'shop', 'CPU', profilex.to_pprof(profilex.parse('main 1')))},
  q{start_android_session('shop', '{"session_id": 1}')};
is($shards[$_]->safe_psql('postgres', q{SELECT recordings FROM profilex.retentions WHERE service = ''}),
	'900 years', "shard $_ keeps the default retention")
  for 0 .. 3;
is( $coordinator->safe_psql('postgres', q{
		SELECT profilex.ingest('main;work 3', 'shop') = min(profile_id), profilex.ingest('f 1', 'shop') > max(profile_id)
		FROM profilex.list_profiles('shop')}),
	't|t', 'a service that has moved knows a repeated upload, and takes a new one');

# The restored coordinator still has the list of two.
my $whole = 'SELECT profilex.digest(profilex.service_profile(NULL))';
my $stored = $coordinator->safe_psql('postgres', $whole);

refuses($coordinator, "\\c restored\nSELECT profilex.$_", qr/55000: .* list of shards is out of date/)
  for 'service_profile(NULL)', q{service_profile('shop')}, q{ingest('g 1', 'shop')};
refuses($coordinator, "\\c restored\n" . coordinate(@shards[ 0, 1 ]), qr/shard 0 .* is shard 0 of 4/);
$coordinator->safe_psql('restored', coordinate(@shards));
is($coordinator->safe_psql('restored', $whole), $stored, 'it stored nothing, and routes again with the list of four');

done_testing();
