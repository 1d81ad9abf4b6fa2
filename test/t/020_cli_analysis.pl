# The commands events, top, tree and diff: their numbers and their layouts.
use strict;
use warnings FATAL => 'all';

use JSON::PP qw(decode_json);
use IO::Uncompress::Gunzip qw(gunzip);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of profilex output_of caption_of rows_of fails on_terminal write_file);
use ProfilexTest qw(start_node fixture profile_of);
use Test::More;

my $node = start_node('analysis');
my $folder = PostgreSQL::Test::Utils::tempdir;
my $async = fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz');
my $jdk = fixture('jdk17-profile.jfr.gz');
my $small = write_file("$folder/small.txt", <<'END');
main;serve;parse;read 1500
main;serve;reply 400
main;serve;parse 60
main;idle 40
END
my $later = write_file("$folder/later.txt", "main;serve;parse;read 250\nmain;serve;reply 750\n");

use_node($node);

sub sql_rows
{
	my ($query) = @_;

	return decode_json($node->safe_psql('postgres', "SELECT json_agg(r) FROM ($query) r"));
}

# A file with one stack of each weight, for numbers that no fixture has.
sub weights_file
{
	my ($unit, @weights) = @_;
	my $hex = $node->safe_psql('postgres',
			"SELECT encode(profilex.to_pprof(profilex.from_stacks(ARRAY['f'|| w], w, 'e', '$unit')),"
		  . " 'hex') FROM unnest('{@{[ join ',', @weights ]}}'::bigint[]) w");

	return write_file("$folder/weights", pack 'H*', $hex);
}

is(output_of('events', $async), <<'END', 'events, with units');
event                          kind   samples         weight  recordings  duration
EXECUTION_SAMPLE               cpu      2,097  2,097 samples           1     3.3 s
LOCK                           lock       199         17.0 s           1     3.3 s
OBJECT_ALLOCATION_IN_NEW_TLAB  alloc    2,386       781.2 MB           1     3.3 s
WALL_CLOCK_SAMPLE              wall     4,587  4,587 samples           1     3.3 s

Other JFR types, which "profilex jfr FILE TYPE" prints:
  jdk.ActiveRecording jdk.ActiveSetting jdk.CPUInformation jdk.CPULoad jdk.GCHeapSummary
  jdk.InitialSystemProperty jdk.JVMInformation jdk.NativeLibrary jdk.OSInformation
END

# Another start, at byte 32, makes it another recording.
gunzip($async => \my $twin);
substr $twin, 32, 8, pack 'Q>', 1_400_000_000 * 1_000_000_000;
is(output_of('events', '--csv', $async, write_file("$folder/twin.jfr", $twin)), <<'END', 'files merge, and CSV is exact');
event,kind,unit,samples,weight,recordings,duration_us
EXECUTION_SAMPLE,cpu,samples,4194,4194,2,6621820
LOCK,lock,nanoseconds,398,34098894216,2,6621820
OBJECT_ALLOCATION_IN_NEW_TLAB,alloc,bytes,4772,1562384576,2,6621820
WALL_CLOCK_SAMPLE,wall,samples,9174,9174,2,6621820
END

is(output_of('top', '--limit=3', $small), <<'END', 'top, whose shares are of all rows');
samples: 2,000 samples

 self  self%  total  total%  name
1,500  75.0%  1,500   75.0%  read
  400  20.0%    400   20.0%  reply
   60   3.0%  1,560   78.0%  parse

3 of 6 rows; --limit 0 shows all.
END
is(output_of('tree', $small), <<'END', 'tree, heaviest first and indented where it forks');
samples: 2,000 samples

total  total%   self  name
2,000  100.0%      0  all
2,000  100.0%      0  main
1,960   98.0%      0  ├─ serve
1,560   78.0%     60  │  ├─ parse
1,500   75.0%  1,500  │  │  read
  400   20.0%    400  │  └─ reply
   40    2.0%     40  └─ idle
