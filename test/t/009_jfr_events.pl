# jfr_types, jfr_events and "profilex jfr".  "make test-jfr" compares all of the corpus with the JDK.
use strict;
use warnings FATAL => 'all';

use JdkEvents qw(find_jfr_tool compare_with_jdk);
use JSON::PP qw(decode_json);
use ProfilexProgram qw(use_node profilex);
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

my $tool = find_jfr_tool() or plan skip_all => 'no JDK';
my $node = start_node('main');
my $jdk = fixture('jdk17-profile.jfr.gz');
my $data = bytea_of($jdk);

sub sql
{
	return $node->safe_psql('postgres', shift);
}

compare_with_jdk($node, $tool, fixture($_), $_) for qw(jdk17-profile.jfr.gz ap30-jdk11-wall.jfr.zip);

is( sql(qq{
		WITH listed AS (SELECT stack, count(*) FROM profilex.jfr_events($data, 'ExecutionSample') GROUP BY 1),
			parsed AS (SELECT stack, samples FROM profilex.stacks(profilex.parse($data), 'EXECUTION_SAMPLE'))
		SELECT count(*) > 10, bool_and(count IS NOT DISTINCT FROM samples) FROM listed FULL JOIN parsed USING (stack)}),
	't|t',
	'stacks are those of the profile, and a type may be named by its end');
is( sql(qq{
		WITH loads AS (SELECT array_agg(started_at ORDER BY started_at) t FROM profilex.jfr_events($data, 'jdk.CPULoad'))
		SELECT count(*) FROM loads, profilex.jfr_events($data, 'jdk.CPULoad', tstzrange(t[1], t[3]))}),
	'2',
	'during takes its lower bound and not its upper');
is(sql("SELECT count(*) FROM profilex.jfr_events($data, 'PULoad')"), '0', 'a type that is not there has no rows');
is( sql("SELECT fields FROM profilex.jfr_types($data) WHERE type = 'jdk.PhysicalMemory'"),
	'{"usedSize": "long", "startTime": "timestamp", "totalSize": "long"}',
	'a type lists its fields');
like(
	($node->psql('postgres', q{SELECT profilex.jfr_types('a;b 1')}))[2],
	qr/input is not a JFR recording/,
	'other formats are refused');

use_node($node);
like(profilex('jfr', $jdk)->{out}, qr/^jdk\.CPULoad +3 +jvmSystem jvmUser machineTotal$/m, 'the command lists types');
like(
	profilex('jfr', $jdk, qw(CPULoad --limit 2))->{out},
	qr/\Astarted_at .* machineTotal\n.*\n.* 0\.9405941 +0\.9950495\n\n2 of 3 events;/,
	'and events, in order of time');
like(
	profilex('jfr', $jdk, qw(JavaMonitorEnter --csv))->{out},
	qr/\Astarted_at,duration_us,thread_name,address,monitorClass,previousOwner,stack\n.*,1724,order-1,\d+,\[I,.*"java\.lang\.Thread\.run;/,
	'as CSV');
is_deeply(
	[ map { $_->{fields}{jvmUser} } @{ decode_json(profilex('jfr', $jdk, qw(jdk.CPULoad --json))->{out}) } ],
	[ 0, 0.9405941, 0.920398 ],
	'and as JSON');
like(profilex('jfr', $jdk, 'Nothing')->{err}, qr/no event has the type Nothing/, 'a wrong type is an error');

my ($others) = profilex('events', $jdk)->{out} =~ /^Other JFR types(.*)/ms;
like($others, qr/ jdk\.GCHeapSummary\b/, 'events names the other types');
unlike($others, qr/ jdk\.(ExecutionSample|GCPhasePause)\s/, 'and only those');

done_testing();
