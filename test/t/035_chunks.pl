# A JFR chunk counts once, however many dumps hold it.
use strict;
use warnings FATAL => 'all';

use IO::Uncompress::Gunzip qw(gunzip);
use IPC::Run;
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node profilex);
use ProfilexTest qw(start_node fixture bytea_of);
use Shards qw(start_coordinator coordinate);
use Test::More;

my $HEADER_SIZE = 68;

sub varint_at
{
	my ($bytes, $at) = @_;
	my ($value, $size) = (0, 0);

	while (1)
	{
		my $byte = ord substr $$bytes, $at + $size, 1;

		$value |= ($byte & 127) << 7 * $size++;
		last if $byte < 128;
	}
	return ($value, $at + $size);
}

# The chunk as the JDK had it on disk at a flush past its middle: records 0 and 1 are metadata and pools.
sub earlier_state
{
	my ($chunk) = @_;
	my ($at, @latest) = ($HEADER_SIZE);

	while (1)
	{
		my ($size, $after_size) = varint_at(\$chunk, $at);
		my ($type) = varint_at(\$chunk, $after_size);

		$latest[$type] = $at if $type < 2;
		$at += $size;
		last if $type == 1 && $at > 0.7 * length $chunk;
	}
	substr $chunk, 8, 24, pack 'Q>3', $at, $latest[1], $latest[0];
	substr $chunk, 40, 8, pack 'Q>', 1_500_000_000;
	substr $chunk, 64, 1, "\2";
	return substr $chunk, 0, $at;
}

my $folder = PostgreSQL::Test::Utils::tempdir();
my %files = (three => slurp_file(fixture('cat-three-jvms.jfr')));
my $first_size = unpack 'x8 Q>', $files{three};

$files{one} = substr $files{three}, 0, $first_size;
$files{two} = substr $files{three}, 0, $first_size + unpack "x$first_size x8 Q>", $files{three};
$files{joined} = $files{one} . $files{three} . $files{two};
gunzip(fixture('jdk17-profile.jfr.gz') => \$files{grown});
$files{early} = earlier_state($files{grown});

my $node = start_node('main', 'client_min_messages = error', q{search_path = 'profilex, public'});

sub sql
{
	my ($statement) = @_;

	return $node->safe_psql('postgres', $statement);
}

sql(q{
	SELECT create_store();
	CREATE TABLE public.file (name text, data bytea);
	GRANT SELECT ON file TO PUBLIC;
	CREATE FUNCTION public.dump(text) RETURNS bytea RETURN (SELECT data FROM file WHERE name = $1)});
for my $name (keys %files)
{
	append_to_file("$folder/$name", $files{$name});
	sql("INSERT INTO file VALUES ('$name', " . bytea_of("$folder/$name") . ')');
}

sub ingest
{
	my ($service, $names, $arguments) = @_;

	return join '', map { "SELECT ingest(dump('$_'), '$service'@{[ $arguments // '' ]});" } split ' ', $names;
}

sub totals
{
	my ($profile) = @_;

	return sql(qq{
		SELECT event, samples, weight FROM events($profile) WHERE event <> 'PROCESS_CPU';
		SELECT round(weight / 1e6) FROM events($profile) WHERE event = 'PROCESS_CPU';
		SELECT duration FROM events($profile) WHERE kind = 'cpu'});
}

sub holds
{
	my ($service, $name, $test) = @_;

	return is(totals("service_profile('$service')"), totals("parse(dump('$name'))"), $test);
}

my @ids = split ' ', sql(ingest('rising', 'one two three two one'));
holds('rising', 'three', 'dumps add up to the last');
is("@ids[3, 4]", "@ids[1, 0]", 'a repeat has its first id');
is(sql(q{SELECT count(DISTINCT started_at) FROM profiles}), 3, 'each recording starts with what is new in it');

@ids = split ' ', sql(ingest('falling', 'three one') . ingest('falling', 'two', q{, labels => '{"a": "b"}'}));
holds('falling', 'three', 'in any order, and with any labels');
is("@ids[1, 2]", "@ids[0, 0]", 'with nothing new, an upload has the id of the recording that holds it');

sql(ingest('tenants', 'one three', qq{, labels => '{"tenant": "$_"}'})) for qw(a b);
is( totals(q{service_profile('tenants', labels => '{"tenant": "b"}')}),
	totals(q{parse(dump('three'))}),
	'but once for each tenant');

sql(ingest('joined', 'joined'));
holds('joined', 'three', 'and in one file');

isnt(totals(q{parse(dump('early'))}), totals(q{parse(dump('grown'))}), 'a chunk grows');
sql(ingest('growing', 'early grown') . ingest('shrinking', 'grown early'));
holds($_, 'grown', "a $_ chunk counts as its longest state") for qw(growing shrinking);

