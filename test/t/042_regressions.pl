# regressions() on real repeated runs: its numbers for shares, worked out again here from the files' text and
# by other means, and its rates of error.
use strict;
use warnings FATAL => 'all';

use List::Util qw(max min sum0 uniq);
use OrderRuns qw(order_runs);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(write_file);
use ProfilexTest qw(start_node profile_of);
use Test::More;

my $TRIALS = 200;
my $QUARTER_TURN = atan2(1, 0);

# No rise is exactly this, so rounding decides nothing.
my $MIN_CHANGE = 0.0010301;

my $node = start_node('main');
my %pools = map { $_ => [ order_runs($_) ] } qw(unchanged checksum);

# A run's samples, and its shares by "function|basis".
sub read_run
{
	my ($path) = @_;
	my ($samples, %counts);

	for (split /\n/, slurp_file($path))
	{
		my ($stack, $count) = /(.*) (\d+)/;
		my @frames = split /;/, $stack;

		$samples += $count;
		$counts{$_} += $count for "$frames[-1]|self", map { "$_|total" } uniq @frames;
	}
	return { samples => $samples, shares => { map { $_ => $counts{$_} / $samples } keys %counts } };
}

sub mean
{
	my (@values) = @_;

	return sum0(@values) / @values;
}

# Of sin(x) to this power, from 0, by Simpson's rule.
sub integral
{
	my ($power, $end) = @_;
	my $steps = 400;
	my $inner = sum0 map { ($_ % 2 ? 4 : 2) * sin($end * $_ / $steps)**$power } 1 .. $steps - 1;

	return ($inner + sin($end)**$power) * $end / $steps / 3;
}

# With t = sqrt(freedom) / tan(x), the density of t becomes a power of sin(x).
sub tail
{
	my ($t, $freedom) = @_;

	return integral($freedom - 1, atan2(sqrt($freedom), $t)) / integral($freedom - 1, $QUARTER_TURN) / 2;
}

