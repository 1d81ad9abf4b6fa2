# A real JVM, whose true costs are known, recorded with default settings.
use strict;
use warnings FATAL => 'all';

use Cwd qw(abs_path);
use IPC::Run;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of profile_of);
use Test::More;

my $OLDEST_JDK = 17;

my $version = '';
eval { IPC::Run::run([qw(javac -version)], '>&', \$version) } or $version = '';
plan skip_all => "no JDK $OLDEST_JDK or later on the PATH"
  if (($version =~ /javac (\d+)/)[0] // 0) < $OLDEST_JDK;

my $folder = abs_path(PostgreSQL::Test::Utils::tempdir());
my $printed;

# A TLAB of a fixed size keeps the error of sampling small, however busy the machine is.
IPC::Run::run(
	[
		qw(java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:TLABSize=256k -XX:-ResizeTLAB),
		'test/java/KnownCosts.java', $folder
	],
	'>',
	\$printed) or BAIL_OUT('the program failed');

my %true = $printed =~ /^(\w+) (\d+)$/mg;
my $node = start_node('main');
my $profile = profile_of("$folder/dump-3.jfr");

sub is_near
{
	my ($weight, $expected, $name) = @_;
	my $got = $node->safe_psql('postgres', "SELECT profilex.weight($weight) FROM $profile p");

	return ok(abs($got - $expected) <= 0.2 * $expected, $name) || diag("got $got for $expected");
}

is_near(q{p, NULL, 'lock'}, $true{contended}, 'lock is the contention');
is_near(q{profilex.slice(p, thread => 'idle'), NULL, 'wait'}, $true{idle}, 'idle pools wait');
is_near(q{p, NULL, 'alloc'}, $true{allocated}, 'alloc is what was allocated while recording');

is( $node->safe_psql(
		'postgres', qq{
		SELECT profilex.weight(p, NULL, 'LOCK') > 3 * $true{contended}::int8,
			profilex.weight(p, NULL, 'OBJECT_ALLOCATION_SAMPLE') > 3 * $true{allocated}::int8
		FROM $profile p}),
	't|t',
	'what the recorder wrote is far more');

# By kind and by name.
sub totals
{
	my ($value) = @_;

	return $node->safe_psql(
		'postgres', qq{
		SELECT kind, profilex.weight(p, NULL, kind) FROM $value p, unnest('{alloc,lock,wait,io}'::text[]) kind;
		SELECT profilex.weight(p, NULL, 'cpu', 'nanoseconds') FROM $value p;
		SELECT event, samples, weight FROM $value p, profilex.events(p) WHERE event <> 'OLD_OBJECT'});
}

$node->safe_psql('postgres', 'SELECT profilex.create_store()');
$node->safe_psql('postgres', 'SELECT profilex.ingest(' . bytea_of("$folder/dump-$_.jfr") . q{, 'shop')})
  for 1 .. 3;
is(totals(q{profilex.service_profile('shop')}), totals($profile), 'three dumps count as the last alone');

IPC::Run::run([ qw(java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 test/java/KnownStalls.java), $folder ],
	'>', \$printed)
  or BAIL_OUT('the program failed');
%true = $printed =~ /^(\w+) (\d+)$/mg;
$profile = profile_of("$folder/default.jfr");

sub sql
{
	return $node->safe_psql('postgres', shift);
}

my $stalled = q{profilex.slice(p, thread => 'stalled')};

is_near("$stalled, NULL, 'THREAD_SLEEP'", $true{slept}, 'a sleep');
is_near("$stalled, NULL, 'MONITOR_WAIT'", $true{waited}, 'a wait on a monitor');
is_near("$stalled, NULL, 'wait'", $true{slept} + $true{waited}, 'are both waiting');
is_near("$stalled, NULL, 'lock'", 0, 'and no contention');
is_near(qq{profilex.slice($stalled, labels => '{"host": "localhost"}'), NULL, 'io'},
	$true{read}, 'a read has its host');
is( sql(qq{
		SELECT stack, samples, weight BETWEEN 0.3 * $true{paused} AND $true{paused}
		FROM profilex.stacks($profile, 'GC_PAUSE') WHERE stack[2] = 'System.gc()'}),
	'{SerialOld,System.gc()}|5|t',
	'each pause counts once');
is( sql("SELECT profilex.weight($profile, NULL, 'EXCEPTION') BETWEEN 20050 AND 20099"),
	't', 'exceptions that were not recorded count too, and no Error twice');
is( sql(qq{
		SELECT stack[cardinality(stack)], sum(weight) FROM profilex.stacks(${\ profile_of("$folder/$_")}, 'EXCEPTION')
		WHERE stack[cardinality(stack)] LIKE 'KnownStalls%' GROUP BY 1 ORDER BY 1}),
	"KnownStalls\$Breakdown|50\nKnownStalls\$Refusal|200",
	"$_: each counts once, by its class") for qw(all.jfr no-errors.jfr);