$files{regrown} = $files{early} . $files{grown} . $files{early};
append_to_file("$folder/regrown", $files{regrown});
use_node($node);
for my $case ([ 'three', 'joined' ], [ 'grown', 'regrown' ])
{
	my ($whole, $joined) = map { bytea_of("$folder/$_") } @$case;

	is(totals("parse($joined)"), totals("parse($whole)"), "parse reads $case->[1] as $case->[0]");
	is(sql("SELECT * FROM jfr_types($joined)"), sql("SELECT * FROM jfr_types($whole)"), 'and so does jfr_types');
}
for my $case ([qw(three one two three)], [qw(three three one)], [qw(grown early grown)])
{
	my ($whole, @dumps) = map { "$folder/$_" } @$case;
	my ($expected, $found) = map { profilex('top', @$_)->{out} =~ /\A\w+: ([\d,]+) samples/ } [$whole], \@dumps;

	ok($expected && $found eq $expected, "the program adds up @$case[1 .. $#$case] to the last dump");
}

my $at = q{, started_at => '2025-03-01 10:00+00'};
sql(ingest('moved', 'one two three', $at));
is( sql(q{SELECT max(ended_at) FROM profiles WHERE service = 'moved'}),
	sql(qq{SELECT (info(parse(dump('three')$at))).ended_at}),
	'started_at is that of the whole dump');
holds('moved', 'three', 'and moves shared chunks alike');

sql(ingest('apart', 'one')
	  . ingest('apart', 'one', q{, 'other'})
	  . ingest('apart', 'one', $at)
	  . ingest('apart', 'grown', $at));
is(sql(q{SELECT count(*) FROM profiles WHERE service = 'apart'}),
	4, 'another instance, another start, and another chunk at the same start all count');

sql(ingest('deleted', 'two') . q{DELETE FROM profiles WHERE service = 'deleted';} . ingest('deleted', 'one two'));
holds('deleted', 'two', 'what was deleted can be stored again');
sql(q{DELETE FROM profiles WHERE profile_id = (SELECT min(profile_id) FROM profiles WHERE service = 'deleted');}
	  . ingest('deleted', 'three'));
holds('deleted', 'three', 'also by a later dump');

sql(ingest('expired', 'one two', $at) . q{SELECT set_retention('expired', '1 day', NULL); CALL maintain()});
is(sql(q{SELECT count(*) FROM profiles WHERE service = 'expired'}), 0, 'recordings expire');
sql(ingest('expired', 'three two', $at));
holds('expired', 'three', 'and their chunks still count once');
sql(q{SELECT set_retention('expired', '1 day', '2 days'); CALL maintain()});
is(sql(q{SELECT count(*) FROM chunks WHERE service = 'expired'}), 0, 'claims go with the rollups');

sql(q{CREATE ROLE agent; SELECT grant_access('agent', 'writer', '{granted}'); SET ROLE agent;}
	  . ingest('granted', 'one three'));
holds('granted', 'three', 'a writer claims chunks');

sql(q{CREATE POLICY previews ON profiles TO agent USING (service LIKE 'preview%')});
like(
	($node->psql('postgres', 'SET client_min_messages = warning; SET ROLE agent;' . ingest('preview', 'three')))[2],
	qr/WARNING: .* count again/,
	"one that only a user's policy admits is warned");
sql(q{CREATE POLICY previews ON chunks TO agent USING (service LIKE 'preview%'); SET ROLE agent;}
	  . ingest('preview 2', 'one three'));
holds('preview 2', 'three', 'until the policy has a namesake');

# The second upload starts while the first is open, and waits for it.
for my $ending (qw(COMMIT ROLLBACK))
{
	my @psql = ('psql', '-XqAt', '-v', 'ON_ERROR_STOP=1', '-d', $node->connstr('postgres'));
	my $input = 'BEGIN;' . ingest($ending, 'two') . "\n";
	my $output = '';
	my $first = IPC::Run::start(\@psql, \$input, \$output, IPC::Run::timeout(180));

	$first->pump until $output =~ /\d/;

	my $racer = IPC::Run::start([ @psql, '-c', ingest($ending, 'three') ], '>', \my $ignored);

	ok($node->poll_query_until('postgres', 'SELECT count(*) > 0 FROM pg_locks WHERE NOT granted'), 'a racer waits');
	$input = "$ending;\n\\q\n";
	$_->finish or BAIL_OUT('an upload failed') for $first, $racer;
	holds($ending, 'three', "and after a $ending stores what is left");
}

my $coordinator = start_coordinator();
my $shard = start_node('shard');

$shard->safe_psql('postgres', 'SELECT profilex.create_store()');
$coordinator->safe_psql('postgres', coordinate($shard));
$coordinator->safe_psql('postgres', 'SELECT profilex.ingest(' . bytea_of("$folder/$_") . q{, 'shop')}) for qw(two three);
is( $coordinator->safe_psql('postgres', q{SELECT profilex.weight(profilex.service_profile('shop'))}),
	sql(q{SELECT weight(parse(dump('three')))}),
	'so it is through a coordinator');

done_testing();
