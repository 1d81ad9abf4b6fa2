# perf script, V8's profiles and speedscope, beside what other tools make of the same recordings.
use strict;
use warnings FATAL => 'all';

use Encode qw(encode);
use IO::Uncompress::Gunzip qw(gunzip);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(write_file);
use ProfilexTest qw(start_node fixture profile_of);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir;
my $node = start_node('formats');

system_or_bail('tar', '-xf', fixture('other-formats/perf-script.tar.xz'), '-C', $folder);
for my $name (qw(appc.perf-script.txt node.cpuprofile node.heapprofile pyspy.speedscope same-name.pb))
{
	gunzip(fixture("other-formats/$name.gz"), "$folder/$name") or die "cannot inflate $name\n";
}

# The query has the file's profile as "p".
sub ask
{
	my ($name, $query) = @_;

	return $node->safe_psql('postgres',
		'SET search_path = profilex; WITH file (p) AS (SELECT ' . profile_of("$folder/$name") . ") $query");
}

sub pairs
{
	my ($name, $query) = @_;

	return { map { split /\|(?=[^|]*$)/ } split /\n/, ask($name, $query) };
}

sub stacks_of
{
	my ($name, $event, $measure) = @_;

	return { map { /(.*) (\d+)$/ } split /\n/, ask($name, "SELECT to_collapsed(p, '$event', '$measure') FROM file") };
}

# perf report shows a frame without a name as an address.
sub with_nameless_frames_alike
{
	my ($stacks) = @_;
	my %alike;

	$alike{ s/(?:^|;)\K(?:0x[0-9a-f]+|0|\[[^;]*\])(?=;|$)/?/gr } += $stacks->{$_} for keys %$stacks;
	return \%alike;
}

my (%reported, %reported_threads, $reported_event, $reported_thread);

