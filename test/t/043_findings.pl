# The store compares releases by itself: which sides it takes, when it looks again, and who sees
# the result.  Also find_function and outliers.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('findings');
$node->init;
$node->append_conf('postgresql.conf', "timezone = 'UTC'\njit = off\nfsync = off\nsearch_path = 'public, profilex'");
$node->start;

# Any warning fails the test, since maintain() turns the errors of its steps into warnings.
sub sql
{
	my ($query) = @_;
	my ($status, $out, $err) = $node->psql('postgres', $query);

	die "$query\n$err" if $status || $err ne '';
	return $out;
}

sub errors { return ($node->psql('postgres', shift))[2]; }

sub verdicts
{
	my ($service) = @_;

	return sql(
		qq{CALL maintain();
		SELECT string_agg(concat_ws(' ', base || '>' || target, outcome, code_signature), ', '
			ORDER BY lower(during))
		FROM comparisons LEFT JOIN findings USING (service, tenant, label, base, target, event, during)
		WHERE service = '$service'});
}

sql(<<'SQL');
CREATE EXTENSION profilex;
SELECT create_store();

-- The same for the same words, with a deviation of 1.
CREATE FUNCTION noise(words text) RETURNS float8 LANGUAGE sql IMMUTABLE
	RETURN (hashtext(words)::float8 + hashtext(words || '.') + hashtext(words || ':')) / 2 ^ 31;

-- Half a core at 100 Hz, on a daily curve.  Pods differ, and drift.  f1 has 2% times "factor".
CREATE PROCEDURE run(service text, version text, first_hour float8, last_hour float8,
	factor float8 = 1, pods int = 4, labels jsonb = '{}', origin timestamptz = '2024-03-01')
LANGUAGE sql AS $$
	SELECT count(ingest(convert_to(string_agg, 'UTF8'), service, pod,
		jsonb_strip_nulls(jsonb_build_object('version', version)) || labels, at))
	FROM generate_series((first_hour * 6)::int, (last_hour * 6)::int - 1) step,
		generate_series(1, pods) number, concat(service, version, '-', number) pod,
		LATERAL (SELECT origin + step * interval '10 min' + number * interval '1 s') t (at),
		LATERAL (SELECT string_agg(format('main;serve;f%s %s', f, round(mean + sqrt(mean)
				* noise(concat(pod, f, 's', step)))), E'\n')
			FROM generate_series(1, 12) f, LATERAL (SELECT 30000
				* CASE WHEN f = 1 THEN 0.02 * factor ELSE 0.098 END
				* CASE WHEN f = 2 THEN 1 ELSE 1 + 0.6 * sin(step * pi() / 72) END
				* exp(0.04 * (noise(concat(pod, f)) + noise(concat(pod, f, 'h', step / 4))))) m (mean)
		) stacks
$$;
SQL