is( sql("SELECT labels ->> 'path', count(*) FROM profilex.samples(${\ profile_of(qq{$folder/all.jfr})}, 'io') GROUP BY 1"),
	"$folder/all.jfr.log|3",
	'a write has its path');

# A second at each end is estimated from its neighbour, and a busy machine is not steady.
my $cpu = sql("SELECT profilex.weight($profile, NULL, 'cpu', 'nanoseconds')");

ok(abs($cpu - $true{cpu}) < 0.4 * $true{cpu}, 'cpu as time has the native code') or diag("$cpu for $true{cpu}");
sql('SELECT profilex.ingest(' . bytea_of("$folder/default.jfr") . q{, 'native')});
is( sql(qq{
		SELECT profilex.weight(p, NULL, 'PROCESS_CPU'),
			profilex.weight(profilex.merge(p, p), NULL, 'cpu', 'nanoseconds') / 2,
			profilex.weight(profilex.slice(p, tstzrange(NULL, half)), NULL, 'cpu', 'nanoseconds')
				+ profilex.weight(profilex.slice(p, tstzrange(half, NULL)), NULL, 'cpu', 'nanoseconds'),
			(SELECT sum(weight) FROM profilex.service_timeline('native', '1 day') WHERE kind = 'cpu'),
			(SELECT sum(weight) FROM profilex.select_series('{service_name="native"}', NULL, '1 day', 'cpu', 'nanoseconds'))
		FROM $profile p, profilex.info(p) i, LATERAL (SELECT i.started_at + interval '2 s') t (half)}),
	join('|', ($cpu) x 5),
	'and is the same in a merge, in slices and in timelines');
is( sql(qq{
		SELECT profilex.weight(p, NULL, 'cpu') = profilex.weight(p, NULL, 'EXECUTION_SAMPLE'),
			profilex.weight(p, '[not sampled]', 'cpu', 'nanoseconds') > 0.5 * $cpu
		FROM $profile p}),
	't|t',
	'its samples are those that were taken');

$node->safe_psql('postgres', 'SELECT profilex.ingest(' . bytea_of(fixture('jdk17-profile.jfr.gz')) . q{, 'sampled')});
is( sql(qq{SELECT weight, unit, recordings FROM profilex.select_series('{service_name="sampled"}', NULL, '1 day', 'cpu', $_->[0])}),
	$_->[1], "the recording counts once in the measure $_->[0]")
  for [ 'NULL', '201|samples|1' ], [ q{'nanoseconds'}, '6072406948|nanoseconds|1' ];

# The same samples, beside twice the time that was not sampled.
is( sql(qq{
		SELECT string_agg(DISTINCT code_signature, ' ' ORDER BY code_signature)
		FROM ${\ profile_of(fixture('jdk17-profile.jfr.gz'))} p,
			profilex.merge(profilex.ignore(p, '[not sampled]'), profilex.scale(profilex.focus(p, '[not sampled]'), 2)) dearer,
			profilex.regressions(array_fill(p, '{5}'), array_fill(dearer, '{5}'), per => 'recording')}),
	'[not sampled] all',
	'the gate sees a rise in what was not sampled');

is( sql(qq{
		SELECT thread_name, stack[cardinality(stack)], duration IS NOT NULL, fields #>> '{handler,name}',
			(fields ->> 'due')::timestamptz, fields - '{startTime,duration,eventThread,handler,due,customer,grade}'::text[],
			fields ->> 'customer' = U&'Zo\\00EB "\\+01F600"', fields ->> 'grade' = U&'\\00E9'
		FROM profilex.jfr_events(${\ bytea_of("$folder/all.jfr")}, 'shop.Order') WHERE fields -> 'id' = '2'}),
	'main|KnownStalls.recordAll|t|KnownStalls|2023-11-14 22:13:20.12+00|{"id": 2, "late": "PT-1H-2M-3.5S", '
	  . '"note": null, "paid": true, "word": 4294967295, "octet": 255, "share": 0.1, "small": -1, '
	  . '"address": 18446744073709551615, "unknown": null}|t|t',
	"an application's own event");

is( sql(qq{
		SELECT (SELECT count(*) > 0 FROM profilex.jfr_events(${\ bytea_of("$folder/default.jfr")}, 'InitialEnvironmentVariable')),
			(SELECT array_agg(k ORDER BY k) FROM jsonb_object_keys((profilex.info(p)).metadata) k),
			(SELECT bool_and(original IS NULL) FROM profilex.profiles)
		FROM profilex.service_profile('native') p}),
	't|{jvm_name,jvm_version}|t',
	'the store keeps nothing of the environment');

done_testing();
