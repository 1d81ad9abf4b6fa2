# Nothing thin leaves a server: not in a dump, nor to a subscriber.  A standby reads it.
use strict;
use warnings FATAL => 'all';

use Packing qw(fill digests thin_count);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node);
use Test::More;

my $source = start_node('source', 'wal_level = logical', 'max_wal_senders = 6', 'max_replication_slots = 6');
my $target = start_node('target', 'wal_retrieve_retry_interval = 50ms');
my $folder = PostgreSQL::Test::Utils::tempdir;
my $maintain = 'CALL profilex.maintain();';

# Its commits are asynchronous, and wait_for_catchup waits only for the WAL that has been written.
my $maintain_and_flush = "$maintain SELECT pg_logical_emit_message(true, 'flush', '')";

$_->safe_psql('postgres', 'CREATE ROLE owner LOGIN; GRANT CREATE ON SCHEMA profilex TO owner;'
	  . 'SET ROLE owner; SELECT profilex.create_store()') for $source, $target;
fill($source, 'postgres', 'shop');
my $digests = digests($source, 'postgres');
$source->safe_psql('postgres', $maintain);
is(thin_count($source, 'postgres'), 12, 'the source is packed');

$source->command_ok([ 'pg_dump', '-U', 'owner', '-f', "$folder/dump.sql", 'postgres' ], 'its owner dumps it');
unlike(slurp_file("$folder/dump.sql"), qr/dictionary_parts/, 'without a dictionary');
$target->safe_psql('postgres', 'CREATE DATABASE restored');
$target->command_ok([ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', "$folder/dump.sql", 'restored' ], 'restore');
is(digests($target, 'restored'), $digests, 'the restored rows are equal');
$target->safe_psql('restored', $maintain);
is(thin_count($target, 'restored') . digests($target, 'restored'), "12$digests", 'and are packed again');

$source->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($source, 'base', has_streaming => 1);
$standby->start;
fill($source, 'postgres', 'later');
$source->safe_psql('postgres', $maintain_and_flush);
$source->wait_for_catchup($standby);
is(thin_count($standby, 'postgres') . digests($standby, 'postgres'),
	'24' . digests($source, 'postgres'), 'a standby reads thin rows');
$standby->stop;

my $connection = $source->connstr . ' dbname=postgres';
$source->safe_psql('postgres', 'CREATE PUBLICATION store FOR ALL TABLES');
$target->safe_psql('postgres', "CREATE SUBSCRIPTION store CONNECTION '$connection' PUBLICATION store");
$target->wait_for_subscription_sync($source, 'store');
is(digests($target, 'postgres'), digests($source, 'postgres'), 'a subscriber copies whole values');

# It falls behind, while rows are packed, repacked and deleted, and every file is replaced.
$target->safe_psql('postgres', 'ALTER SUBSCRIPTION store DISABLE');
fill($source, 'postgres', 'last');
$source->safe_psql('postgres', "$maintain DELETE FROM profilex.profiles WHERE instance = 'pod-1-1'; $maintain");
$source->poll_query_until('postgres',
	q{SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'client backend'});
is($source->safe_psql('postgres', "$maintain SELECT count(*) FROM _profilex.dictionaries"),
	3, 'the first dictionaries are deleted');
$source->safe_psql('postgres', 'VACUUM FULL _profilex.dictionary_parts, profilex.profiles');
$target->safe_psql('postgres', 'ALTER SUBSCRIPTION store SET (binary = true); ALTER SUBSCRIPTION store ENABLE');
$source->wait_for_catchup('store');
is(digests($target, 'postgres'), digests($source, 'postgres'), 'it decodes rows whose dictionaries have gone');

fill($source, 'postgres', 'newest');
$source->safe_psql('postgres', $maintain_and_flush);
$source->wait_for_catchup('store');
is(digests($target, 'postgres'), digests($source, 'postgres'), 'and follows packing as it happens');
unlike(slurp_file($source->logfile), qr/ERROR/, 'with no error on the way');

$target->safe_psql('postgres', "DROP SUBSCRIPTION store; $maintain");
is(thin_count($target, 'postgres') . digests($target, 'postgres'),
	'45' . digests($source, 'postgres'), 'it takes over, and packs for itself');

done_testing();
