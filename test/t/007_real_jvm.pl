# A real JVM, whose true waits and allocation are known, recorded with default settings.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node bytea_of profile_of);
use Test::More;

my $OLDEST_JDK = 17;

my $version = '';
eval { IPC::Run::run([qw(javac -version)], '>&', \$version) } or $version = '';
plan skip_all => "no JDK $OLDEST_JDK or later on the PATH"
  if (($version =~ /javac (\d+)/)[0] // 0) < $OLDEST_JDK;

my $folder = PostgreSQL::Test::Utils::tempdir();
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
		SELECT kind, profilex.weight(p, NULL, kind) FROM $value p, unnest('{alloc,lock,wait}'::text[]) kind;
		SELECT event, samples, weight FROM $value p, profilex.events(p)});
}

$node->safe_psql('postgres', 'SELECT profilex.create_store()');
$node->safe_psql('postgres', 'SELECT profilex.ingest(' . bytea_of("$folder/dump-$_.jfr") . q{, 'shop')})
  for 1 .. 3;
is(totals(q{profilex.service_profile('shop')}), totals($profile), 'three dumps count as the last alone');

done_testing();
