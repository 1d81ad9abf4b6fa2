# The functions of selectors give what plain SQL does over whole recordings.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node);
use Shards qw(coordinate error_of);
use Test::More;

my $seed = 0;
my $node = start_node('main');
my $database = 'postgres';

sub sql
{
	my ($statements) = @_;

	return $node->safe_psql($database, $statements);
}

# The options are the role that asks, and whether recordings have expired.
sub answers_are_right
{
	my ($name, %options) = @_;
	my $role = $options{role} // 'NONE';
	my $has_expired = $options{has_expired} ? 'true' : 'false';
	my ($answered, $refused) = split /\|/, sql("SET ROLE $role; SELECT * FROM ask(" . ++$seed / 100 . ", $has_expired)");

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return ok($options{has_expired} ? $answered >= 3 && $refused >= 5 : $answered >= 10 && $refused == 0,
		"$name: $answered answers, $refused refusals");
}

sub live_through_upkeep
{
	my (@roles) = @_;

	sql(slurp_file('test/select_properties.psql') . 'CALL send(1, 180)');
	answers_are_right('before maintain()');
	sql('CALL profilex.maintain(); CALL send(181, 240)');
	answers_are_right('with late uploads pending');
	is(sql(q{SELECT delete_version('shop', '1', '[2020-03-06 10:20Z,2020-03-07 12:00Z)')}), 't', 'some are deleted');
	answers_are_right('after a deletion');
	sql('CALL profilex.maintain()');
	answers_are_right('all rolled up');
	answers_are_right("as $_", role => $_) for @roles;

	sql(q{SELECT profilex.set_retention(NULL, now() - '2020-03-07 02:00Z', NULL); CALL profilex.maintain()});
	is(sql(q{SELECT delete_version('cart', '2', '(,2020-03-08 00:00Z)')}), 't', 'expired ones are deleted too');
	answers_are_right('after expiry', has_expired => 1);
	answers_are_right("as $_ after expiry", role => $_, has_expired => 1) for @roles;
	return;
}

subtest 'one store' => sub {
	# Its namesake would open the rollups to picky, were it not for the key that they drop.
	sql(<<~'SQL');
		SELECT profilex.create_store();
		CREATE ROLE team; CREATE ROLE picky;
		SELECT profilex.grant_access('team', 'reader', '{shop,search}'), profilex.grant_access('picky', 'operator');
		CREATE POLICY mine ON profilex.profiles AS RESTRICTIVE TO picky USING (NOT labels @> '{"pod": "b"}');
		CREATE POLICY mine ON profilex.rollups AS RESTRICTIVE TO picky USING (NOT labels @> '{"pod": "b"}');
		SQL
	live_through_upkeep('team', 'picky');

	my $sees = q{
		SELECT EXISTS (SELECT FROM profilex.rollups WHERE dropped_keys <> '{}'),
			EXISTS (TABLE profilex.sources), EXISTS (TABLE profilex.source_labels)};
	is(sql("SET ROLE team; $sees"), 't|t|t', 'a grant opens rollups and the catalogue');
	is(sql("SET ROLE picky; $sees"), 'f|f|f', 'what might hold the pod is hidden from picky');
	like(error_of($node, 'SET ROLE picky; CALL profilex.maintain()'), qr/42501.*rollups have dropped/s, 'nor can it maintain');
	like(error_of($node, q{SET ROLE team; SELECT profilex.delete_recordings('{service_name="shop"}')}),
		qr/42501/, 'a reader cannot delete');
};

subtest 'a costly expression' => sub {
	my $costly = q{SELECT profilex.selector_matches('{k=~"(.{1,200}){1,200}b(.{1,200}){1,99}"}', 'shop',
		labels => jsonb_build_object('k', repeat('ab', 50000)))};

	like(error_of($node, "SET statement_timeout = '100ms'; $costly"), qr/57014/, 'can be cancelled');
};

subtest 'a coordinator' => sub {
	sql(q{SELECT name FROM pg_available_extensions WHERE name = 'plproxy'})
	  or return pass('this PostgreSQL has no PL/Proxy');

	for my $name (qw(coordinator shard0 shard1))
	{
		sql("CREATE DATABASE $name");
		$node->safe_psql($name, 'CREATE EXTENSION profilex');
	}
	$database = 'coordinator';
	sql(coordinate(map { $node->connstr($_) } qw(shard0 shard1)));
	is(sql(q{SELECT count(DISTINCT profilex.shard_of(s)) FROM unnest('{shop,cart,search}'::text[]) s}), 2, 'has two shards in use');
	live_through_upkeep();
};

done_testing();
