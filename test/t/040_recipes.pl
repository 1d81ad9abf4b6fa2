# Every query of docs/reference/recipes.md, on the recordings in test/data.  The figures
# come from other readers of those files.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils ();
use ProfilexTest qw(fixture bytea_of);
use Recipes;
use Test::More;

my $recipes = Recipes->new;
my $async = fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz');
my $go_cpu = fixture('go-cpu-labels.pb.gz');
my $go_heap = fixture('go-heap.pb');
my $hiperf = fixture('x64-cpp-three-events.pb.gz');

# For cases that no recording has: "$change" is an expression in "profile".
sub change_profiles
{
	my ($change, $condition) = @_;

	return $recipes->sql("UPDATE profilex.profiles SET profile = $change WHERE $condition");
}

$recipes->ingest($async, 'shop', instance => 'a', started_at => '2025-03-01 10:00');
$recipes->ingest($go_cpu, 'web', started_at => '2025-03-01 10:00', labels => '{"zone": "eu"}');

subtest 'a release' => sub {
	my $recipe = 'What a release made dearer';

	$recipes->sql(
		q{CREATE TABLE deploys (service, deployed_at) AS
		VALUES ('even', timestamptz '2025-02-01 12:00'), ('even', '2025-02-01 14:00')});
	$recipes->ingest($async, 'even', started_at => "2025-02-01 $_") for qw(12:30 13:10 13:20 14:10);
	change_profiles('profilex.scale(profile, 2)', q{started_at = '2025-02-01 14:10'});

	$recipes->gives('an even slowdown changes no share',
		'0|0', $recipe, 'SELECT max(abs(self_change)), max(abs(total_change)) FROM recipe',
		service => 'even');

	# 134 more samples of 2 ms, in 3.31091 s.
	$recipes->gives('but it does change the cost of each recorded second',
		'longest_match|0.0809', $recipe,
		'SELECT code_signature, round(self_cores, 4) FROM recipe LIMIT 1',
		service => 'even');
};

subtest 'a library' => sub {
	my $recipe = 'What a library costs';
	my $select = 'SELECT service, round(cores, 4) FROM recipe';

	$recipes->ingest($async, 'two', instance => $_->[0], started_at => "2025-02-03 10:0$_->[1]")
	  for [ 'a', 0 ], [ 'a', 1 ], [ 'b', 0 ];
	$recipes->ingest($go_cpu, 'go', started_at => '2025-02-03');
	$recipes->ingest($go_heap, $_, started_at => '2025-02-03') for qw(go heap);

	# Two instances, each with 373 samples of 2 ms in 3.31091 s.
	$recipes->gives('cores are of the time recorded', "two|0.4506\ngo|0.0000\nheap|", $recipe, $select,
		package => 'java.util.regex', during => '[2025-02-03, 2025-02-04)');

	# 26 samples of 10 ms in 5.034432 s.
	$recipes->gives('a pattern takes in many packages, and each sample once',
		"go|0.0516\ntwo|0.0000\nheap|", $recipe, $select,
		package => 'crypto/%', during => '[2025-02-03, 2025-02-04)');

	$recipes->ingest($async, 'renamed', instance => 'pod-' . ($_ + 1 >> 1),
		started_at => '2025-01-1' . ($_ >> 1) . ($_ % 2 ? ' 10:40' : ' 10:10'))
	  for 0 .. 13;
	$recipes->gives('a pod that is renamed daily is one replica', 'renamed|0.2253', $recipe, $select,
		package => 'java.util.regex', during => '[2025-01-10, 2025-01-20)');

	$recipes->ingest(fixture('pyspy-threads.txt'), 'python', started_at => '2025-02-04');
	like(
		$recipes->errors($recipe, package => '%', during => '[2025-02-04, 2025-02-05)'),
		qr/cannot be measured in nanoseconds.*no known sampling period/s,
		'collapsed stacks do not pass for no CPU');
};

subtest 'a route' => sub {
	$recipes->gives('the labels are listed', "/checkout|86\n/report|72\n/search|43",
		'One span or route', 'SELECT * FROM recipe WHERE value IS NOT NULL',
		service => 'web', key => 'route');
	$recipes->gives('one route has only its own samples', '86|0', 'One span or route 2',
		q{SELECT sum(self), count(*) FILTER (WHERE code_signature = 'main.search') FROM recipe},
		selector => '{service_name="web", route="/checkout"}');
};