END
is(output_of('top', '--focus', 'pa%', '-n1', $small), <<'END', '--focus');
samples: 2,000 samples, of which 1,560 (78.0%) in stacks with pa%

 self  self%  total  total%  name
1,500  96.2%  1,500   96.2%  read

1 of 4 rows; --limit 0 shows all.
END
is(output_of('diff', '-n3', $small, $later), <<'END', 'diff');
base    samples: 2,000 samples
target  samples: 1,000 samples

base self  self  change  base total  total  change  name
      400   750  +55.0%         400    750  +55.0%  reply
    1,500   250  -50.0%       1,500    250  -50.0%  read
       60     0   -3.0%       1,560    250  -53.0%  parse

3 of 6 rows; --limit 0 shows all.
END

is(output_of(qw(top -n1 --focus serve --ignore read), $small), <<'END', '--ignore');
samples: 2,000 samples, of which 460 (23.0%) in stacks with serve and without read

self  self%  total  total%  name
 400  87.0%    400   87.0%  reply

1 of 4 rows; --limit 0 shows all.
END
is(output_of(qw(top -n2 --base), $small, $later), <<'END', '--base subtracts');
samples: -1,000 samples, less what small.txt has

  self   self%   total  total%  name
-1,250  -73.5%  -1,250  -73.5%  read
   350   20.6%     350   20.6%  reply

2 of 6 rows; --limit 0 shows all.
END
is(output_of('diff', $later, '--base', $small), output_of('diff', $small, $later), 'and names a side of diff');

# A heap that leaks to five times its size, while the share of the leak hardly moves.
my @heap = qw(--counts inuse_space --unit bytes);
my $before = write_file("$folder/before.txt", "main;cache 95000000\nmain;pool 4000000\nmain;names 1000000\n");
my $after = write_file("$folder/after.txt", "main;cache 480000000\nmain;pool 4000000\nmain;names 16000000\n");

is(output_of(qw(diff -n3), @heap, $before, $after), <<'END', 'a level changes by amounts');
base    inuse_space: 100.0 MB
target  inuse_space: 500.0 MB

base self      self     change  base total     total     change  name
  95.0 MB  480.0 MB  +385.0 MB     95.0 MB  480.0 MB  +385.0 MB  cache
   1.0 MB   16.0 MB   +15.0 MB      1.0 MB   16.0 MB   +15.0 MB  names
        0         0          0    100.0 MB  500.0 MB  +400.0 MB  main

3 of 4 rows; --limit 0 shows all.
END

is(caption_of(@heap, $before, $after), 'inuse_space: 300.0 MB, the mean of 2 recordings', 'and is a mean');
is(caption_of(@heap, qw(-m sum), $before, $after), 'inuse_space: 600.0 MB in 2 recordings', 'or a sum');
is(caption_of(qw(-m nanoseconds --period), $_, $small), 'samples: 4.0 s', "--period $_") for '2ms', '500Hz', '0.002 s';
is(rows_of(qw(events --duration 1.5min), $small)->[0]{duration_us}, 90_000_000, '--duration');
fails(profilex(qw(top --period), $_, $small), 2, qr/--period needs a number and/, "--period $_ is refused")
  for qw(100 0Hz -1s 1e30h nans);

my ($async_sql, $jdk_sql) = map { profile_of($_) } $async, $jdk;

is_deeply(
	rows_of(qw(top -e alloc -g site), $jdk),
	sql_rows("SELECT *, 'bytes' AS unit FROM profilex.top_functions($jdk_sql, 'alloc', NULL, 'site')"),
	'JSON has every row of top_functions');
is_deeply(
	rows_of(qw(tree --event cpu --measure nanoseconds --granularity line --max-nodes 40), $async, $jdk),
	sql_rows(
			"SELECT *, 'nanoseconds' AS unit FROM profilex.stack_elements("
		  . "profilex.merge($async_sql, $jdk_sql), 'cpu', 'nanoseconds', 'line', 40)"),
	'and of stack_elements');
