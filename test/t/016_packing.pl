# Packing loses nothing and shows nothing: beside other sessions, in copies, and under deletion.
use strict;
use warnings FATAL => 'all';

use Packing qw(fill digests thin_count);
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node);
use Test::More;

my $node = start_node('packing', "search_path = 'public, profilex'", 'autovacuum = off');

sub sql
{
	my ($text) = @_;

	return $node->safe_psql('postgres', $text);
}

sub messages
{
	my ($text) = @_;

	return ($node->psql('postgres', $text))[2];
}

sub session
{
	return $node->background_psql('postgres');
}

# Until the server has seen the earlier sessions end, it keeps dictionaries for them.
sub maintain_alone
{
	$node->poll_query_until('postgres',
		q{SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'client backend'});
	return messages('CALL maintain(); VACUUM _profilex.dictionary_parts');
}

my $dictionaries = 'SELECT count(DISTINCT dictionary_id) FROM _profilex.dictionary_parts';

sql( q{
	CREATE ROLE team; CREATE ROLE keeper;
	SELECT create_store(), grant_access('team', 'reader', '{shop}'), grant_access('keeper', 'operator', '{shop}');
	CREATE TABLE audit (id bigint);
	CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN INSERT INTO public.audit VALUES (NEW.profile_id); RETURN NULL; END';
	CREATE TRIGGER own_trigger AFTER UPDATE OF profile ON profiles FOR EACH ROW EXECUTE FUNCTION audit();
	CREATE INDEX own_index ON profiles (digest(profile))});
fill($node, 'postgres', $_) for qw(shop secret);

my $questions = q{
	SELECT profile_id, digest(profile), digest(profile::text::profile), digest(profile::bytea::profile),
		digest(compact(profile)), digest(move_to(profile, '2020-01-01')), weight(profile, '%a%'), info(profile)
	FROM profiles ORDER BY 1;
	SELECT digest(merge(profile)), digest(increase(profile)) FROM profiles;
	SELECT digest(p) FROM unnest((SELECT array_agg(profile ORDER BY profile_id) FROM profiles)::profile[]) p;
	SELECT profile_id, digest(profile) FROM list_profiles('shop');
	SELECT digest(select_profile(s, NULL, e))
	FROM unnest(ARRAY['{instance=~".+"}', '{thread_name=~".*1"}']) s, unnest('{cpu,NULL}'::text[]) e;
	SELECT t.* FROM unnest('{%a%,~^java,none}'::text[]) p, unnest('{function,line,module}'::text[]) g,
		select_series('{}', NULL, '1 minute', 'cpu', 'samples', p, '{instance}', g) t;
	SELECT * FROM select_series('{service_name="shop"}', NULL, '1 minute', 'cpu', 'samples', '%a%', '{thread_name}')};
my $answers = sql($questions);
my $digests = digests($node, 'postgres');
my $size = 'SELECT sum(pg_column_size(profile)) FROM profiles';
my $whole_size = sql($size);

like(messages('SET ROLE team; SELECT _profilex.pack(service, ARRAY[ctid]) FROM profiles'), qr/permission denied/,
	 'a reader cannot pack');
sql(q{SELECT array_agg(ctid) AS ids FROM profiles WHERE service = 'secret' \gset
	SET ROLE keeper; SELECT _profilex.pack('secret', :'ids')});
is(thin_count($node, 'postgres'), 0, 'nor can the operator of another service');

# A step is one transaction, so it can only be killed before its commit or after.
my $pack_shop = q{SELECT _profilex.pack('shop', _profilex.next_batch('shop'))};
my $killed = session();
is($killed->query_safe("BEGIN; $pack_shop"), 12, 'a step is under way');
is(digests($node, 'postgres'), $digests, 'readers do not wait for it');
sql(q{SELECT ingest('main 1', 'shop'); CHECKPOINT});
$node->stop('immediate');
$killed->{run}->kill_kill;
$node->start;
sql('DELETE FROM profiles WHERE pg_column_size(profile) < 1000');
is(digests($node, 'postgres') . sql($dictionaries), "${digests}0", 'a crash leaves nothing of it');

my $old = session();
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
is(messages('SET ROLE keeper; CALL maintain()'), '', 'a restricted operator maintains');
is(thin_count($node, 'postgres'), 12, 'and packs its own service');
is($old->query_safe('SELECT profile_id, digest(profile) FROM profiles ORDER BY 1'),
	$digests, 'an older snapshot has its rows');
$old->quit;

# The row that this gets was packed after its snapshot.
my $packer = session();
my $locker = session();
$packer->query_safe('BEGIN; ' . $pack_shop =~ s/shop/secret/gr);
$locker->query_until(qr/sent/, "\\echo sent\nCREATE TABLE locked AS WITH l AS (SELECT profile_id, profile "
	  . "FROM profiles FOR UPDATE) SELECT profile_id, digest(profile) FROM l;\n");
$node->poll_query_until('postgres', 'SELECT count(*) > 0 FROM pg_locks WHERE NOT granted');
$packer->query_safe('COMMIT');
is($locker->query_safe('TABLE locked ORDER BY 1'), $digests, 'a statement that waited for packing reads its rows');
$_->quit for $packer, $locker;

is(maintain_alone(), '', 'maintain() has no complaint');
is(thin_count($node, 'postgres'), 24, 'every row is thin');
cmp_ok(sql($size), '<', 0.7 * $whole_size, 'and smaller');
is(sql($questions), $answers, 'every answer is as before');
is(sql('SELECT count(*) FROM audit'), 0, 'no trigger saw a value change');
is(sql('SELECT bool_and(is_rolled_up) FROM profiles'), 't', 'and no rollup was retracted');