$recipes->gives('the export for Go has the CPU profile and no heap', '2210000000|0',
	q{A profile for Go's compiler},
	q{SELECT profilex.weight(p, NULL, 'cpu'), profilex.weight(p, NULL, 'heap')
	FROM recipe r (encoded), profilex.parse(decode(encoded, 'base64')) p},
	service => 'go');

subtest 'a history' => sub {
	my @run = (q{A function's history}, 'SELECT day, samples FROM recipe');
	my %variables = (service => 'days', during => '[2025-02-05, 2025-02-08)');

	$recipes->ingest($go_cpu, 'days', started_at => '2025-02-05 23:59');
	$recipes->ingest($async, 'days', started_at => '2025-02-07 00:00');
	$recipes->gives('the name is whole, and no data is not 0',
		"2025-02-05|12\n2025-02-07|0", @run, %variables, function => 'main.mix');
	$recipes->gives('a prefix has to be asked for',
		"2025-02-05|19\n2025-02-07|0", @run, %variables, function => 'main.mix%');
};

subtest 'callers and callees' => sub {
	my $roots = q{SELECT side, frame, total FROM recipe WHERE frame !~ '^ '};

	for (
		[ 'web', 'cpu', 'fmt.(*pp).doPrintf', 2 ],
		[ 'shop', 'cpu', 'Shop$Ledger.post', 203 ],
		[ 'shop', 'alloc', 'byte[]', 1754 ])
	{
		my ($service, $event, $name, $samples) = @$_;

		$recipes->gives("$name can be pasted", "callers|$name|$samples\ncallees|$name|$samples",
			'Callers and callees', $roots, service => $service, event => $event, function => $name);
	}
	$recipes->gives('each tree goes its own way', "callers|  fmt.Sprintf|2\ncallees|  fmt.(*pp).printArg|2",
		'Callers and callees', q{SELECT side, frame, total FROM recipe WHERE frame ~ '^  [^ ]'},
		service => 'web', event => 'cpu', function => 'fmt.(*pp).doPrintf');
};

subtest 'allocation' => sub {
	my $recipe = 'Allocation and leaks';

	$recipes->gives('bytes by class and by method',
		"class|byte[]|615517280\nmethod|java.lang.Long.toString|329515008",
		$recipe, 'SELECT DISTINCT ON (ranking) * FROM recipe ORDER BY ranking, bytes DESC',
		service => 'shop');

	$recipes->sql(
		"SELECT profilex.ingest(pg_read_binary_file('$go_heap'), 'scraped', 'a', started_at => at)
		FROM generate_series(timestamptz '2025-02-09 10:00', '2025-02-09 10:59', '1 minute') at");
	$recipes->gives('sixty scrapes of one heap hold its bytes once',
		'5243280', "$recipe 2", 'SELECT sum(live_bytes) FROM recipe', service => 'scraped');
};

subtest 'waiting' => sub {
	$recipes->ingest(fixture("go-pulls/$_.pb.gz"), 'pulled') for qw(mutex-1 block-1 mutex-5 block-5);
	$recipes->gives("Go's mutex and block profiles are apart", "lock|827662585\nwait|10893474499",
		'Waiting 3', 'SELECT kind, sum(nanoseconds) FROM recipe GROUP BY 1 ORDER BY 1', service => 'pulled');
	$recipes->gives('CPU and wall are apart', "cpu|2097\nwall|4587",
		'Waiting', 'SELECT kind, sum(samples) FROM recipe GROUP BY 1 ORDER BY 1', service => 'shop');

	# 11.826 s were written; waits under the interval of 1 ms are scaled up.
	$recipes->gives('waits are by lock class', 'int[][]|11.83', 'Waiting 2',
		'SELECT lock, round(sum(seconds), 2) FROM recipe GROUP BY 1 ORDER BY 2 DESC LIMIT 1',
		service => 'shop');
};

subtest 'a JVM' => sub {
	my $recipe = 'Inside a JVM';
	my @jvm = (service => 'jvm');

	$recipes->ingest(fixture('jdk17-orders.jfr.gz'), 'jvm', instance => 'till', keep_original => 'true');
	$recipes->ingest(fixture('jdk17-profile.jfr.gz'), 'jvm', instance => 'shop');
	$recipes->sql(q{CREATE TABLE orders (id, customer) AS VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Ann')});

	$recipes->gives('pauses', "till|{SerialOld,System.gc()}|142\nshop|{G1Full,System.gc()}|13",
		$recipe, 'SELECT instance, collector_and_cause, round(ms) FROM recipe LIMIT 2', @jvm);
	$recipes->gives('I/O', 'localhost|6', "$recipe 2", 'SELECT peer, calls FROM recipe', @jvm);
	$recipes->gives('exceptions', 'java.lang.NumberFormatException|60',
		"$recipe 3", 'SELECT class, thrown FROM recipe LIMIT 1', @jvm);
	$recipes->gives('orders', "Ann|2\nBo|1", "$recipe 4", 'SELECT customer, orders FROM recipe ORDER BY 1', @jvm);
};

subtest 'a stall' => sub {
	my $stall = '[2025-03-01 10:00:01.5, 2025-03-01 10:00:01.8)';
	my $profile = q{(SELECT profile FROM profilex.profiles WHERE service = 'shop')};
	my $samples = $recipes->sql(
		"SELECT sum(samples) FROM profilex.samples($profile, 'cpu')
		WHERE sampled_at <@ '$stall'::tstzrange");

	cmp_ok($samples, '>', 100, 'the stall has samples');
	$recipes->gives('they are found in a recording that began before it',
		$samples, 'A short stall', 'SELECT sum(samples) FROM recipe',
		service => 'shop', during => $stall);

	my $in_longest_wait = $recipes->sql(
		"SELECT tstzrange(sampled_at + interval '100 ms', sampled_at + interval '400 ms')
		FROM profilex.samples($profile, 'LOCK') ORDER BY weight DESC LIMIT 1");
	$recipes->gives('a wait that began before it counts, as far as it is inside',
		'int[][]|00:00:00.3', 'A short stall 2',
		q{SELECT lock, waited FROM recipe WHERE thread_name LIKE 'emoji%'},
		service => 'shop', during => $in_longest_wait);
	like($recipes->errors($_, service => 'web', during => $stall),
		qr/has no sample times/, 'a pprof cannot answer')
	  for 'A short stall', 'A short stall 2';
};

subtest 'a mobile release' => sub {
	$recipes->ingest($hiperf, 'app', labels => qq{{"version": "$_->[0]", "model": "$_->[1]", "os": "5"}})
	  for [ '5.2', 'same' ], [ '5.2', 'stripped' ], [ '5.1', 'stripped' ], [ '5.1', 'same' ];
	change_profiles(q{profilex.rename_frames(profile, '^.*$', '[app]')},
		q{labels @> '{"version": "5.2", "model": "stripped"}'});

	# 57,142,840 ns of 492,856,995 are in [libc.so.6].
	$recipes->gives('each model is compared by itself, with its unresolved share',
		"same|0|0.1159|0.1159\nstripped|1|0.1159|1.0000", 'A mobile release',
		'SELECT model, max(self_change), round(base_unresolved, 4), round(unresolved, 4) FROM recipe
		GROUP BY 1, 3, 4 ORDER BY 1',
		service => 'app', old_version => '5.1', new_version => '5.2');
	is( $recipes->sql(
			q{SELECT bool_and(started_at = received_at) FROM profilex.profiles WHERE service = 'app'}),
		't', 'an upload with no wall clock is dated by its arrival');
};

subtest 'a branch' => sub {
	my $recipe = 'Is this branch slower';
	my %ci = (service => 'ci', base => 'main');
	my %runs = (main => 5, same => 5, slower => 5, once => 1);
	my $minute = 10;

	for my $commit (sort keys %runs)
	{
		$recipes->ingest($async, 'ci', labels => qq{{"commit": "$commit"}}, started_at => '2025-02-12 10:' . $minute++)
		  for 1 .. $runs{$commit};
	}
	$recipes->ingest($go_heap, 'ci', labels => '{"commit": "heap"}', started_at => "2025-02-12 11:0$_") for 1 .. 5;
	change_profiles(q{profilex.merge(profile, profilex.focus(profile, 'Shop.order'))},
		q{labels ->> 'commit' = 'slower'});

	$recipes->gives('an equal branch passes', '', $recipe, 'TABLE recipe', %ci, target => 'same');

	# 1,347 of 2,097 samples, and then 2,694 of 3,444.  Only 3 of them are its own.
	$recipes->gives('a slower one names my code by its total', 'total|0.6423|0.7822', $recipe,
		q{SELECT basis, round(base_share::numeric, 4), round(share::numeric, 4) FROM recipe
		WHERE code_signature = 'Shop.order'}, %ci, target => 'slower');
	like($recipes->errors($recipe, %ci, target => $_), qr/ERROR: +too few recordings/, "$_ is too little data")
	  for qw(once heap unknown);
};

subtest 'Grafana' => sub {
	my %now = (service => 'panel', from => '2025-02-11T10:00:00Z', to => '2025-02-11T10:05:00Z');
	my %never = (%now, from => '2020-01-01T00:00:00Z', to => '2020-01-01T00:05:00Z');
	my $shape = q{SELECT count(*) FILTER (WHERE level = 0), count(*), bool_and(level <= above + 1)
		FROM (SELECT level, lag(level, 1, -1) OVER () AS above FROM recipe) r};

	$recipes->ingest($async, 'panel', started_at => '2025-02-10 12:00');
	$recipes->ingest($go_cpu, 'panel', started_at => '2025-02-11 10:01');
	change_profiles('profilex.scale(profile, 1e6)', q{started_at = '2025-02-10 12:00'});

	like($recipes->run($_, $shape, %now, from => '2025-02-10T13:00:00Z'),
		qr/^1\|\d{3,4}\|t$/, 'one root, and rows in preorder')
	  for 'Grafana', 'Grafana 2';
	like($recipes->run('Grafana', $shape, %now, from => '2025-02-10T00:00:00Z'),
		qr/^1\|409[56]\|t$/, 'the count is bounded');
	$recipes->gives('an empty range has a root', '0|all|0|0', 'Grafana', 'TABLE recipe', %never);
	$recipes->gives('so has an empty diff', '0|all|0|0|0|0', 'Grafana 2', 'TABLE recipe', %never);
	$recipes->gives('an empty side is filled with zeros', '0|2210000000', 'Grafana 2',
		'SELECT value, "valueRight" FROM recipe WHERE level = 0',
		%now, service => 'web', from => '2025-03-01T00:00:00Z', to => '2025-03-02T00:00:00Z');
	$recipes->gives('a far larger baseline leaves room for what is new', '0|t', 'Grafana 2',
		q{SELECT sum("selfRight") FILTER (WHERE label = '[other]'),
			sum(self) FILTER (WHERE label = '[other]') > 0 FROM recipe}, %now);
};

subtest 'libraries' => sub {
	my $recipe = 'Cost by shared library';

	$recipes->ingest($hiperf, 'native');
	my $self = $recipes->run($recipe, q{SELECT self FROM recipe WHERE library = 'libc.so.6'},
		service => 'native');
	$recipes->gives('the functions of a library add up to it, and the unresolved part is one of them',
		"$self|57142840", "$recipe 2",
		q{SELECT sum(self), sum(self) FILTER (WHERE code_signature = '[libc.so.6]') FROM recipe},
		service => 'native', library => 'libc.so.6');
};

subtest 'a long history' => sub {
	my $recipe = 'Today and last March';
	my %march = (service => 'old', during => '[2024-03-01,2024-04-01)', version => 1);
	my $total = 'SELECT sum(self) FROM recipe';

	$recipes->ingest($async, 'old', started_at => "2024-03-$_", labels => '{"version": "1"}')
	  for '01 00:00', '15 10:10', '31 23:59';
	$recipes->ingest($async, 'old', started_at => '2024-03-15 10:40', labels => '{"version": "2"}');
	$recipes->ingest($async, 'old', started_at => $recipes->sql('SELECT now()'));
	my $from_recordings = $recipes->run("$recipe 3", 'TABLE recipe', %march);

	$recipes->sql(q{SELECT profilex.set_retention('old', '7 days', NULL); CALL profilex.maintain()});
	is($recipes->sql(q{SELECT count(*) FROM profilex.list_profiles('old')}), 1, 'March has expired');
	$recipes->gives('rollups give the same functions', $from_recordings, "$recipe 3", 'TABLE recipe', %march);
	$recipes->gives('of that version alone', 3 * 2097, "$recipe 3", $total, %march);
	like($recipes->errors("$recipe 3", %march, during => '[2024-03-15 10:05,2024-04-01)'),
		qr/have expired/, 'a range off the edge of an hour is an error');

	like($recipes->errors('Waiting', %march), qr/have expired/, 'single samples give no part');

	$recipes->run($recipe, 'TABLE recipe', %march);
	$recipes->sql(q{SELECT profilex.set_retention('old', '7 days', '30 days'); CALL profilex.maintain()});
	like($recipes->errors("$recipe 3", %march), qr/has expired/, 'so is the month, once its rollups are gone');
	is($recipes->sql(q{SELECT profilex.weight(profilex.baseline('old', 'last March'), event => 'cpu')}),
		4 * 2097, 'the baseline stays');
	$recipes->gives('and compares with today', '0|t', "$recipe 2",
		'SELECT max(abs(self_change)), count(*) > 10 FROM recipe', %march);
};

subtest 'sharing and restoring' => sub {
	my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
	my $data = bytea_of($async);

	$recipes->sql(qq{
		CREATE ROLE team;
		SELECT profilex.ingest($data, s, started_at => t, keep_original => true), profilex.set_retention(s, '7 days', NULL)
		FROM unnest('{ours,theirs}'::text[]) s, unnest(ARRAY['2024-03-01', now()]) t;
		SELECT profilex.pin_baseline(s, 'all', NULL), profilex.create_task(s, '{a}', 60, '{CPU}')
		FROM unnest('{ours,theirs}'::text[]) s;
		CALL profilex.maintain()});
	$recipes->sql(q{SELECT profilex.grant_access('team', 'reader', '{ours}'); CREATE DATABASE restored});
	$recipes->node->command_ok([ qw(pg_dump -Fd -j4 -f), $dump, 'postgres' ], 'a dump');
	$recipes->node->command_ok([ qw(pg_restore -j4 -d restored), $dump ], 'is restored');

	my @relations = qw(profiles rollups baselines retentions expired_ranges tasks task_progress);
	my $services = join ' UNION ALL ', map { "SELECT string_agg(DISTINCT service, ',') FROM profilex.$_" } @relations;
	my $everything = q{
		SELECT service, profilex.digest(profilex.service_profile(service, '[2024-03-01,)'))
		FROM profilex.list_services() WHERE service <> 'old'};

	for my $database (qw(postgres restored))
	{
		my $node = $recipes->node;

		is($node->safe_psql($database, "SET ROLE team; $services"),
			join("\n", ('ours') x @relations), "$database: the team sees its own rows");
		is( $node->safe_psql(
				$database, q{
				SET ROLE team;
				SELECT profilex.weight(profilex.service_profile(NULL), event => 'cpu'), count(original) FROM profilex.profiles}),
			2 * 2097 . '|1',
			"$database: a rollup, a recording and its original");
		like(($node->psql($database, q{SELECT profilex.service_profile('ours', instance => '')}))[2],
			qr/have expired/, "$database: what has expired is known");
	}
	is($recipes->node->safe_psql('restored', "$everything; CALL profilex.maintain(); $everything"),
		$recipes->sql("$everything; $everything"), 'the restored store has equal answers, also after maintain()');
};

subtest 'a heap dump' => sub {
	my $recipe = 'What keeps an object alive';
	my %leak = (service => 'phone', class => 'com.example.SyncService');

	$recipes->ingest(fixture('android-leak.hprof'), 'phone');
	$recipes->gives('the weakly held instance is counted, and retains nothing', '1740823200|3|272',
		$recipe, 'SELECT extract(epoch FROM started_at)::int, instances, retained_bytes FROM recipe', %leak);
	$recipes->gives('the two others have chains', '2', "$recipe 2",
		q{SELECT sum(instances) FROM recipe WHERE 'com.example.SyncService$Binder.this$0' = ANY (chain)}, %leak);
};

is_deeply([ $recipes->queries_not_run ], [], 'every query of the page was run');

done_testing();
