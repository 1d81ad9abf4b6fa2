# The command ingest.
use strict;
use warnings FATAL => 'all';

use File::Path qw(make_path);
use JSON::PP qw(decode_json);
use POSIX qw(mkfifo);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of profilex output_of rows_of fails on_terminal write_file);
use ProfilexTest qw(start_node fixture bytea_of profile_of);
use Test::More;

my $node = start_node('ingest');
my $file = fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz');
my $joined = fixture('cat-three-jvms.jfr');

sub sql
{
	my ($query) = @_;

	return $node->safe_psql('postgres', $query);
}

use_node($node);
chdir PostgreSQL::Test::Utils::tempdir or die "chdir: $!";

# Each good file has a weight that tells its place in the order.
make_path(qw(in/b/deep in/.git empty));
write_file('in/c.txt', "main 4\n");
write_file('in/b/deep/x.txt', "main 3\n");
write_file('in/a.txt', "main 2\n");
write_file('in/B.txt', "main 1\n");
write_file('in/b/bad.jfr', "FLR\0 and no more");
write_file($_, "main 100\n") for qw(in/.hidden in/.git/x in/locked);
chmod 0, 'in/locked';
mkfifo('in/pipe', oct 600) or die "mkfifo: $!";
symlink '..', 'in/b/up' or die "symlink: $!";

my $result = profilex(qw(ingest -s shop in));

fails($result, 4, qr/no profile store.*create_store/s, 'no store');
is(scalar(() = $result->{err} =~ /error: /g), 1, 'is said once');

sql(q{SELECT profilex.create_store(); CREATE ROLE uploader LOGIN; CREATE ROLE viewer LOGIN;
	SELECT profilex.grant_access('uploader', 'writer'), profilex.grant_access('viewer', 'reader')});
fails(profilex(qw(ingest -U viewer -s shop), $file), 4, qr/permission denied/, 'no privilege');

my @ingest = qw(ingest -U uploader --service);
my $weights = q{SELECT string_agg(profilex.weight(profile)::text, ' ' ORDER BY profile_id)
	FROM profilex.profiles WHERE service = 'shop'};

$result = profilex(@ingest, qw(shop missing empty in));
is($result->{out}, "Stored 4 of 8 files (28 B).\n", 'the summary');
fails($result, 1, qr{error: in/b/bad.jfr: .*JFR}, 'a bad file sets the status');
like($result->{err}, qr/^profilex: \Q$_\E/m, $_)
  for 'error: missing: could not read', 'error: empty: folder has no files',
  'error: in/locked: could not read: Permission denied', 'warning: in/pipe: skipped',
  'warning: in/b/up: skipped';
unlike($result->{err}, qr/\r/, 'no progress bar without a terminal');
is(sql($weights), '1 2 3 4', 'the other files are stored in byte order, hidden ones apart');

my $rows = decode_json(profilex(@ingest, qw(shop in/ --json))->{out});

is_deeply(
	[ map { [ $_->{file}, $_->{profile_id} // 'none', $_->{error} ? 'error' : () ] } @$rows ],
	[
		[ 'in/B.txt', 1 ], [ 'in/a.txt', 2 ], [ 'in/b/bad.jfr', 'none', 'error' ],
		[ 'in/b/deep/x.txt', 3 ], [ 'in/c.txt', 4 ], [ 'in/locked', 'none', 'error' ]
	],
	'JSON has an id or an error for each file');
is(sql($weights), '1 2 3 4', 'a repeat counts once');

write_file($_, "main 7\n") for qw(one two three);
is(output_of(@ingest, qw(equal one two three)), "Stored 1 of 3 files (7 B); 2 were already stored.\n", 'equal files');
is(output_of(@ingest, qw(equal one -d options=-cclient_min_messages=error)),
	"Stored 0 of 1 file; 1 was already stored.\n", 'also in a later run');

output_of(@ingest, qw(timed one --counts wall --period 10ms --duration 30s));
is(sql(q{SELECT kind, profilex.weight(profile, measure => 'nanoseconds'), duration
	FROM profilex.profiles, profilex.events(profile) WHERE service = 'timed'}),
	'wall|70000000|00:00:30', 'what collapsed text counts');

is(output_of(@ingest, q{it's}, qw(--instance pod-1 -l region=eu --keep-original), '--label', qq{q"\\=a=\né}, $file),
	"Stored 1 file (137.0 kB).\n", 'options');
is( sql("SELECT instance, labels, original = @{[ bytea_of($file) ]},"
		  . " profilex.digest(profile) = profilex.digest(@{[ profile_of($file) ]})"
		  . " FROM profilex.profiles WHERE service = 'it''s'"),
	'pod-1|{"q\"\\\\": "a=\né", "region": "eu"}|t|t',
	'reach the store as they were given');

outcome_of([ 'profilex', @ingest, qw(piped - --started-at), '2020-02-03 04:05+00' ], slurp_file($file));
is(sql(q{SELECT started_at, original IS NULL FROM profilex.profiles WHERE service = 'piped'}),
	'2020-02-03 04:05:00+00|t', 'standard input, and --started-at');

$result = profilex(@ingest, '', qw(in/a.txt in/c.txt));
is("$result->{status} $result->{err}", "2 profilex: error: service cannot be empty\n",
	'a refused option stops the run, and is not blamed on a file');

write_file('cut.jfr', substr slurp_file($joined), 0, -100);
fails(profilex(@ingest, qw(cut in/a.txt cut.jfr)), 0, qr/warning: cut.jfr: /, 'a warning names its file');
fails(profilex(@ingest, qw(shop -d), 'options=-cdefault_transaction_read_only=on', $file),
	4, qr/read-only/, 'a database that cannot be written to');

open my $huge, '>', 'huge' or die "huge: $!";
truncate $huge, 2**32 + 7;
close $huge;
fails(profilex(@ingest, qw(shop huge)), 1, qr/huge: file is larger than/, 'a file that cannot be sent');

# What is left on a terminal after each return has been obeyed.
sub final_lines
{
	my ($screen) = @_;
	my @lines;

	for my $written (split /\n/, $screen)
	{
		my $line = '';

		substr $line, 0, length, $_ for split /\r/, $written;
		push @lines, $line =~ s/ +\z//r;
	}
	return \@lines;
}

my @three = (@ingest, qw(bar in/a.txt missing in/c.txt));
my $screen = on_terminal(\@three)->{screen};

like($screen, qr{\r  0% \[\.{30}\] 0/3 files.*\r 47% \[#{14}\.{16}\] 1/3 .*\r100% \[#{30}\] 3/3 }s,
	'a terminal has a progress bar');
is_deeply(
	final_lines($screen),
	[ 'profilex: error: missing: could not read: No such file or directory', 'Stored 2 of 3 files (14 B).' ],
	'of which nothing is left');
like(on_terminal(\@three, columns => 20)->{screen}, qr/\r100% \[#{13}\r/, 'and which fits');

chdir '/';
done_testing();
