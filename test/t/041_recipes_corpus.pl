# The cases of docs/reference/recipes.md that need recordings of the corpus.  The figures
# come from its expected rows.
use strict;
use warnings FATAL => 'all';

use ProfilexTest qw(corpus_file profile_of);
use Recipes;
use Test::More;

my $recipes = Recipes->new;

sub ingest
{
	my ($file, @rest) = @_;

	return $recipes->ingest(corpus_file($file), @rest);
}

subtest 'a release' => sub {
	$recipes->sql(
		q{CREATE TABLE deploys (service, deployed_at) AS VALUES ('shop', timestamptz '2025-02-01 14:00')});
	ingest('jfr/ap30-jdk17-itimer-alloc-lock.jfr', 'shop', started_at => '2025-02-01 13:30');
	ingest('jfr/jdk17-profile.jfr.gz', 'shop', started_at => '2025-02-01 14:30');
	$recipes->gives('a lambda is one function in both JVMs, and its 184 samples are not new',
		'Shop$$Lambda.run|t', 'What a release made dearer',
		q{SELECT code_signature, abs(total_change - (184e7 / 6072406948 - 183.0 / 278)) < 1e-9 FROM recipe
		WHERE code_signature LIKE 'Shop$$Lambda%.run'},
		service => 'shop');
};

subtest 'a library' => sub {
	my $recipe = 'What a library costs';

	ingest('pprof/ebpf-node-partly-symbolised.pb.gz', 'node', started_at => '2025-02-02');
	ingest('hiperf/armv7-systemwide.pb', 'device', started_at => '2025-02-03');

	# 190 samples at 19 Hz, in 9.994752 s.
	$recipes->gives('an event that is only called "samples" is CPU time',
		'node|1.00', $recipe, 'SELECT service, round(cores, 2) FROM recipe',
		package => 'node', during => '[2025-02-02, 2025-02-03)');
	like(
		$recipes->errors($recipe, package => '%', during => '[2025-02-03, 2025-02-04)'),
		qr/cannot be measured in nanoseconds.*hw-cpu-cycles/s, 'cycles are not time');
};

subtest 'a span' => sub {
	ingest('jfr/new_spancontext.jfr.gz', 'spans');
	$recipes->gives('the span ids are listed', "239|235\n4242|235",
		'One span or route', 'SELECT * FROM recipe WHERE value IS NOT NULL',
		service => 'spans', key => 'spanId');
	is( join(' ',
			sort map {
				$recipes->run('One span or route 2',
					'SELECT code_signature, self FROM recipe WHERE self > 0',
					selector => qq{{service_name="spans", spanId="$_"}})
			} 239, 4242),
		'TracingContextKt.fib|235 TracingContextKt.inf|235',
		'each span has only its own samples');
	$recipes->gives('a recursive function counts each sample once', "callers|235\ncallees|235",
		'Callers and callees', q{SELECT side, total FROM recipe WHERE frame !~ '^ '},
		service => 'spans', event => 'cpu', function => 'TracingContextKt.fib');
};

ingest("jfr/$_.jfr.gz", 'mixed') for qw(jdk17-profile jdk25-killed);
$recipes->gives('TLAB and sampled recordings both keep their bytes', 466974624 + 2183412352,
	'Allocation and leaks', q{SELECT bytes FROM recipe WHERE code_signature = 'byte[]'},
	service => 'mixed');

subtest 'waiting' => sub {
	ingest('jfr/wall.jfr.gz', 'wall');
	ingest('jfr/jdk21.jfr', 'parked');
	ingest("pprof/go-$_.pb.gz", 'go', labels => '{"__delta__": "false"}') for qw(block mutex);

	$recipes->gives('batched wall samples have their full weight', 'wall|26246',
		'Waiting', 'SELECT kind, sum(samples) FROM recipe GROUP BY 1', service => 'wall');
	$recipes->gives('189 s of LOCK are idle threads and JFR itself, and so no contention', '0',
		'Waiting 2', 'SELECT count(*) FROM recipe',
		service => 'parked');
	$recipes->gives('the mutex profile is kept apart from the block profile',
		"lock|32524815848\nwait|34329363867",
		'Waiting 3', 'SELECT kind, sum(nanoseconds) FROM recipe GROUP BY 1 ORDER BY 1', service => 'go');

	my $switches = 'SELECT profilex.weight(' . profile_of(corpus_file('simpleperf/cpu-clock-offcpu.trace'))
	  . q{, event => 'sched:sched_switch'};
	is($recipes->sql("$switches)"), 307, 'switches are counted');
	like(
		($recipes->node->psql('postgres', "$switches, measure => 'nanoseconds')"))[2],
		qr/cannot be measured in nanoseconds/, 'but are not a time');
};

