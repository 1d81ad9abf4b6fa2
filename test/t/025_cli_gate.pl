# The command gate: its three verdicts, its errors, and the examples of its pages.
use strict;
use warnings FATAL => 'all';

use Cwd qw(getcwd);
use JSON::PP qw(decode_json);
use OrderRuns qw(folder_with_runs);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of profilex output_of fails write_file files_in);
use ProfilexTest qw(start_node fixture profile_of);
use Test::More;

my $node = start_node('gate');
my $manual = slurp_file('docs/reference/regressions.md');
my $folder = folder_with_runs(main => 'unchanged', same => 'unchanged', branch => 'checksum');
my @slower = qw(gate --base main --target branch);
my @same = qw(gate --base main --target same);
my ($main, $branch) = map { [ glob "$folder/$_/*" ] } qw(main branch);
my ($main_sql, $branch_sql) = map { 'ARRAY[' . join(', ', map { profile_of($_) } @$_) . ']' } $main, $branch;
my $rows = $node->safe_psql('postgres', "SELECT * FROM profilex.regressions($main_sql, $branch_sql)");
my $page = $node->safe_psql(
	'postgres', qq{
	SELECT profilex.diff_flamegraph((SELECT profilex.merge(p) FROM unnest($main_sql) p),
		(SELECT profilex.merge(p) FROM unnest($branch_sql) p), title => 'T')});
my $gate_runs = fixture('gate-runs.tar.xz');
my $checkout = getcwd();

# With no store, no privilege and no right to write.
$node->safe_psql('postgres', 'CREATE ROLE ci LOGIN; ALTER ROLE ci SET default_transaction_read_only = on');
use_node($node, 'ci');
chdir $folder or die "chdir: $!";

is(output_of(@same), "pass: no regression between 10 base and 10 target files\n", 'a pass');
is_deeply(decode_json(output_of(@same, '--json')), [], 'which is no rows in JSON');

my $failed = profilex(@slower);
my ($command, $shown) = $manual =~ /^```console\n\$ profilex (.*?)\n(.*?)^```/ms;

is_deeply(profilex(split ' ', $command), { status => 1, out => $shown, err => '' }, "the manual's regression");
like($failed->{out}, qr/\Afail: .*^self .* orders\.checksum$/ms, 'names the function');
is_deeply(
	profilex(@slower, '--csv'),
	{ status => 1, err => '', out => "code_signature,basis,base_share,share,q_value,base_cost,cost\n" . $rows =~ tr/|/,/r . "\n" },
	"CSV has the function's rows");
is(decode_json(profilex(@slower, '--json')->{out})->[0]{code_signature}, 'orders.checksum', 'and so has JSON');

is_deeply(profilex('--target', $branch->[0], 'gate', @$branch[ 1 .. 4 ], "--base=$main->[0]", qw(-e cpu), @$main[ 1 .. 9 ],
		'--target', $branch->[5], '--', @$branch[ 6 .. 9 ]),
	$failed, 'a file belongs to the side before it');
is(profilex(@slower, @$_)->{status}, 0, "@$_ is obeyed") for [qw(--min-change 0.05)], [qw(--fdr 1e-30)];

is_deeply(profilex(@slower, qw(--title T -o diff.html)), $failed, 'a flame graph leaves the verdict as it is');
ok(slurp_file('diff.html') =~ s/\n\z//r eq $page =~ s/\n\z//r, 'and is of the merged sides');
is(profilex(@slower, qw(-o report))->{status} . slurp_file('report'), "1$failed->{out}", 'any other file gets the verdict');
unlink 'diff.html', 'report';

# Ten runs of a C program under perf in each folder.
my $perf = PostgreSQL::Test::Utils::tempdir();

system_or_bail('tar', '-xf', $gate_runs, '-C', $perf);
for my $case (
	[ 'slow1', 1, 'self render, total all, total main, total render' ],
	[ 'even2x', 1, 'self parse, self query, self render, total all, total main, total parse, total query, total render' ],
	[ 'faster', 0, '' ],
	[ 'even2x', 0, '', qw(--per share) ])
{
	my ($target, $status, $found, @options) = @$case;
	my $result = profilex(qw(gate --json --base), "$perf/base", '--target', "$perf/$target", @options);
	my @found = sort map { "$_->{basis} $_->{code_signature}" } @{ decode_json($result->{out}) };

	is("$result->{status} " . join(', ', @found), "$status $found", "$target @options");
}
like(profilex(@slower, qw(--per share))->{out}, qr/in share of a recording\n.* 0\.37% +1\.17% +\+0\.80% /s, 'a table of shares');

write_file('idle', "main;wait 2\n");
fails(profilex('gate', '--base', $main->[0], '--target', $branch->[0]), 3, qr/too few recordings/, 'one file a side');
fails(profilex(@slower, qw(-e lock -o diff.html)), 3, qr/samples of the event/, 'an absent event');
fails(profilex(qw(gate --base idle idle idle --target idle idle idle)), 3, qr/too few samples/, 'idle runs');

write_file('broken', "FLR\0broken");
for my $case (
	[ qr/--target is required/, qw(gate --base main) ],
	[ qr/--base is required/, qw(gate main branch) ],
	[ qr/"same" must come after --base or --target/, qw(gate same --base main --target branch) ],
	[ qr/--title cannot be used/, @slower, qw(--title T) ],
	[ qr/no event "cpuu"/, @slower, qw(-e cpuu) ],
	[ qr/invalid input syntax/, @slower, qw(--fdr low) ],
	[ qr/min_change must be/, @slower, qw(--min-change 5) ],
	[ qr/missing: could not read/, @slower, 'missing' ],
	[ qr/broken: /, @slower, 'broken' ],
	[ qr/could not write/, @slower, qw(-o missing/diff.html) ],
	[ qr/could not write/, @same, qw(-o /dev/full) ],
	[ qr/does not have the extension/, @slower, qw(-d template1) ],
	[ qr/connection to server .* failed/, @slower, '-h', $folder ])
{
	my ($message, @arguments) = @$case;

	fails(profilex(@arguments), 2, $message, "an error: $message");
}
is_deeply(files_in('.'), [qw(branch broken idle main same)], 'without a verdict there is no file');

my ($script) = $manual =~ /^```sh\n(.*?)^```/ms;

is(outcome_of([ qw(sh -ec), $script ])->{status}, 1, "the manual's CI step fails a slower branch");
ok(-s 'regression.html', 'and leaves its flame graph');
rename 'same', 'spare' and rename 'branch', 'same' and rename 'spare', 'branch' or die "rename: $!";
is(outcome_of([ qw(sh -ec), $script ])->{status}, 0, 'it passes an equal one');
unlink((glob 'branch/*')[ 1 .. 9 ]);
fails(outcome_of([ qw(sh -ec), $script ]), 3, qr/Record more runs/, 'and tells too little data apart');

chdir $checkout or die "chdir: $!";
done_testing();
