# Stripped programs, stored as addresses and rolled up, get the names that addr2line gives.
use strict;
use warnings FATAL => 'all';

use Digest::SHA qw(sha256_hex);
use NativePrograms qw(printed_by build_program pprof_of otlp_of lines_of);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of profilex output_of rows_of fails on_terminal write_file);
use ProfilexTest qw(start_node);
use Shards qw(address_of coordinate error_of);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir;
my $node = start_node('symbols');
my @cpp = qw(g++ -O2 test/native/shop.cpp);
my %programs = (
	pie => build_program("$folder/pie", @cpp, qw(-fPIE -pie)),
	fixed => build_program("$folder/fixed", @cpp, qw(-no-pie -gdwarf-4 -DSHOP=workshop)),
	rust => build_program("$folder/rust", qw(rustc -O test/native/shop.rs), '-Clink-arg=-Wl,--build-id'));
my (%expected, %files);

# Bytes of the program's own functions, and a real stack: as it is, and moved back into its calls.
for my $name (keys %programs)
{
	my $program = $programs{$name};
	my @leaves = map { $_->[0] .. $_->[0] + $_->[1] - 1 } @{ $program->{functions} };
	my @calls = map { $_ - 1 } @{ $program->{returns} };
	my @stacks = ((map { [$_] } @leaves[ grep { $_ % (1 + @leaves / 2000) == 0 } 0 .. $#leaves ]), \@calls);
	my @returns = ($calls[0], @{ $program->{returns} }[ 1 .. $#calls ]);
	my @from_total = @{ $program->{returns} }[ 1 .. $#calls ];

	$files{$name} = write_file("$folder/$name.pb", pprof_of($program, @stacks, \@returns, \@from_total));
	$expected{$name} = lines_of($program, @stacks, \@calls, [ $from_total[0], @calls[ 2 .. $#calls ] ]);
	ok((grep { /main:\d+;.*Cart.*::total.*:\d+;.*::audit.*:\d+;\w+::report\W*:\d+$/ } keys %{ $expected{$name} }),
		"$name: the judge sees the inlined call");
}

sub lines_in
{
	my ($server, $profile, @options) = @_;
	my $rows = $server->safe_psql('postgres',
		"SELECT array_to_string(stack, ';') || E'\\t' || weight FROM profilex.stacks($profile, NULL, 'line')",
		extra_params => \@options);

	return { split /[\t\n]/, $rows };
}

sub of_service
{
	my ($service) = @_;

	return "profilex.service_profile('$service')";
}

sub unnamed_share
{
	my ($server, $profile, @options) = @_;

	return $server->safe_psql('postgres',
		"SELECT coalesce(sum(self), 0)::int8 * 100 / profilex.weight(p) FROM (SELECT $profile p) q "
		  . 'LEFT JOIN profilex.missing_symbols(p) ON true GROUP BY profilex.weight(p)',
		extra_params => \@options);
}

# Only rollups are left.  The service "other" runs the same build as "pie".
sub fill
{
	my ($server) = @_;

	use_node($server);
	output_of('ingest', '--started-at=2024-03-01 10:00', '-s', $_, $files{$_} // $files{pie})
	  for qw(pie fixed rust other);
	$server->safe_psql(
		'postgres', q{
		SELECT profilex.grant_access('team', 'writer', '{pie}'), profilex.grant_access('guest', 'reader', '{rust}');
		SELECT profilex.pin_baseline('pie', 'March', NULL);
		SELECT profilex.set_retention(s, '1 day', NULL) FROM unnest('{pie,fixed,rust,other}'::text[]) s;
		CALL profilex.maintain()});
	is($server->safe_psql('postgres', 'SELECT count(*) FROM profilex.list_profiles(NULL)'), 0, 'recordings are gone');
	return;
}

sub check_store
{
	my ($server, $where) = @_;

	fill($server);
	is(unnamed_share($server, of_service('pie')), 100, "$where: at first nothing has a name");
	like(
		output_of('events', '--select={service_name="pie"}'),
		qr/^100\.0% of the weight .* no name.*^  $programs{pie}{build_id}  shop, in 100\.0%/ms,
		"$where: events says which build is wanted");

	is(output_of(qw(symbols -U team), "$folder/pie.debug"), "Stored the symbols of 1 file.\n", "$where: a writer stores");
	is_deeply(lines_in($server, of_service('pie'), qw(-U team)), $expected{pie}, "$where: and has names");
	is_deeply(lines_in($server, "profilex.symbolize('\\x" . unpack('H*', slurp_file($files{pie})) . "')", qw(-U team)),
		$expected{pie}, "$where: for a file too");
	is(unnamed_share($server, of_service('other')), 100, "$where: which another service does not get");
	is(unnamed_share($server, q{profilex.select_profile('{service_name=~"pie|other"}')}),
		50, "$where: even in a merge with it");
	is(unnamed_share($server, of_service('fixed')), 100, "$where: nor does another build");
	fails(profilex(qw(symbols -U team -s other), "$folder/pie"), 4, qr/row-level security/, "$where: nor may it ask");
	fails(profilex(qw(symbols -U guest), "$folder/rust"), 4, qr/permission denied/, "$where: a reader stores none");

	output_of('symbols', map { "$folder/$_.debug" } qw(fixed rust));
	is(unnamed_share($server, of_service('other')), 100, "$where: other builds lend no names");
	output_of('symbols', "$folder/pie");
	is_deeply(lines_in($server, of_service($_)), $expected{$_} // $expected{pie}, "$where: $_ as addr2line has it")
	  for qw(pie fixed rust other);
	is_deeply(lines_in($server, q{profilex.select_profile('{}')}, qw(-U guest)), $expected{rust}, "$where: for a reader");
	is_deeply(lines_in($server, q{profilex.baseline('pie', 'March')}), $expected{pie}, "$where: an old baseline");

	my $in_audit = 0;

	$in_audit += $expected{pie}{$_} for grep { /::audit\(/ } keys %{ $expected{pie} };
	is( $server->safe_psql(
			'postgres', q{SELECT weight FROM profilex.select_series('{service_name=~"pie|other"}', NULL, '1 day',
				pattern => '%::audit(%')}),
		2 * $in_audit,
		"$where: an inlined function's history");
	is( $server->safe_psql(
			'postgres', q{SELECT service, extract(hour FROM first_seen) FROM profilex.find_function('shop::%::audit(%')
				WHERE service <> 'rust' ORDER BY 1}),
		"other|10\npie|10",
		"$where: and who runs it");
	unlike(output_of('events', $files{rust}), qr/no name/, "$where: a file is named too");
	return;
}

my $roles = 'CREATE ROLE team LOGIN; CREATE ROLE guest LOGIN';

$node->safe_psql('postgres', $roles);
use_node($node);
like(output_of('events', $files{pie}), qr/no name/, 'a file needs no store');
fails(profilex('symbols', "$folder/pie"), 4, qr/no profile store/, 'symbols do');
$node->safe_psql('postgres', 'SELECT profilex.create_store()');

my $bare = "profilex.parse('\\x" . unpack('H*', slurp_file($files{fixed})) . "')";

check_store($node, 'store');
is( $node->safe_psql(
		'postgres', q{BEGIN; SET ROLE guest;
		SELECT count(*) FROM profilex.missing_symbols(profilex.service_profile('rust', NULL));
		SELECT count(*) FROM profilex.symbols}),
	"0\n0",
	'a reader has its names, and cannot list the symbols for all services');
is_deeply(lines_in($node, "profilex.symbolize(profilex.parse(profilex.to_pprof($bare)))"),
	$expected{fixed}, 'an export keeps build ids and offsets');

system_or_bail(qw(objcopy --remove-section=.note.gnu.build-id), "$folder/fixed", "$folder/anonymous");

my $anonymous = slurp_file("$folder/anonymous");
my $file_hash = sha256_hex(substr($anonymous, 0, 4096), substr($anonymous, -4096), pack 'Q>', length $anonymous);
my @calls = map { $_ - 1 } @{ $programs{fixed}{returns} };

output_of(qw(ingest -s host), write_file("$folder/otlp", otlp_of($programs{fixed}, substr($file_hash, 0, 32), @calls)));
fails(profilex('symbols', "$folder/anonymous"), 0, qr/it has no build id/, 'a file without a build id');
is_deeply(lines_in($node, of_service('host')), lines_of($programs{fixed}, \@calls), 'names OTLP by its hash');

# Lesser copies, in a folder as Debian's, among other files.
mkdir "$folder/$_" for 'tree', 'tree/.build-id';
system_or_bail(qw(strip --strip-debug -o), "$folder/tree/.build-id/symbols-only", "$folder/rust");
system_or_bail('cp', "$folder/pie.stripped", "$folder/pie.debug", $files{pie}, "$folder/tree");
is_deeply([ map { $_->{result} =~ s/stripped/known/r } @{ rows_of('symbols', "$folder/tree") } ],
	[qw(known known skipped known)], 'a repeat and lesser copies store nothing');
is_deeply(lines_in($node, of_service('rust')), $expected{rust}, 'and the names stay');
like(on_terminal([ 'symbols', "$folder/tree" ])->{screen}, qr{\] 2/4 files.*Stored the symbols of 0 of 4}s, 'progress');

$node->safe_psql('postgres', "DELETE FROM profilex.symbols WHERE build_id = '$programs{rust}{build_id}'");
output_of('symbols', "$folder/tree");
ok((grep { /;shop::main;[^;]*::total;shop::report$/ } keys %{ lines_in($node, of_service('rust')) }),
	'a table of symbols alone gives functions');
is(outcome_of([qw(profilex symbols -)], slurp_file("$folder/rust"))->{out},
	"Stored the symbols of 1 file.\n", 'and gives way to DWARF, here from a pipe');

my $whole = slurp_file("$folder/pie");
my ($info_at) = printed_by([ qw(readelf -SW), "$folder/pie" ]) =~ /\.debug_info +\w+ +\w+ (\w+)/;
my $garbled = $whole;

substr $garbled, 12 + hex $info_at, 400, "\xff" x 400;
fails(profilex('symbols', write_file("$folder/bad", $_->[0])), 1, qr/bad: $_->[1]/, $_->[1])
  for [ substr($whole, 0, 20_000), 'damaged ELF file: it is cut short' ], [ substr($whole, 0, 30), 'damaged ELF file' ],
  [ $garbled, 'damaged DWARF' ], [ 'main 1', 'not an ELF file' ], [ '', 'not an ELF file' ];

write_file("$folder/split.c", 'int main(void) { return 0; }');
printed_by([ qw(gcc -g -gsplit-dwarf -o), "$folder/split", "$folder/split.c" ]);
unlike(profilex('symbols', "$folder/split")->{err}, qr/warning/, 'split DWARF');
unlink glob "$folder/split*.dwo";
fails(profilex('symbols', "$folder/split"), 0, qr/inlined calls are in ".*\.dwo", which was not found/, 'a lost part');

my $packed = slurp_file("$folder/pie.debug");
my ($packed_at) = printed_by([ qw(readelf -SW), "$folder/pie.debug" ]) =~ /\.debug_line +\w+ +\w+ (\w+)/;

substr $packed, hex $packed_at, 1, "\x09";
fails(profilex('symbols', write_file("$folder/bad", $packed)), 1, qr/--decompress-debug-sections/, 'another compression');
like(
	error_of($node, q{INSERT INTO profilex.symbols (service, build_id, symbols)
		SELECT service, 'ab', substr(symbols, 1, length(symbols) - 1) FROM profilex.symbols}, extra_params => [qw(-U team)]),
	qr/22P03: malformed symbols/, 'the table takes nothing malformed');

my $restored = start_node('restored', q{profilex.max_memory = '64MB'});

$restored->safe_psql('postgres', "DROP EXTENSION profilex; DROP SCHEMA IF EXISTS profilex; $roles");
$node->command_ok([ 'pg_dump', '--format=custom', "--file=$folder/dump", 'postgres' ], 'dump');
$restored->command_ok([ 'pg_restore', '--exit-on-error', '--dbname=postgres', "$folder/dump" ], 'restore');
is_deeply(lines_in($restored, of_service('pie'), qw(-U team)), $expected{pie}, 'C++ after a restore');
is_deeply(lines_in($restored, of_service('rust'), qw(-U guest)), $expected{rust}, 'Rust after a restore');

if ($node->safe_psql('postgres', q{SELECT name FROM pg_available_extensions WHERE name = 'plproxy'}))
{
	my $coordinator = start_node('coordinator');

	$node->safe_psql('postgres', "CREATE DATABASE $_") for qw(shard0 shard1);
	$node->safe_psql($_, 'CREATE EXTENSION profilex') for qw(shard0 shard1);
	$coordinator->safe_psql('postgres',
		"$roles; " . coordinate(map { address_of($node) =~ s/postgres$/$_/r } qw(shard0 shard1)));
	is( $coordinator->safe_psql(
			'postgres', q{SELECT count(DISTINCT profilex.shard_of(s)) FROM unnest('{pie,fixed,rust,other}'::text[]) s}),
		2, 'both shards have services');
	check_store($coordinator, 'coordinator');
}

done_testing();