subtest 'a seeded fleet' => sub {
	for my $n (1 .. 2)
	{
		sql("CALL run('fleet$n', '1', 9 * $n, 9 * $n + 2, pods => 10);
			CALL run('fleet$n', '2', 9 * $n + 2, 9 * $n + 4, pods => 10);
			CALL run('fleet$n', '3', 9 * $n + 4, 9 * $n + 6, 1.5, 10)");
		is(verdicts("fleet$n"), '1>2 pass, 2>3 regression f1', "from hour " . 9 * $n);
	}
	is(sql(q{SELECT DISTINCT event, round(cost / base_cost * 2), share > base_share FROM findings}),
		'cpu|3|t', 'the costs are at one load');
};

subtest 'the right side' => sub {
	sql(q{CALL run('back', '1', 0, 2); CALL run('back', '2', 2, 4, 2);
		CALL run('back', '1', 4, 6); CALL run('back', '3', 6, 8, 2)});
	is(verdicts('back'), '1>2 regression f1, 2>1 pass, 1>3 regression f1', 'a rollback');

	sql(q{CALL run('again', '1', 0, 2); CALL run('again', '2', 2, 4); CALL run('again', '1', 4, 6);
		CALL run('again', '2', 6, 8, 2); CALL run('again', '1', 8, 10)});
	is(verdicts('again'), '1>2 pass, 2>1 pass, 1>2 regression f1, 2>1 pass', 'each return is a release');
	is(sql(q{SELECT lower(target_during)::time FROM select_findings('{service_name="again"}')}),
		'06:00:01', 'and has its own findings');

	sql(q{CALL run('gap', '1', 0, 2); CALL run('gap', '2', 2, 4, 2); CALL run('gap', '2', 6, 8, 2)});
	is(verdicts('gap'), '1>2 regression f1', 'a pause is no return');
	sql(q{CALL run('gap', '1', 4, 6)});
	is(verdicts('gap'), '1>2 regression f1, 2>1 pass, 1>2 regression f1', 'until a late upload fills it');
	is(sql(q{SELECT max(upper(during) - lower(during)) < '2 hours' FROM comparisons WHERE service = 'gap'}),
		't', 'which ends the first');

	sql(q{CALL run('retry', '1', 0, 8, pods => 6); CALL run('retry', '2', 1, 3, 4, 1);
		CALL run('retry', '2', 6, 8, 1, 1)});
	is(verdicts('retry'), '1>2 regression f1, 1>2 pass', 'a canary that is tried twice');

	# f1 gets dearer in both as the canary starts.
	sql(q{CALL run('canary', '1', 0, 2, pods => 6); CALL run('canary', '1', 2, 4, 2, 6);
		CALL run('canary', '2', 2, 4, 2, 1); CALL run('canary', '3', 4, 6, 20)});
	is(verdicts('canary'), '1>2 pass, 1>3 regression f1', 'a canary');

	sql(q{CALL run('rolling', '1', 0, 9); CALL run('rolling', '2', 8, 11, 2);
		CALL run('rolling', '3', 11, 13, 2)});
	is(verdicts('rolling'), '1>2 regression f1, 2>3 pass', 'a rolling release');

	sql(q{CALL run('short', '1', 0, 4, pods => 10); CALL run('short', '2', 4, 8, pods => 10);
		CALL run('long', '1', 0, 18, pods => 1); CALL run('long', '2', 18, 36, pods => 1); CALL maintain()});
	is( sql(q{SELECT service, date_trunc('hour', lower(base_during))::time, date_trunc('hour', upper(during))::time
			FROM comparisons WHERE service IN ('short', 'long') ORDER BY 1}),
		"long|00:00:00|11:00:00\nshort|01:00:00|06:00:00", 'without a day of the base, only the hours around');

	sql(q{CALL run('late', '3', 52, 54, 2); CALL maintain(); CALL run('late', '1', 0, 2)});
	is(verdicts('late'), '1>3 regression f1', 'past days');
	sql(q{CALL run('late', '2', 26, 28, 2)});
	is(verdicts('late'), '1>2 regression f1, 2>3 pass', 'and one that falls between');

	sql(q{CALL run('otel', NULL, 0, 2, labels => '{"service.version": "a", "tenant": "x"}');
		CALL run('otel', NULL, 1, 3, 9, labels => '{"service.version": "c", "tenant": "y"}');
		CALL run('otel', NULL, 2, 4, 2, labels => '{"service.version": "b", "tenant": "x"}')});
	is(verdicts('otel'), 'a>b regression f1', 'tenants are apart');
	is( sql(q{SELECT count(f) FROM unnest(ARRAY['{tenant="x"}', '{tenant="y"}',
				'{tenant="x", zone!="eu"}', '{tenant="x", "service.version"="b"}']) s
			LEFT JOIN select_findings(s) f ON true GROUP BY s ORDER BY count(f) DESC}),
		"1\n0\n0\n0", 'a selector must cover both sides');
};

subtest 'two events' => sub {
	sql(q{CALL run('one', '1', 0, 2); CALL run('one', '2', 2, 4, 2);
		SELECT ingest(convert_to(to_collapsed(profile), 'UTF8'), 'two', instance, labels, started_at, event => event)
		FROM profiles, unnest('{cpu,alloc}'::text[]) event WHERE service = 'one';
		CALL maintain()});
	is( sql(q{SELECT two.event, round((two.q_value / one.q_value)::numeric, 1) FROM findings one, findings two
			WHERE one.service = 'one' AND two.service = 'two' ORDER BY 1}),
		"alloc|2.0\ncpu|1.0", 'cpu is judged as it is alone');
};

subtest 'looking again' => sub {
	my $ahead = q{origin => date_trunc('hour', now()) + '2 hours'};

	sql("CALL run('now', '1', 0, 2, $ahead); CALL run('now', '2', 2, 2.2, 2, 1, $ahead)");
	is(verdicts('now'), '1>2 too little data', 'one recording');
	sql("CALL run('now', '2', 2.2, 4, 2, $ahead)");
	is(verdicts('now'), '1>2 regression f1', 'more, before any hour has ended');
	my $times = 'SELECT array_agg(compared_at ORDER BY compared_at) FROM comparisons';
	is(sql($times), sql("CALL run('now', '2', 4, 4.2, 2, $ahead); CALL maintain(); $times"),
		'a little more is no new look');
};

subtest 'find_function' => sub {
	my $find = q{SELECT service, code_signature, first_seen, last_seen, self, total, unit
		FROM find_function('%log4j%')};
	my $rows = 'a|log4j.Lookup|2024-03-02 07:00:00+00|2024-03-04 15:00:00+00|4|10|samples';

	sql(q{SELECT ingest(CASE WHEN h IN (31, 87) THEN 'm;log4j.Lookup 2' || E'\n' || 'm;log4j.Lookup;x 3'
			ELSE 'm;x 1' END::bytea, 'a', started_at => '2024-03-01 00:20Z'::timestamptz + h * interval '1 h')
		FROM generate_series(1, 120, 2) h});
	is(sql($find), $rows, 'from recordings');
	is(sql("CALL maintain(); $find"), $rows, 'from rollups');
	is(sql(q{SELECT * FROM _profilex.services_with_name(NULL, '(,)', '%log4j%')}),
		'a', 'no other service is opened');
	is(sql(q{SELECT * FROM _profilex.services_with_name(NULL, '(,)', 'log4j.Lookup')}),
		'a', 'nor for a whole name');
	is(sql(q{SELECT first_seen, total FROM find_function('~^log4j', '[2024-03-03 10:10,)', 'cpu')}),
		'2024-03-04 15:00:00+00|5', 'in a range');
	is(sql(q{SELECT count(*) FROM find_function('%log4j%', event => 'alloc')}), 0, 'by event');
	is(sql(q{SELECT service FROM find_function('f1', selector => '{tenant="y"}')}), 'otel', 'by selector');

	is( sql(q{SELECT FROM ingest('m;both 1', 'mixed', event => 'cpu', unit => 'bytes'),
				ingest('m;both 2', 'mixed', event => 'cpu', period_ns => 1000) other;
			SELECT total > 0, unit FROM find_function('both')}),
		't|samples', 'weights that cannot be added are counted as samples');

	is( sql(q{SELECT FROM ingest('m;timed 2', 'slow', event => 'cpu', period_ns => 10000),
				ingest('m;timed 5', 'fast', event => 'cpu', period_ns => 1000) other;
			SELECT service, total, unit FROM find_function('timed')}),
		"slow|20000|nanoseconds\nfast|5000|nanoseconds", 'services at unlike rates are ranked by time');
	is( sql(q{SELECT FROM ingest('m;log4j.Lookup 1', 'own', event => 'queries');
			SELECT service FROM find_function('log4j.Lookup', event => 'queries');
			SELECT FROM delete_recordings('{service_name="own"}')}),
		'own', 'a service that lacks a named event is passed over');

	sql(q{SELECT ingest(stacks::bytea, 'ends', started_at => '2024-03-01'::timestamptz + h * interval '1 h')
		FROM (VALUES (3, 'm;[a];x 1'), (5, 'm;[a];[b];[a] 2'), (30, 'm;[b] 4'), (50, 'm;y 8'), (77, '[b];m 16'))
			s (h, stacks);
		CALL maintain(); SELECT ingest('[a] 32', 'ends', started_at => '2024-03-03 09:30')});
	is( sql(q{SELECT code_signature, to_char(first_seen, 'DD HH24'), to_char(last_seen, 'DD HH24'), self, total
			FROM find_function('[%')}),
		"[a]|01 03|03 09|34|35\n[b]|01 05|04 05|4|22", 'several, which call each other and end on other days');

	my $late = q{SELECT service FROM find_function('rare')};
	is(sql("SELECT FROM ingest('m;rare 1', 'back', started_at => '2024-03-01 01:00'); $late"),
		'back', 'a late upload');
	is(sql("CALL maintain(); $late"), 'back', 'and once it is indexed');
	sql(q{SELECT delete_recordings('{service_name="back", version=""}'); CALL maintain()});
	is(sql(q{SELECT count(*) FROM function_names, top_functions(names) WHERE code_signature = 'rare'}),
		0, 'a deleted name leaves the index');
	is(sql("TRUNCATE function_names; $find"), $rows, 'a lost index loses nothing');

	# Of 256 bits, a name has those that the last bytes of its hash's quarters give.
	is( sql(q{SELECT _profilex.may_have_name(f, 'main'), _profilex.may_have_name(f, 'other')
			FROM _profilex.hash_bytes('main') h, set_bit(set_bit(set_bit(set_bit(decode(repeat('00', 32), 'hex'),
				get_byte(h, 3), 1), get_byte(h, 7), 1), get_byte(h, 11), 1), get_byte(h, 15), 1) f}),
		't|f', 'a stored filter means the same on every machine');
};

subtest 'outliers' => sub {
	sql(q{CALL run('pods', 'a', 0, 1); CALL run('pods', 'hot', 0, 1, 900, 1);
		SELECT ingest('main;other 9', 'pods', 'idle', started_at => '2024-03-01');
		SELECT ingest('main;serve;f3 90', 'pods', 'idle', started_at => '2024-03-01')});
	is( sql(q{SELECT value, distance > 0.5, code_signature FROM outliers('{service_name="pods"}', NULL)
			WHERE distance > 0.1 OR distance IS NULL}),
		"podshot-1|t|f1\nidle||", 'a pod that outweighs the rest leads, and an idle one is not judged');
	is( sql(q{CALL maintain(); SELECT value, code_signature
			FROM outliers('{service_name="rolling"}', NULL, 'cpu', by => 'version') LIMIT 1}),
		'1|f1', 'by a label');
	is(sql(q{SELECT count(*) FROM outliers('{service_name="none"}', NULL)}), 0, 'of nothing');
};

subtest 'access' => sub {
	my $seen = q{SELECT (SELECT string_agg(DISTINCT service, ',') FROM findings),
		(SELECT string_agg(DISTINCT service, ',') FROM select_comparisons('')),
		(SELECT string_agg(service, ',') FROM function_names),
		(SELECT string_agg(service || ' ' || last_seen::time, ',') FROM find_function('f1'))};

	sql(q{CREATE ROLE op; SELECT grant_access('op', 'operator', '{back}'); DELETE FROM comparisons;
		DELETE FROM function_names; SET ROLE op; CALL maintain(); RESET ROLE; CALL maintain()});
	is(sql("SET ROLE op; $seen"), 'back|back|back|back 07:00:00', 'a grant');
	sql(q{CREATE POLICY old ON profiles AS RESTRICTIVE TO op USING (labels ->> 'version' = '1')});
	is(sql("SET ROLE op; $seen"), '|||back 05:00:00', 'an own policy');
	sql('DROP POLICY old ON profiles');
};

subtest 'deleting and expiry' => sub {
	is( sql(q{SELECT FROM delete_recordings('{service_name="late", version="2"}');
			SELECT FROM delete_recordings('{service_name="now", version="2"}');
			SELECT count(*) FROM comparisons WHERE service IN ('late', 'now')}),
		0, 'deleted recordings leave at once');
	is(verdicts('late'), '1>3 regression f1', 'and the rest are compared');

	sql(q{CALL run('quick', '1', 0, 1); CALL run('quick', '2', 1, 1.5, 3); CALL run('quick', '3', 1.5, 3, 3)});
	is(verdicts('quick'), '1>2 regression f1, 2>3 pass', 'two releases in an hour');
	sql(q{SELECT set_retention('quick', '1 day', NULL); CALL run('quick', '3', 3, 3.2, 3)});
	is(verdicts('quick'), '1>2 regression f1, 2>3 pass', 'outlive their recordings');

	my $returns = q{SELECT during, outcome, compared_at FROM comparisons WHERE service = 'twice' ORDER BY 1};
	my $before = sql(qq{CALL run('twice', '1', 0, 2.5); CALL run('twice', '2', 2.5, 4.5, 2);
		CALL run('twice', '1', 4.5, 7.5); CALL run('twice', '2', 7.5, 12); CALL maintain(); $returns});
	is( sql(qq{SELECT FROM set_retention('twice', '1 day', NULL); CALL maintain();
			DELETE FROM function_names WHERE service = 'twice'; CALL maintain(); $returns}),
		$before, 'as do returns, each once');

	# By the hour, these two runs of 2 are one.
	sql(q{CALL run('flaps', '1', 0, 2); CALL run('flaps', '2', 2, 2.5, 3); CALL run('flaps', '1', 2.5, 3.5);
		CALL run('flaps', '2', 3.5, 4, 3); CALL run('flaps', '1', 4, 6)});
	my $found = '1>2 regression f1, 1>2 regression f1';
	is(verdicts('flaps'), $found, 'brief returns');
	sql(q{SELECT set_retention('flaps', '1 day', NULL); CALL maintain(); CALL run('flaps', '1', 6, 7)});
	is(verdicts('flaps'), $found, 'keep their findings when only their hours are left');

	sql(q{SELECT set_retention('brief', '1 day', NULL);
		CALL run('brief', '1', 0, 8); CALL run('brief', '2', 8, 16, 2)});
	is(verdicts('brief'), '1>2 regression f1', 'rollups alone will do');
	like(errors(q{SELECT outliers('{service_name="brief"}', NULL)}), qr/have expired/, 'not for pods');
	is( sql(q{SELECT set_retention('brief', '1 day', '2 days') IS NULL; CALL maintain();
			SELECT count(*) FROM (SELECT service FROM findings UNION SELECT service FROM comparisons
				UNION SELECT service FROM function_names) s WHERE service = 'brief'}),
		"f\n0", 'all goes with the rollups');
};

done_testing();