$recipes->gives('a wait of a minute fills a stall in the middle of it',
	'00:00:00.3', 'A short stall 2', q{SELECT waited FROM recipe WHERE thread_name = 'Common-Cleaner'},
	service => 'parked', during => '[2023-11-20 16:23:00, 2023-11-20 16:23:00.3)');

subtest 'a mobile release' => sub {
	ingest('hiperf/armv7-systemwide.pb', 'app', labels => '{"version": "5.1", "model": "m", "os": "5"}');
	ingest('hiperf/arm64-dwarf.pb', 'app', labels => '{"version": "5.2", "model": "m", "os": "5"}');

	# 166,354,099 cycles of 626,545,250, and 1,738,374 of 9,905,934.
	$recipes->gives('the unresolved shares are shown', '0.2655|0.1755', 'A mobile release',
		'SELECT DISTINCT round(base_unresolved, 4), round(unresolved, 4) FROM recipe',
		service => 'app', old_version => '5.1', new_version => '5.2');
};

subtest 'libraries' => sub {
	my $recipe = 'Cost by shared library';
	my $dwarf = profile_of(corpus_file('hiperf/arm64-dwarf.pb'));

	$recipes->gives('the libraries are ranked',
		"[kernel.kallsyms]|247318201|626545250\nld-musl-arm.so.1|201945159|626545250",
		$recipe, 'SELECT library, self, sum(self) OVER () FROM recipe LIMIT 2', service => 'device');
	$recipes->gives('the functions of one add up to it, and the unresolved part is one of them',
		'201945159|94343447', "$recipe 2",
		q{SELECT sum(self), sum(self) FILTER (WHERE code_signature = '[ld-musl-arm.so.1]') FROM recipe},
		service => 'device', library => 'ld-musl-arm.so.1');
	is( $recipes->sql("SELECT profilex.weight($dwarf, '[hdcd]'), profilex.weight($dwarf, '~[hdcd]')"),
		'3401002|9905934', 'brackets are a class of characters only in a regular expression');
};

subtest 'a leaked service' => sub {
	my $recipe = 'What keeps an object alive';
	my $class = 'com.example.leakcanary.LeakyService';
	my %leak = (service => 'phone', class => $class);

	ingest('hprof/android-service-leak.hprof.gz', 'phone');
	$recipes->gives('there are three instances', '3', $recipe, 'SELECT instances FROM recipe', %leak);
	$recipes->gives('a loose name counts the three binders too', '6', $recipe,
		'SELECT instances FROM recipe', %leak, class => '%LeakyService%');
	$recipes->gives('all three have a chain', '3', "$recipe 2", 'SELECT sum(instances) FROM recipe', %leak);
	$recipes->gives('a static list holds a binder, which holds a service', '1', "$recipe 2",
		"SELECT instances FROM recipe WHERE array_to_string(chain, ' ') ~ "
		  . q{'LeakyService[.]\w+ java.util.ArrayList.array \S+MyBinder.service'}, %leak);
};

my $go = profile_of(corpus_file('pprof/go-cpu-labels.pb.gz'));
my $kafka = profile_of(corpus_file('jfr/cortex-dev-01__kafka-0__cpu__0.jfr.gz'));
is($recipes->sql("SELECT profilex.weight(profilex.merge($go, $kafka), NULL, 'cpu', 'samples')"),
	221 + 478, 'the kind cpu counts a pprof and a JFR once each');

done_testing();
