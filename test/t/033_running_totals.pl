# Pulls of one Go process, in the aggregate increase and in the store.
use strict;
use warnings FATAL => 'all';

use IO::Uncompress::Gunzip qw(gunzip);
use List::Util qw(shuffle);
use ProfilexTest qw(start_node fixture quote_literal);
use Test::More;

my $node = start_node('main', 'max_connections = 20');
my $folder = quote_literal(fixture('go-pulls'));

# What allocs-1 to allocs-5 grew by, what the last of them holds, and what the restart does.
my ($allocated, $last_total, $restart_total) = (205_161_870, 785_058_151, 579_338_543);

sub sql
{
	my ($statement) = @_;

	return $node->safe_psql('postgres', "SET search_path = profilex, public; $statement");
}

sub messages_of
{
	my ($statement) = @_;

	return ($node->psql('postgres', "SET search_path = profilex, public; $statement"))[2];
}

sub pulls
{
	my ($name, @numbers) = @_;

	return map { "$name-$_" } @numbers ? @numbers : 1 .. 5;
}

sub ingest
{
	my ($service, $names, $arguments) = @_;

	return join '', map { "SELECT ingest(pull('$_'), '$service'@{[ $arguments // '' ]});" } @$names;
}

sub weights
{
	my ($profile, @events) = @_;

	return sql('SELECT ' . join(', ', map { "weight(p, NULL, '$_')" } @events) . " FROM $profile p");
}

sub stored
{
	my ($service, @events) = @_;

	return weights("service_profile('$service')", @events);
}

sub increase
{
	my (@names) = @_;

	return "increase_of('{@{[ join ',', @names ]}}')";
}

sql(qq{
	CREATE TABLE public.file AS
	SELECT replace(name, '.pb.gz', '') AS name, pg_read_binary_file($folder || '/' || name) AS data
	FROM pg_ls_dir($folder) name;
	ANALYZE file;
	GRANT SELECT ON file TO PUBLIC;
	CREATE FUNCTION public.pull(text) RETURNS bytea RETURN (SELECT data FROM file WHERE name = \$1);
	CREATE FUNCTION public.increase_of(text[]) RETURNS profile
		RETURN (SELECT increase(parse(pull(n))) FROM unnest(\$1) n);
	SELECT create_store()});

my $service_count = 0;
for (
	[ 'the heap is the mean', [ pulls('heap') ], { heap => 25_795_622 } ],
	[ 'goroutines too', [ pulls('goroutine') ], { goroutine => 34 } ],
	[
		'allocation is the increase',
		[ pulls('allocs') ],
		{ alloc => $allocated, alloc_space => $last_total }
	],
	[
		'a restart is a baseline',
		[ pulls('allocs'), 'restart-allocs-6' ],
		{ alloc => $allocated, alloc_space => $last_total + $restart_total }
	],
	[
		'/heap and /allocs double nothing',
		[ map { ("heap-$_", "allocs-$_") } 1 .. 5 ],
		{ alloc => $allocated, alloc_space => $last_total }
	],
	[
		'mutex and block are told apart',
		[ map { ("mutex-$_", "block-$_") } 1 .. 5 ],
		{ lock => 827_662_585, wait => 10_893_474_499 }
	],
	[
		'a file of ?seconds= is a flow, with no heap',
		[qw(heap-1 delta-heap delta-mutex)],
		{ alloc => 55_422_636, lock => 201_038_358, heap => 8_913_136 }
	])
{
	my ($title, $names, $wanted) = @$_;
	my @events = sort keys %$wanted;
	my $expected = join '|', @$wanted{@events};
	my $service = 's' . ++$service_count;

	sql(ingest($service, $names));
	is(stored($service, @events), $expected, "$title: ingest");
	is(weights(increase(reverse @$names), @events), $expected, "$title: increase, in any order");
	is( weights("parse(to_pprof(service_profile('$service')))", grep { $_ ne 'alloc_space' } @events),
		join('|', map { $wanted->{$_} } grep { $_ ne 'alloc_space' } @events),
		"$title: an export");
}

my $allocs = increase(pulls('allocs'));
is( sql(qq{SELECT count(*) FILTER (WHERE code_signature = 'main.startupChurn'),
			sum(self) FILTER (WHERE code_signature = 'main.leak')
		FROM top_functions($allocs, 'alloc')}),
	'0|33554436',
	'what came before the first pull is left out');
is( sql(qq{SELECT duration = (info($allocs)).ended_at - (info($allocs)).started_at
		FROM events($allocs) WHERE event = 'alloc_space'}),
	't',
	'an increase lasts from one reading to the next');
is( sql(q{SELECT sum(weight(slice(profile, labels => '{"bytes": "8388608"}'), 'main.churn', 'alloc'))
		FROM profiles WHERE service = 's3'}),
	134_217_743,
	'stored increases keep their labels');
