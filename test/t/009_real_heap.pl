# Real heap dumps, against the JVM's own histogram and the known shape of the heap.
#
# Each JDK under /usr/lib/jvm is tried, beside the one on the PATH.
use strict;
use warnings FATAL => 'all';

use Cwd qw(realpath);
use IPC::Run;
use List::Util qw(uniq);
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node profile_of);
use Test::More;

my $OLDEST_JDK = 17;

sub version_of
{
	my ($java) = @_;
	my $printed = '';

	IPC::Run::run([ $java, '-version' ], '>&', \$printed);
	return ($printed =~ /version "(\d+)/)[0] // 0;
}

my %javas = map { version_of($_) => $_ } uniq map { realpath($_) } grep { -x && -x "${_}c" }
  glob('/usr/lib/jvm/*/bin/java'), map { "$_/java" } split /:/, $ENV{PATH};
my @versions = sort { $a <=> $b } grep { $_ >= $OLDEST_JDK } keys %javas;
plan skip_all => "no JDK $OLDEST_JDK or later" unless @versions;

my $folder = PostgreSQL::Test::Utils::tempdir();
my $node = start_node('main');

IPC::Run::run([ "$javas{$versions[0]}c", '-d', $folder, 'test/java/KnownHeap.java' ]) or BAIL_OUT('javac failed');

# Dumps the heap into the table "dump", and returns the histogram's counts and bytes by class.
sub dump_heap
{
	my ($java, @options) = @_;
	my %primitives = (B => 'byte', C => 'char', I => 'int', J => 'long');
	my ($printed, %histogram);

	unlink "$folder/heap.hprof";
	IPC::Run::run([ $java, qw(-Xmx128m -XX:TieredStopAtLevel=1), @options, '-cp', $folder, 'KnownHeap', "$folder/heap.hprof" ],
		'>', \$printed, '2>', \my $warnings)
	  or BAIL_OUT('the program failed');
	while ($printed =~ /^ *\d+: +(\d+) +(\d+) +(\S+)/mg)
	{
		my ($objects, $bytes, $name) = ($1, $2, $3);

		$name =~ s/^\[L(.*);$/$1\[]/ or $name =~ s/^\[([BCIJ])$/$primitives{$1}\[]/;
		$histogram{$name} = [ $objects, $bytes ];
	}
	$histogram{total} = [ $printed =~ /^Total +(\d+) +(\d+)/m ];
	$node->safe_psql('postgres', 'DROP TABLE IF EXISTS dump; CREATE TABLE dump AS SELECT ' . profile_of("$folder/heap.hprof") . ' AS p');
	return \%histogram;
}

sub check_sizes
{
	my ($version, @options) = @_;
	my $true = dump_heap($javas{$version}, @options);
	my %read = map { /(.*)\|(\d+)\|(\d+)/ ? ($1 => [ $2, $3 ]) : () } split /\n/, $node->safe_psql(
		'postgres', q{
		SELECT coalesce(stack[1], 'total'), sum(samples), sum(weight)
		FROM dump, profilex.stacks(p, 'HEAP_SHALLOW') GROUP BY ROLLUP (stack[1])});
	my $is_off = sub { abs($read{ $_[0] }[1] / $true->{ $_[0] }[1] - 1) > $_[1] };

	# The JVM goes on between the two, and leaves some of its own objects out of a dump.
	my @ordinary = grep { $read{$_} && $read{$_}[0] == $true->{$_}[0] && $read{$_}[0] >= 20 && !/\[\]$|^total$|^java.lang.Class$/ }
	  keys %$true;

	cmp_ok(scalar @ordinary, '>', 15, "JDK $version @options: many classes are compared");
	is_deeply([ map { "$_ $read{$_}[1] $true->{$_}[1]" } grep { $is_off->($_, 0.01) } @ordinary, 'KnownHeap$Link[]', 'byte[]' ],
		[], 'they are within 1% of the histogram');
	ok(!$is_off->('total', 0.03), 'the heap is within 3%');
	note "the heap has $read{total}[1] bytes for a true $true->{total}[1]";
	return;
}

for my $version (@versions)
{
	check_sizes($version, '-XX:+UseG1GC');
	check_sizes($version, qw(-XX:+UseSerialGC -XX:-UseCompressedOops));
	check_sizes($version, qw(-XX:+UseSerialGC -XX:+UseCompactObjectHeaders)) if $version >= 25;
}
check_sizes($versions[-1], qw(-XX:+UseSerialGC -XX:ObjectAlignmentInBytes=32));
check_sizes($versions[-1], qw(-XX:+UseSerialGC -XX:-UseCompressedClassPointers)) if $versions[-1] <= 25;

# Each chain to a class from the static field on, with its objects.
sub chains_to
{
	my ($class) = @_;

	return $node->safe_psql(
		'postgres', qq{
		SELECT array_to_string(stack[array_position(stack, 'KnownHeap.CACHES') + 1:], ' '), samples
		FROM dump, profilex.stacks(p, 'HEAP_PATHS')
		WHERE stack[cardinality(stack)] = '$class' AND stack[1] LIKE '[%]' ORDER BY 1}) =~ s/KnownHeap\$//gr . "\n";
}

is(chains_to('KnownHeap$Session'), <<'END', 'three maps of one object are told apart by their fields');
Caches.byId java.util.HashMap.table Session|1000
Caches.expired java.util.HashMap.table Session|4000
Caches.recent java.util.HashMap.table Session|2000
END
like(chains_to('KnownHeap$Shared'), qr/\ACaches.(first|second) java.util.ArrayList.elementData Shared\|500\n\z/,
	'objects with two holders have a chain through one of them');
is(chains_to('KnownHeap$Link'), "Caches.links Link|1\nCaches.links Link.next Link|29999\n", 'a list is one step');
is( $node->safe_psql(
		'postgres', q{
		SELECT profilex.weight(p, NULL, 'HEAP_PATHS') = profilex.weight(p, NULL, 'HEAP_RETAINED'),
			profilex.weight(p, NULL, 'HEAP_SHALLOW') - profilex.weight(p, NULL, 'HEAP_RETAINED')
				= (metadata ->> 'unreachable_bytes')::bigint
		FROM dump, profilex.info(p)}),
	't|t',
	'each byte has a chain, or is said to have no root');

done_testing();
