# The SQL of the store's pages under docs/ runs as it stands, and what they say of workers is so.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

my $node = start_node('main');
my $recording = bytea_of(fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz'));
my @examples = map { slurp_file("docs/reference/$_.md") =~ /^```sql\n(.*?)^```$/gms } qw(store tasks cloud-profiler);
my $set_up = qq{
	SELECT $recording AS recording \\gset
	CREATE ROLE shop_team;
	SELECT profilex.create_store(), profilex.ingest(:'recording', 'shop');
	SELECT profilex.grant_access('shop_team', 'reader', '{shop,cart}');
	SELECT role, level, services FROM profilex.list_access();};
my $output = $node->safe_psql('postgres', join "\n", $set_up, @examples);

like($output, qr/^shop_team\|reader\|\{cart,shop\}$/m, 'the grants');
like($output, qr/\|60\|event=cpu,alloc,alloc=256k\|/, 'the command');
like($output, qr/^pod-1\|FINISHED\|\npod-2\|FAILED\|No access to perf events\npod-3\|PENDING\|$/m, 'the progress');
like($output, qr/^00:05:00\|00:00:30$/m, "Cloud Profiler's schedule");
like($output, qr/^0\|-1\|all\|6684\|0\|0$/m, 'the tree, of 2,097 CPU and 4,587 wall samples');

# auto_explain shows the plans inside functions.
my $samples = $node->safe_psql(
	'postgres', q{
	INSERT INTO profilex.profiles (service, started_at, ended_at, profile)
	SELECT 'cart', started_at, ended_at, profile FROM profilex.profiles, generate_series(1, 300)
	WHERE task_id IS NULL;
	ANALYZE profilex.profiles;
	LOAD 'auto_explain';
	SET auto_explain.log_min_duration = 0;
	SET auto_explain.log_nested_statements = on;
	SET auto_explain.log_analyze = on;
	SET ROLE shop_team;
	SELECT sum(profilex.weight(profilex.service_profile(s), event => 'cpu'))
	FROM unnest(array_fill('cart'::text, '{7}')) s});
is($samples, 7 * 300 * 2097, 'a restricted role merges 300 recordings, seven times');
is(scalar(() = slurp_file($node->logfile) =~ /Workers Launched: [1-9]/g), 7, 'each time with workers');

# The server has no pg_cron, so the command that would be scheduled is run at once.
my $retention = join "\n", slurp_file('docs/reference/retention.md') =~ /^```sql\n(.*?)^```$/gms;
$retention =~ s/^SELECT cron\.schedule\(.*, '(.*)'\);$/$1;/m or die 'no example for pg_cron';
like(
	$node->safe_psql(
		'postgres', qq{
		SELECT profilex.ingest($recording, 'shop', started_at => '2025-03-01 10:00');
		$retention
		SET ROLE shop_team;
		SELECT profilex.weight(profile, event => 'cpu') FROM profilex.rollups WHERE is_day AND started_at = '2025-03-01'}),
	qr/^2097\z/m,
	'the scheduled call makes rollups, which a policy of the same name opens');

done_testing();