is(weights("parse(pull('allocs-5'))", 'alloc'), $last_total, 'one file gives its totals');
is(weights("compact((SELECT increase(p) FROM unnest(ARRAY[$allocs, NULL, $allocs]) p))", 'alloc'),
	2 * $allocated, 'increases are flows, and NULL is passed over');
is(weights("compact((SELECT increase(parse(to_pprof($allocs, 'alloc')))))", 'alloc'),
	$allocated, 'and so are their exports');
is( sql(q{SELECT weight(increase(parse(data)) OVER (ORDER BY name), NULL, 'alloc') FROM file
		WHERE name IN ('allocs-1', 'allocs-2', 'allocs-5')}),
	"0\n53122371\n$allocated",
	'it serves as a window function');
like(
	messages_of(q{SELECT increase(merge(parse(pull('heap-1')), parse(pull('heap-2'))))}),
	qr/cannot take the increase of merged running totals/,
	'a merge is no reading');

srand 12;
for my $trial (1 .. 4)
{
	my @names = shuffle(pulls('allocs'), pulls('heap'));

	sql(ingest("shuffled$trial", \@names));
	is(stored("shuffled$trial", 'alloc_space'), $last_total, "by name, the last of @names");
}
sql(ingest('tied', [ pulls('allocs', 1, 5, 3) ], q{, started_at => '2026-01-01'}));
is(stored('tied', qw(alloc alloc_space)), "$allocated|$last_total", 'of equal times, the lesser is older');

sql(    ingest('sources', [ pulls('allocs', 1) ], q{, 'a'})
	  . ingest('sources', [ pulls('allocs', 2) ], q{, 'b'})
	  . ingest('sources', [ pulls('allocs', 3) ], q{, 'a', '{"zone": "x"}'})
	  . ingest('sources', [ pulls('allocs', 5) ], q{, 'a'}));
is(stored('sources', 'alloc'), $allocated, 'each instance and set of labels has its own readings');

sql(ingest('misdated', ['allocs-1'], ", started_at => '2100-01-01'")
	  . ingest('misdated', [ pulls('allocs', 1, 5) ]));
is(stored('misdated', 'alloc'), $allocated, 'a pull that is dated far ahead does not stop the count');

# Go writes this for a profile that is turned off.
my $empty = q{decode('0a04080110020a04080310043200320b', 'hex') || 'contentions' ||
	'\x3205'::bytea || 'count' || '\x3205'::bytea || 'delay' || '\x320b'::bytea || 'nanoseconds'};
sql(join '',
	map { ingest('off', ["mutex-$_"], ", started_at => '2026-01-0$_'")
		  . "SELECT ingest($empty, 'off', started_at => '2026-01-0$_ 01:00');" } 1 .. 5);
is(stored('off', 'lock'), 827_662_585, 'an empty block profile is no restart of the mutex profile');
for my $case (
	[ q{labels => '{"__name__": "mutex"}'}, 2_421_147_396 ],
	[ q{file_name => 'block/shop.mutex-0.pb.gz'}, 2_421_147_396 ],
	[ q{file_name => 'mutex/shop.block-0.pb.gz'}, 0 ],
	[ q{file_name => 'mutexes.pb.gz'}, 0 ])
{
	my ($word, $lock) = @$case;
	my $service = 's' . ++$service_count;

	sql("SELECT ingest($empty, '$service', started_at => '2026-01-01', $word);"
		  . ingest($service, ['mutex-2'], ", started_at => '2026-01-02', $word"));
	is(stored($service, 'lock'), $lock, "contention since an empty pull with $word");
}

for my $labels ('{"__delta__": "false"}', '{"__name__": "godeltaprof_memory"}',
	'{"otel.scope.name": "com.grafana.pyroscope/godeltaprof"}')
{
	my $service = 's' . ++$service_count;

	sql(ingest($service, [qw(heap-1 heap-2)], ", labels => '$labels'"));
	is( stored($service, qw(alloc heap)),
		(579_896_281 + 633_018_652) . '|' . (8_913_136 + 17_301_745 + 1) / 2,
		"with $labels, allocation is a difference and the heap a level");
}
sql(ingest('named', [ pulls('mutex') ], q{, labels => '{"__name__": "block"}'}));
is(stored('named', qw(lock wait)), '0|827662585', "the sender's word outranks the leaves");
is( sql(q{SELECT event FROM events(select_profile('{service_name="named"}', NULL, 'wait'))}),
	'delay',
	"a kind does not bring a baseline's contentions along");
sql(ingest('lasting', [ pulls('heap') ], q{, duration => '1 s'}));
is(stored('lasting', qw(alloc heap)), "$allocated|25795622", 'a duration that is given changes no meaning');

sql(q{SELECT ingest_cloud_profile('project', 'cloud', type, pull(name))
	FROM (VALUES ('CONTENTION', 'mutex-1'), ('CONTENTION', 'mutex-2'), ('HEAP', 'heap-1'),
		('HEAP', 'heap-5')) v (type, name)});