# The count, mean and variance of a share in these runs.
sub describe
{
	my ($runs, $key, $pooled) = @_;
	my @shares = map { $_->{shares}{$key} // 0 } @$runs;
	my $mean = mean(@shares);
	my $spread = sum0(map { ($_ - $mean)**2 } @shares) / $#shares;

	return (scalar @shares, $mean, max($spread, mean(map { $pooled * (1 - $pooled) / $_->{samples} } @$runs)));
}

# Nothing for a share that is too rare to be a hypothesis.
sub test_share
{
	my ($base, $target, $key) = @_;
	my $sum = sum0 map { $_->{shares}{$key} // 0 } @$base, @$target;
	my ($m, $before, $u, $n, $after, $v) = map { describe($_, $key, $sum / (@$base + @$target)) } $base, $target;
	my %row = (key => $key, before => $before, after => $after, p => 1);

	return if $sum / min($m, $n) < $MIN_CHANGE;
	return \%row if $after - $before < $MIN_CHANGE;

	my $welch = $u / $m + $v / $n;
	my $pooled = (($m - 1) * $u + ($n - 1) * $v) / ($m + $n - 2) * (1 / $m + 1 / $n);

	$row{p} = max(
		tail(($after - $before) / sqrt($welch), $welch**2 / (($u / $m)**2 / ($m - 1) + ($v / $n)**2 / ($n - 1))),
		tail(($after - $before) / sqrt($pooled), $m + $n - 2));
	return \%row;
}

# Maps "function|basis" to the two shares and the q-value.
sub expected_rows
{
	my @sides = @_;
	my ($base, $target) = map { [ map { read_run($_) } @$_ ] } @sides;
	my @keys = uniq map { keys %{ $_->{shares} } } @$base, @$target;
	my @tests = sort { $a->{p} <=> $b->{p} } map { test_share($base, $target, $_) } @keys;
	my %rows;

	for my $i (grep { $tests[$_]{p} < 1 } 0 .. $#tests)
	{
		$rows{ $tests[$i]{key} } =
		  [ @{ $tests[$i] }{qw(before after)}, min map { $tests[$_]{p} * @tests / ($_ + 1) } $i .. $#tests ];
	}
	return \%rows;
}

# At a rate of 1, every rise is listed with its q-value.
sub every_rise
{
	my ($per, @sides) = @_;
	my $arrays = join ', ', map { 'ARRAY[' . join(', ', map { profile_of($_) } @$_) . ']' } @sides;

	return $node->safe_psql('postgres',
		"SELECT * FROM profilex.regressions($arrays, min_change => $MIN_CHANGE, fdr => 1, per => '$per')");
}

sub check_numbers
{
	my ($name, @sides) = @_;
	my $expected = expected_rows(@sides);
	my $output = every_rise('share', @sides);
	my %got = map { /^(.*\|(?:self|total))\|(.*)/ ? ($1 => [ split /\|/, $2 ]) : () } split /\n/, $output;
	my @wrong = grep {
		my $key = $_;
		grep { abs($got{$key}[$_] - $expected->{$key}[$_]) > 1e-5 * $expected->{$key}[$_] } 0 .. 2
	} grep { $got{$_} } keys %$expected;

	cmp_ok(scalar(grep { $_->[2] < 0.9 } values %got), '>', 1, "$name: there are q-values to compare");
	is_deeply([ sort keys %got ], [ sort keys %$expected ], "$name: the same rises");
	is("@wrong", '', "$name: the same shares and q-values");
	is(every_rise($_, map { [ reverse @$_ ] } @sides), every_rise($_, @sides), "$name, per $_: to the last bit in another order")
	  for qw(share recording);
	return;
}

check_numbers('ten a side', [ @{ $pools{unchanged} }[ 0 .. 9 ] ], [ @{ $pools{checksum} }[ 0 .. 9 ] ]);
check_numbers('a small base', [ @{ $pools{unchanged} }[ 0 .. 6 ] ], [ @{ $pools{checksum} }[ 0 .. 29 ] ]);

my $joined = write_file(PostgreSQL::Test::Utils::tempdir() . '/joined',
	join '', map { slurp_file($_) } @{ $pools{checksum} }[ 20 .. 29 ]);

check_numbers('a small target of unlike lengths',
	[ @{ $pools{unchanged} }[ 10 .. 39 ] ], [ $joined, @{ $pools{checksum} }[ 10 .. 15 ] ]);

$node->safe_psql(
	'postgres',
	'CREATE TABLE run (pool, name, p) AS VALUES ' . join ', ',
	map { /([^\/]*)-\d+\.txt$/ ? "('$1', '$&', " . profile_of($_) . ')' : () } map { @$_ } values %pools);

# The percentage of seeded draws, ten a side and no run on both, that report a matching function.
sub reported
{
	my ($pool, $pattern) = @_;

	return $node->safe_psql(
		'postgres', qq{
		SELECT 100.0 * count(*) / $TRIALS FROM generate_series(1, $TRIALS) trial
		WHERE EXISTS (
			SELECT FROM profilex.regressions(
				ARRAY(SELECT p FROM run WHERE pool = 'unchanged' ORDER BY md5(trial || name) LIMIT 10),
				ARRAY(SELECT p FROM run WHERE pool = '$pool' ORDER BY md5(trial || name) DESC LIMIT 10))
			WHERE code_signature LIKE '$pattern')});
}

cmp_ok(reported('unchanged', '%'), '<=', 5, 'same against same reports nothing 95% of the time');
cmp_ok(reported('checksum', 'orders.checksum'), '>=', 90, 'a rise of one point is found 90% of the time');

# With 54 samples more among 5,000, a share of 6.3% rises by one point.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE heavier AS
	SELECT name, profilex.merge(p, profilex.parse('node;record.(line 0);record.work;orders.serve;'
		'orders.writeReceipt;orders.suggest;orders.editDistance 54')) AS p FROM run});
for my $count (10, 25, 40)
{
	my $found = $node->safe_psql(
		'postgres', qq{
		SELECT count(*) FROM generate_series(0, 99) trial
		WHERE EXISTS (
			SELECT FROM profilex.regressions(
				ARRAY(SELECT p FROM run ORDER BY md5(trial || ':' || name) LIMIT $count),
				ARRAY(SELECT p FROM heavier ORDER BY md5(trial || ':' || name) DESC LIMIT $count))
			WHERE code_signature = 'orders.editDistance')});

	ok(slurp_file('docs/reference/regressions.md') =~ /^\| $count \| $found% \|$/m,
		"the manual says that $count runs a side find it in a heavy function $found% of the time");
}

done_testing();