my $merge = q{SELECT digest(merge(profile)) FROM profiles WHERE service = 'shop'};
my $parallel = 'SET ROLE team; SET parallel_setup_cost = 0; SET parallel_leader_participation = off; '
  . 'SET enable_indexscan = off; SET enable_bitmapscan = off;';
like(sql("$parallel EXPLAIN ANALYZE $merge"), qr/Workers Launched: [1-9]/, 'a restricted role gets workers');
is(sql("$parallel $merge"), sql($merge), 'which read the dictionary');
like(messages('SET ROLE keeper; TABLE _profilex.dictionary_parts'), qr/permission denied/, 'that no role can');
like(
	messages(q{SELECT set_byte(profile::bytea, 6, 1)::stored_profile FROM profiles}),
	qr/malformed profile value/,
	'input refuses what claims to be thin');

# A deleted recording's names go from the dictionary.
my $has_name = q{SELECT count(*) FROM (SELECT string_agg(bytes, '' ORDER BY start)::profile AS p
	FROM _profilex.dictionary_parts GROUP BY dictionary_id) d WHERE weight(p, 'confidential%', measure => 'samples') > 0};
sql(q{SELECT ingest(convert_to(string_agg(format(E'confidential;%s 1\n', md5(n::text)), ''), 'UTF8'),
	'shop', 'private', started_at => (SELECT min(started_at) FROM profiles)) FROM generate_series(1, 200) n});
sql(q{SELECT _profilex.roll_up_recordings(service, '{}', '2024-01-01', ARRAY[ctid]) FROM profiles;
	SELECT _profilex.update_catalogue('shop')});
my $holder = session();
$holder->query_safe(q{BEGIN; SELECT FROM profiles WHERE instance = 'private' FOR SHARE});
is(messages('CALL maintain()') . sql($has_name), 0, 'packing passes over a row that is locked, and ends');
$holder->quit;
maintain_alone();
is(sql($has_name), 1, 'a late recording joins the small batch of its hour');
is(sql(q{SELECT count(*) FROM profiles WHERE position('confidential' IN profile::bytea) > 0
	AND instance <> 'private'}), 0, 'no other value shows its names');
is(sql(q{SET ROLE keeper; DELETE FROM profiles WHERE instance = 'private' RETURNING weight(profile)}),
	200, 'DELETE returns a whole value');
maintain_alone();
is(sql($has_name) . sql($dictionaries), '02', 'and its names are gone after maintain()');
is(digests($node, 'postgres'), $digests, 'the others are as they were');

# Copies.  Nobody else can see the first two when the originals expire.
my $cursor = session();
my $copier = session();
$cursor->query_safe('DECLARE held CURSOR WITH HOLD FOR SELECT profile FROM profiles ORDER BY profile_id');
$copier->query_safe('BEGIN; CREATE TABLE made AS TABLE profiles');
sql(q{CREATE TABLE inserted (profile_id bigint, profile profile);
	INSERT INTO inserted SELECT profile_id, profile FROM profiles});
my $expire = q{SELECT set_retention(NULL, '0', '0'); CALL maintain(); CALL maintain(); VACUUM};
is(messages($expire) . sql('SELECT count(*) FROM profiles'), 0, 'the originals expire');
my $first = $cursor->query_safe('FETCH 1 FROM held');
is(sql("SELECT digest('$first'::profile)"), $digests =~ s/^\d+\|(\S+).*/$1/sr, 'a held cursor goes on');
$copier->query_safe('COMMIT');
$_->quit for $cursor, $copier;

# Each is made from the one before, which then loses its rows.
for (
	[ 'made', 'profile', 'profile', '' ],
	[ 'kept', 'profile', 'profile', 'CREATE MATERIALIZED VIEW kept AS TABLE made; TRUNCATE made' ],
	[   'nested', 'pair', '(pair).p[1]', q{
		CREATE TYPE pair AS (p stored_profile[]);
		CREATE TABLE nested AS SELECT profile_id, ROW(ARRAY[profile])::pair AS pair FROM kept;
		DROP TABLE made CASCADE} ],
	[   'last', 'profile', 'profile',
		'CREATE TABLE last AS SELECT profile_id, (pair).p[1] AS profile FROM nested; DROP TABLE nested' ])
{
	my ($name, $column, $value, $create) = @{$_};

	sql($create);
	like(maintain_alone(), qr/WARNING: .* are kept.*\b$name\.$column\b.*HINT: .*ALTER TABLE/s,
		"$name: maintain() names the column and the cure");
	is(sql("SELECT profile_id, digest($value) FROM $name ORDER BY 1"), $digests, "$name: the copy opens");
}
sql('ALTER TABLE last ALTER profile TYPE profile');
is(maintain_alone() . sql($dictionaries), 0, 'after the cure the dictionaries go');
is(sql("SELECT profile_id, digest(profile) FROM $_ ORDER BY 1"), $digests, "$_: whole values need none")
  for qw(last inserted);

# Rows that cannot be read hold up no others.
sql('DELETE FROM retentions; DROP INDEX own_index');
fill($node, 'postgres', 'mixed');
sql(q{CREATE FUNCTION unchecked(bytea) RETURNS stored_profile LANGUAGE internal STRICT AS 'byteasend';
	INSERT INTO profiles (service, started_at, ended_at, profile)
	SELECT service, started_at, ended_at, unchecked(damaged)
	FROM (SELECT * FROM profiles LIMIT 1) p, unnest(ARRAY[substr(profile::bytea, 1, 2000), NULL]) damaged});
messages('CALL maintain()');
is(sql(q{SELECT stays_whole FROM profiles WHERE pg_column_size(profile) = 2000}), 't', 'a damaged row stays whole');
cmp_ok(thin_count($node, 'postgres'), '>=', 6, 'and others are packed around it');

done_testing();