is( stored('cloud', qw(lock alloc)),
	(2_200_558_849 + 2_421_147_396) . "|$allocated",
	"Cloud Profiler's contention is a difference");

# The added field is a duration of 1 s.
gunzip(fixture('go-pulls') . '/heap-1.pb.gz' => \my $heap);
sql("SELECT ingest_cloud_profile('project', 'timed', 'HEAP', '\\x@{[ unpack 'H*', $heap ]}508094ebdc03')");
is(stored('timed', 'heap'), 8_913_136, 'and its heap a level, even with a duration');

sql(ingest('kept', [ pulls('allocs', 1, 2, 2, 1, 3, 2) ], ', keep_original => true'));
is( sql(q{SELECT count(*), count(name) FROM profiles LEFT JOIN file ON data = original
		WHERE service = 'kept'}),
	'3|3',
	'repeats count once, and originals stay as they were sent');
my $third = sql(q{DELETE FROM profiles WHERE service = 'kept' AND original = pull('allocs-3')
	RETURNING weight(profile, NULL, 'alloc')});
sql(ingest('kept', [ pulls('allocs', 5) ]));
is(stored('kept', 'alloc'), $allocated - $third, 'a deleted recording takes only its own part');
sql(q{DELETE FROM profiles WHERE service = 'kept';} . ingest('kept', [ pulls('allocs') ]));
is(stored('kept', qw(alloc alloc_space)), "$allocated|$last_total", 'after deleting all, they load again');

sql(ingest('old', ["allocs-$_"], ", started_at => now() - interval '10 days' + '$_ min'")) for 1, 2;
sql(q{SELECT set_retention('old', '1 day', '30 days'); CALL maintain();} . ingest('old', ['allocs-5'], ', started_at => now()'));
is(stored('old', 'alloc'), $allocated, 'a reading outlives its recording');
for my $age ("read_at = now() - interval '40 days'", "received_at = now() - interval '9 days'")
{
	sql(ingest('old', ['mutex-1', 'block-1'], ', started_at => now()'));
	sql("UPDATE readings SET $age WHERE service = 'old' AND kind = 'lock'; CALL maintain()");
	is(sql(q{SELECT string_agg(kind, ' ' ORDER BY kind) FROM readings WHERE service = 'old'}),
		'alloc wait', "but not $age");
}

sql(q{CREATE ROLE writer LOGIN; CREATE ROLE tenant; CREATE ROLE by_hand;
	SELECT grant_access('writer', 'writer', '{shop,race0,race1,race2}'), grant_access('tenant', 'writer', '{shop}');
	CREATE POLICY own ON profiles AS RESTRICTIVE TO tenant USING (labels @> '{"tenant": "t"}');
	GRANT INSERT, SELECT ON profiles TO by_hand;
	CREATE POLICY by_hand ON profiles TO by_hand USING (true)});
is( sql('SET ROLE writer;' . ingest('shop', [ pulls('allocs') ]) =~ s/;/ \\gset\n/gr . 'SELECT service FROM readings'),
	'shop',
	"a writer sees only its services' readings");
is( sql('SET ROLE tenant;' . ingest('shop', [ pulls('allocs') ], q{, labels => '{"tenant": "t"}'}) =~ s/;/ \\gset\n/gr
		  . 'SELECT labels FROM readings'),
	'{"tenant": "t"}',
	"and under a user's policy only its own");
is(stored('shop', 'alloc'), 2 * $allocated, 'both have stored increases');
like(
	messages_of('SET ROLE by_hand;' . ingest('by hand', ['allocs-5'])),
	qr/WARNING: .* do not count as "alloc"/,
	'a role that may write only to profiles is warned');
is(stored('by hand', qw(alloc alloc_space)), "0|$last_total", 'and stores a baseline');
sql(q{GRANT INSERT, SELECT, UPDATE ON readings TO by_hand; CREATE POLICY by_hand ON readings TO by_hand USING (true);
	SET ROLE by_hand;} . ingest('opened', [ pulls('allocs') ]));
is(stored('opened', 'alloc'), $allocated, 'until readings are opened to it likewise');

# Each client sends all five pulls for each instance, in an order of its own.
my $race = 0;
for my $isolation ('read\ committed', 'repeatable\ read', 'serializable')
{
	my $service = 'race' . $race++;

	local $ENV{PGOPTIONS} = "-c search_path=profilex,public -c default_transaction_isolation=$isolation";
	$node->pgbench(
		'--no-vacuum --client=5 --transactions=30 --define=round=0 --username=writer'
		  . ($race > 1 ? ' --max-tries=100' : ''),
		0,
		[qr/number of failed transactions: 0 /],
		[qr/^$/],
		"racing pulls, $isolation",
		{
			$service => "SELECT ingest(pull('allocs-' || 1 + (:round + :client_id) % 5), "
			  . "'$service', (:round / 5)::text), pg_sleep(0.002);\n\\set round :round + 1"
		});
	is(stored($service, 'alloc_space'), 6 * $last_total, 'they add up to the last of each instance');
}

done_testing();