is_deeply(
	rows_of(qw(diff -e lock --focus Shop.order), $async, $jdk),
	sql_rows(
			"SELECT *, 'nanoseconds' AS unit FROM profilex.diff_functions("
		  . "profilex.focus($async_sql, 'Shop.order'), profilex.focus($jdk_sql, 'Shop.order'), 'lock')"),
	'and of diff_functions');

my $go = fixture('go-cpu-labels.pb.gz');
my ($thread, $route, $middle) = split /\|/, $node->safe_psql(
	'postgres', qq{
	SELECT (SELECT thread_name FROM profilex.threads($async_sql) LIMIT 1),
		(SELECT min(value) FROM profilex.labels(@{[ profile_of($go) ]}) WHERE key = 'route'),
		(profilex.info($async_sql)).started_at + interval '1 second'});

for my $case (
	[ $async, "thread => '$thread'", '--thread', $thread ],
	[ $async, "tstzrange('$middle', NULL)", '--from', $middle ],
	[ $async, "tstzrange(NULL, '$middle'), '$thread'", '--until', $middle, '-t', $thread ],
	[ $go, qq{labels => '{"route": "$route"}'}, '--label', "route=$route" ])
{
	my ($file, $slice, @options) = @$case;
	my ($part, $whole) = map { rows_of('tree', @$_, $file)->[0]{total} } \@options, [];

	is($part, $node->safe_psql('postgres', 'SELECT profilex.weight(profilex.slice(' . profile_of($file) . ", $slice))"),
		"@options");
	ok($part > 0 && $part < $whole, 'which is a part');
}
fails(profilex(qw(top -t main), $small), 2, qr/single samples/, 'a file that has no threads');
fails(profilex(qw(top -t nobody), $async), 0, qr/no samples.*this thread/s, 'a thread that is not there');
is(scalar(() = output_of('top', $async) =~ /% /g), 2 * 21, 'a table has 20 functions by default');
like(
	output_of(qw(top -e alloc), $jdk),
	qr/\AOBJECT_ALLOCATION_IN_NEW_TLAB \+ OBJECT_ALLOCATION_OUTSIDE_TLAB: 899\.8 MB\n/,
	'the caption names the events that stand for a kind');
is(outcome_of([qw(profilex top --csv -)], slurp_file($async))->{out},
	output_of(qw(top --csv), $async), 'standard input');

sub self_column
{
	my ($file) = @_;

	return [ output_of('top', $file) =~ /^ *(\S+(?: \w+)?) +\S+%/mg ];
}

is_deeply(
	self_column(weights_file('bytes', 999, 1000, 999_949, 999_950, -34_500_000, 9_000_000_000_000_000_001)),
	[ 'self', '9000.0 PB', '-34.5 MB', '1.0 MB', '999.9 kB', '1.0 kB', '999 B' ],
	'bytes are rounded to a fitting unit');
like(output_of(qw(top --json), "$folder/weights"), qr/"self": 9000000000000000001,/, 'but not in JSON');
is_deeply(
	self_column(weights_file('microseconds', 5, 1_200_000, 900_000_000, 72_000_000_000)),
	[ 'self', '20.0 h', '15.0 min', '1.2 s', '5.0 us' ],
	'and so are times');
is_deeply(self_column(weights_file('count', -123_456, 100)), [ 'self', '-123,456', '100' ], 'counts');
like(output_of('top', "$folder/weights"), qr/ -99\.9% /, 'shares go by absolute weights');

# Names that hardly compress, so that the profiles pass the size at which the program merges them.
srand 1;
my $large = write_file("$folder/large.txt",
	join '', map { unpack('H*', pack 'N*', map { int rand 2**32 } 1 .. 125) . " 1\n" } 1 .. 10_000);
is_deeply([ @{ rows_of('events', ($large) x 9)->[0] }{qw(samples recordings)} ],
	[ 90_000, 9 ], 'files are merged in batches');

# Warnings and errors.
my $whole = slurp_file(fixture('cat-three-jvms.jfr'));
my $cut = write_file("$folder/cut.jfr", substr $whole, 0, -100);
my $bad = write_file("$folder/bad.jfr", substr $whole, 0, 100);
my $result = profilex(qw(events), $small, $cut);

