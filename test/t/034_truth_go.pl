# Pulls of a real Go program give, with no option, what it knows that it did.
use strict;
use warnings FATAL => 'all';

use GoTools qw(require_go output_of save_bytea pprof_top);
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node bytea_of profile_of);
use Test::More;

require_go();

my $folder = PostgreSQL::Test::Utils::tempdir;
my %truth = split ' ', output_of('test/go/known', $folder);
my $node = start_node('main');
my @files = map { glob "$folder/*-$_.pb.gz" } 1 .. 5;

$node->safe_psql('postgres',
	join ';', 'SELECT profilex.create_store()', map { 'SELECT profilex.ingest(' . bytea_of($_) . q{, 'known')} } @files);

my $stored = q{profilex.service_profile('known')};
my $aggregated =
  '(SELECT profilex.increase(p) FROM unnest(ARRAY[' . join(', ', map { profile_of($_) } @files) . ']) p)';

# Sampling errs by about 2% in the heap.  A wait also lacks the time for which its goroutine was
# ready and did not run.  Adding the pulls up would give 5 times the truth or more.
for (
	[ alloc => 'main.churn', 0.1 ],
	[ heap => 'main.keep', 0.12 ],
	[ goroutine => 'main.stuck', 0 ],
	[ open => 'main.main', 0 ],
	[ lock => 'main.contend.func1', 0.3 ],
	[ wait => 'main.receive', 0.3 ])
{
	my ($event, $function, $tolerance) = @$_;
	my ($from_store, $from_files) = split /\|/,
	  $node->safe_psql('postgres',
		'SELECT ' . join ', ', map { "profilex.weight($_, '$function', '$event')" } $stored, $aggregated);

	cmp_ok(abs($from_store / $truth{$event} - 1), '<=', $tolerance, "$event: $from_store for $truth{$event}");
	is($from_files, $from_store, 'and increase agrees with the store');
}
is($node->safe_psql('postgres', "SELECT profilex.weight($stored, 'main.receive', 'lock')"),
	0, 'waiting for a channel is no contention');

for ([ heap => 'heap', 'B' ], [ mutex => 'lock', 'ns' ], [ block => 'wait', 'ns' ], [ goroutine => 'goroutine', 'count' ])
{
	my ($name, $event, $unit) = @$_;
	my ($base, $target) = map { "$folder/$name-$_.pb.gz" } 1, 5;
	my @options = ($unit, '-symbolize=none', "-diff_base=$base");
	my $expected = pprof_top(@options, $target);

	ok(@$expected > 0, "two $name files differ");
	for my $arguments ('', ", '$event'")
	{
		my $export = save_bytea($node, 'profilex.to_pprof(' . profile_of($target) . "$arguments)");

		is_deeply([ grep { /^main\./ } @{ pprof_top(@options, $export) } ],
			[ grep { /^main\./ } @$expected ], "to_pprof(p$arguments) can be compared with Go's own file");
	}
}

done_testing();
