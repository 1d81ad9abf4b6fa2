# Pulls of one Go process on the command line: levels are means, and running totals increases.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node profilex output_of caption_of rows_of fails write_file);
use ProfilexTest qw(start_node fixture);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir;
my $node = start_node('readings');
my %pulls = map { $_ => [ glob fixture('go-pulls') . "/$_-[1-5].pb.gz" ] } qw(heap allocs goroutine mutex block);
my @allocs = @{ $pulls{allocs} };

use_node($node);

sub total_of
{
	my @arguments = @_;

	return rows_of('tree', @arguments)->[0]{total};
}

is(total_of(@{ $pulls{heap} }), 25_795_622, 'a heap is the mean');
is(total_of(@{ $pulls{goroutine} }), 34, 'and so are goroutines');
is(total_of(reverse @allocs), 205_161_870, 'allocation is the increase, in any order');
is(total_of(qw(-e alloc_space), @allocs), 785_058_151, 'by name it is the last reading');
is(total_of(qw(-m sum), @allocs), 3_417_072_308, 'a sum can be asked for');
is(total_of('-e', $_->[0], @{ $pulls{mutex} }, @{ $pulls{block} }), $_->[1], $_->[0])
  for [ lock => 827_662_585 ], [ wait => 10_893_474_499 ];
is(total_of(qw(-e alloc), $allocs[-1], $pulls{mutex}[0]), 785_058_151, 'one reading among other files is whole');
is(total_of('--base', @allocs[ 0, -1 ]), 205_161_870, '--base gives the change between two');

is(caption_of(@{ $pulls{heap} }), 'inuse_space: 25.8 MB, the mean of 5 recordings', 'a caption tells a mean');
is(caption_of(@allocs), 'alloc, from alloc_space: 205.2 MB, the increase from each reading to the next', 'an increase');
is(caption_of($allocs[-1]), 'alloc_space: 785.1 MB since the process began', 'and a running total');

fails(profilex(qw(top -e alloc), $allocs[-1], fixture('go-pulls/restart-allocs-6.pb.gz')),
	0, qr/no samples of "alloc".*--measure=sum/s, 'readings of two processes have no increase');
fails(profilex('top', '--base', @allocs), 2, qr/an increase between readings on only one side/, 'unlike spans');

# Names that hardly compress, so that the files pass the size at which others are merged.
srand 1;
my $large = write_file("$folder/large.txt",
	join '', map { unpack('H*', pack 'N*', map { int rand 2**32 } 1 .. 125) . " 1\n" } 1 .. 10_000);

is(total_of(qw(-e alloc), $allocs[2], ($large) x 8, @allocs[ 0, 4 ]), 205_161_870, 'a batch keeps its readings');

my $gate = profilex(qw(gate -o), "$folder/gate.html", '--base', ($allocs[0]) x 4, '--target', ($allocs[-1]) x 4);

like("$gate->{status} $gate->{out}", qr/\A1 .* in bytes for a recording\n.* 785\.1 MB +\+205\.2 MB .* all$/ms,
	'to the gate each is a run of its own');

done_testing();