for (split /\n/, slurp_file("$folder/default.report"))
{
	if (/^# Samples: .* of event '(.*)'/) { $reported_event = $1 }
	elsif (/^ +[\d.]+%  (.*?) *$/) { $reported_thread = $1 }
	elsif (/^(\d+) (.*)/)
	{
		$reported{$reported_event}{$2} += $1;
		$reported_threads{$reported_event}{$reported_thread} += $1;
	}
}
is(keys %reported, 2, 'perf report has two events');
for my $event (sort keys %reported)
{
	for my $variant (qw(default header-pid no-tid no-time no-comm no-library))
	{
		is_deeply(
			with_nameless_frames_alike(stacks_of("$variant.txt", $event, 'weight')),
			with_nameless_frames_alike($reported{$event}),
			"$variant: the tree of $event is perf report's");
		next if $variant eq 'no-comm';
		is_deeply(
			pairs("$variant.txt", "SELECT thread_name, sum(weight) FROM file, threads(p, '$event') GROUP BY 1"),
			$reported_threads{$event}, "$variant: and so are its threads");
	}
	is_deeply(stacks_of('no-period.txt', $event, 'weight'), stacks_of('default.txt', $event, 'samples'),
		'without periods, a sample weighs 1');
}
is( ask('default.txt', 'SELECT event, kind, unit, samples FROM file, events(p) ORDER BY 1'),
	"cpu-clock/freq=999/|cpu|nanoseconds|22\npage-faults/period=20/|other|count|27",
	'kinds and units');
is(ask('default.txt', 'SELECT duration FROM file, events(p) LIMIT 1'), '00:00:00.052613', 'the duration');

my %flat = map { /^ .*\| (\d+) *\|(.*?) *\|\[.\] (\S+)/ ? ("$2 $3" => $1) : () } split /\n/,
  slurp_file("$folder/flat.report");

for my $variant (qw(flat flat-no-period flat-bare))
{
	is_deeply(pairs("$variant.txt", q{SELECT thread_name || ' ' || stack[1], count(*) FROM file, samples(p) GROUP BY 1}),
		\%flat, "$variant: samples without call chains");
}
is(ask('flat-no-period.txt', q{SELECT weight(p, event => 'cpu', measure => 'nanoseconds') FROM file}),
	22_000_000, 'the header gives the period');
is_deeply(stacks_of('lines.txt', 'cpu', 'weight'), stacks_of('inlined.txt', 'cpu', 'weight'), 'lines change no stack');
like(ask('lines.txt', q{SELECT code_signature FROM file, top_functions(p, granularity => '} . "$_->[0]') LIMIT 1"),
	$_->[1], "an inlined function by $_->[0]")
  for [ line => qr/^mix:6$/ ], [ file => qr/^mix \(w\.c\)$/ ], [ module => qr/^work$/ ];
is(ask('appc.perf-script.txt', 'SELECT samples, weight FROM file, events(p)'), '428|857715424', 'a longer recording');

# A new recording by V8, counted here.
write_file("$folder/work.js", <<'END');
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
globalThis.kept = Array.from({ length: 50000 }, (_, i) => ({ i }));
setTimeout(() => fib(29), 50);
END
system_or_bail('node', (map { ("--$_-prof", "--$_-prof-dir=$folder", "--$_-prof-name=new.${_}profile") } qw(cpu heap)),
	"$folder/work.js");

sub v8_stack
{
	my ($callers, $frame) = @_;
	my $path = $frame->{url} =~ s{^file://}{}r;
	my $place = $path && " $path" . ($frame->{lineNumber} < 0 ? '' : ':' . ($frame->{lineNumber} + 1));

	return () if $frame->{functionName} eq '(root)';
	return (@$callers, $frame->{functionName} || "(anonymous)$place");
}

for my $name (qw(node.cpuprofile new.cpuprofile))
{
	my $profile = decode_json(slurp_file("$folder/$name"));
	my (%callers, %stack, %samples, %time);
	my $now = $profile->{startTime};
	my @timed = map { [ $now += $profile->{timeDeltas}[$_], $_ ] } keys @{ $profile->{samples} };

	for my $each (@{ $profile->{nodes} })
	{
		$stack{ $each->{id} } = [ v8_stack($callers{ $each->{id} } // [], $each->{callFrame}) ];
		$callers{$_} = $stack{ $each->{id} } for @{ $each->{children} // [] };
	}
	@timed = sort { $a->[0] <=> $b->[0] || $a->[1] <=> $b->[1] } @timed;
	for my $i (keys @timed)
	{
		my $stack = join(';', @{ $stack{ $profile->{samples}[ $timed[$i][1] ] } }) || '[no stack]';
		my $length = ($i < $#timed ? $timed[ $i + 1 ][0] : $profile->{endTime}) - $timed[$i][0];

		$samples{$stack}++;
		$time{$stack} += 1000 * $length if $length > 0;
	}
	is_deeply(stacks_of($name, 'wall', 'samples'), \%samples, "$name: every sample is wall time");
	delete $_->{'(idle)'} for \%samples, \%time;
	is_deeply(stacks_of($name, 'cpu', 'samples'), \%samples, "$name: all but (idle) are CPU time");
	is_deeply(stacks_of($name, 'cpu', 'weight'), \%time, "$name: each lasts until the next");
}
is(ask('node.cpuprofile', 'SELECT event, samples FROM file, events(p) ORDER BY 1'), "cpu|279\nwall|321", 'totals');

for my $name (qw(node.heapprofile new.heapprofile))
{
	my @open = ([ [], decode_json(slurp_file("$folder/$name"))->{head} ]);
	my %sizes;

	while (my $next = pop @open)
	{
		my ($callers, $each) = @$next;
		my @stack = v8_stack($callers, $each->{callFrame});

		$sizes{ join(';', @stack) || '[no stack]' } += $each->{selfSize} if $each->{selfSize};
		push @open, map { [ \@stack, $_ ] } @{ $each->{children} };
	}
	is_deeply(stacks_of($name, 'heap', 'weight'), \%sizes, "$name: bytes alive");
}
is(ask('node.heapprofile', 'SELECT weight(merge(p)) FROM file, generate_series(1, 3)'), 329_192, 'a heap is a level');

my $spied = decode_json(slurp_file("$folder/pyspy.speedscope"));
my %spied_time;

$spied_time{ join ';', map { $spied->{shared}{frames}[$_]{name} } @$_ } += 20_000_000
  for map { @{ $_->{samples} } } @{ $spied->{profiles} };
is_deeply(stacks_of('pyspy.speedscope', 'cpu', 'weight'), \%spied_time, "py-spy's tree");
is(ask('pyspy.speedscope', 'SELECT thread_id, thread_name, samples FROM file, threads(p) ORDER BY 1'),
	"5795|Thread 5795|82\n5805|encoder|97", 'and its threads');

my $by_file = pairs('same-name.pb', q{SELECT code_signature, self FROM file, top_functions(p, granularity => 'file')});

is_deeply([ map { $by_file->{$_} } sort grep { /^run \(.*(?:bill|mail)\.py\)$/ } keys %$by_file ],
	[ 30, 60 ], 'two functions of one name stay apart by file');

my %savings = (
	CRLF => sub { s/\n/\r\n/gr },
	CR => sub { tr/\n/\r/r },
	'a byte order mark' => sub { "\xEF\xBB\xBF$_" },
	'blank lines' => sub { "\n \n" . s/\n/\n\n/gr },
	'a comment' => sub { "# from the canary\n$_" },
	'a comment as in JavaScript' => sub { s{\A(?=\{)}{// from the canary\n}r },
	'spaces for tabs' => sub { s/\t/    /gr },
	'no tabs' => sub { s/^\t *(?=.*\)$)//gmr },
	'no last line end' => sub { s/\s+\z//r },
	'UTF-16' => sub { encode('UTF-16', $_) });

for my $name (qw(default.txt header-pid.txt flat.txt lines.txt node.cpuprofile node.heapprofile pyspy.speedscope))
{
	my $digest = ask($name, 'SELECT digest(p) FROM file');
	local $_ = slurp_file("$folder/$name");

	# With other lines, and another order of keys.
	$_ = JSON::PP->new->pretty->canonical->encode(decode_json($_)) if $name !~ /txt$/;
	for my $way (sort keys %savings)
	{
		write_file("$folder/saved", $savings{$way}->());
		is(ask('saved', 'SELECT digest(p) FROM file'), $digest, "$name with $way");
	}
}

done_testing();