fails($result, 0, qr/warning: \Q$cut\E: .*\nprofilex: detail: /, 'a warning names its file');
unlike($result->{err}, qr/small/, 'and no other');
$result = profilex('top', $small, $bad);
fails($result, 1, qr/error: \Q$bad\E: .*JFR.*\nprofilex: detail: /, 'so does an error');
is($result->{out}, '', 'and a part is not shown as the whole');
fails(profilex('top', "$folder/none"), 1, qr/none: could not read: No such file/, 'a missing file');
is(scalar(() = profilex(qw(top -m weight), $async, $jdk)->{err} =~ /unlike periods/g), 1, 'a warning comes once');
fails(profilex(qw(top -e nope), $async), 2, qr/no event "nope".*hint: Its events are/s, 'a hint');
fails(profilex(qw(tree -e heap), $async), 0, qr/warning: no samples of "heap"/, 'an absent kind');
is(profilex(qw(top -e heap --json), $async)->{out}, "[]\n", 'has no rows');
fails(profilex(qw(top -f order), $async), 0, qr/warning: no frame matches "order"/, 'a vain focus');
fails(profilex(qw(top -f), '~(', $async), 2, qr/regular expression/, 'a bad pattern');
$result = profilex(qw(diff -n1 -e wall_clock_sample), $small, $async);
fails($result, 0, qr/warning: \Q$small\E: no samples/, 'an event that one side lacks');
like($result->{out}, qr/^ +0 +[\d,]+ +- /m, 'has no change of share');

# A name with an escape sequence, a C1 control, a change of direction, a quote and a comma.
my $name = "a\e]0x\a\x7f\xc2\x9b\xe2\x80\xae\"\\,é";
my $shown = 'a\x1b]0x\x07\x7f\u009b\u202e"\\,é';
my $hostile = write_file("$folder/\e[2J.txt", "main;$name 1\n");

like(output_of($_, $hostile), qr/ \Q$shown\E$/m, "$_ escapes control characters") for qw(top tree);
like(output_of('top', '-f', $name, $hostile), qr/with \Q$shown\E$/m, 'in the caption too');
utf8::decode(my $characters = $name);
is(rows_of('top', $hostile)->[0]{code_signature}, $characters, 'JSON has the exact name');
unlike(output_of(qw(top --json), $hostile), qr/[\e\a\x7f\x9b\xae]/, 'in escapes');
like(output_of(qw(top --csv), $hostile), qr/^"\Q@{[ $name =~ s{"}{""}r ]}\E",1,1,samples$/m, 'CSV too');
like(on_terminal([ qw(top --csv), $hostile ])->{screen}, qr/^"a\\x1b\]0x\\x07\\x7f\\u009b/m,
	'but not on a terminal');
fails(profilex('top', "$folder/\e[2J\xff"), 1, qr/\\x1b\[2J\\xff: could not/, 'file names are escaped');
fails(profilex('top', '-e', $name, $small), 2, qr/no event "\Q$shown\E"/, "so are the server's words");
{
	local @ENV{qw(LC_ALL PGCLIENTENCODING)} = qw(C LATIN1);
	like(output_of(qw(top -n0), $async), qr/Größe\.计算价格$/m, 'names are UTF-8 in the C locale');
}

my @formulas = ('=cmd()', '+1', '-[View draw]', '@SUM(A1)', '＝1', q{'quoted});
my $sheet = write_file("$folder/sheet.txt", join '', map { "$_ 1\n" } @formulas, 'a=b', '=A1,"x"');

is_deeply(
	[ sort map { s/,1,1,samples//r } grep { !/^code_/ } split /\n/, output_of(qw(top --csv), $sheet) ],
	[ sort 'a=b', q{"'=A1,""x"""}, map { "'$_" } @formulas ],
	'CSV has no formula');
like(output_of(qw(diff --csv), $small, $later), qr/^read,1500,250,1500,250,-0\.5,/m, 'but has negative numbers');

done_testing();
