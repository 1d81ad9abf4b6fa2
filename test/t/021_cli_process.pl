# The program as a process: its command line, connection, output file and signals.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use POSIX qw(SIGINT SIGPIPE);
use PostgreSQL::Test::Utils;
use ProfilexProgram
  qw(use_node outcome_of profilex output_of fails on_terminal write_file files_in);
use ProfilexTest qw(start_node fixture);
use Test::More;

# A shell's background job ignores Ctrl-C, and the program would inherit that.
local $SIG{INT} = 'DEFAULT';

my $node = start_node('process', 'max_prepared_transactions = 1');
my $folder = PostgreSQL::Test::Utils::tempdir;
my $file = fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz');

# The command line.
is(output_of('--version'),
	'profilex ' . $node->safe_psql('postgres', q{SELECT extversion FROM pg_extension WHERE extname = 'profilex'}) . "\n",
	"the version is the extension's");
for my $command (output_of('--help') =~ /^  ([a-z]+)  /mg)
{
	like(output_of($command, '--help'), qr/\AUsage: profilex $command .*--dbname/s, "$command --help");
}
is(output_of('top', '-?'), output_of('--help', 'top'), '-? is help, as -h is the host');
for my $case (
	[ [], 'no command given' ],
	[ ['tip'], 'unknown command "tip"' ],
	[ ['top'], 'no file given' ],
	[ [qw(top --nope a)], 'unknown option --nope' ],
	[ [qw(top -x a)], 'unknown option -x' ],
	[ [qw(top a --event)], 'option --event needs a value' ],
	[ [qw(top a --json=1)], 'option --json takes no value' ],
	[ [qw(top a -n -1)], '--limit needs a number' ],
	[ [qw(tree a -n 2147483648)], '--max-nodes needs a number' ],
	[ [qw(top a --json --csv)], '--csv cannot be used with --json' ],
	[ [qw(top a -f x -f y)], '--focus can be given only once' ],
	[ [qw(events a --focus x)], '--focus cannot be used with the command events' ],
	[ [qw(diff - -)], 'standard input can be read only once' ],
	[ [qw(diff a)], 'diff needs two files' ],
	[ [qw(ingest --keep-original a)], '--service is required' ],
	[ [qw(ingest -s s -l key a)], '--label needs KEY=VALUE' ])
{
	my ($arguments, $message) = @$case;

	fails(profilex(@$arguments), 2, qr/\Q$message\E.*--help/s, $message);
}

# Connecting.
my ($host, $port) = ($node->host, $node->port);

use_node($node);
my $events = output_of('events', $file);
{
	local @ENV{qw(PGHOST PGPORT PGDATABASE)} = ($folder, 1, 'none');

	fails(profilex('events', $file), 3, qr/connection to server .* failed/, 'no server');
	is(output_of('events', '-h', $host, '-p', $port, qw(-d postgres), $file), $events, '-h, -p and -d');
	is(output_of('-d', $node->connstr('postgres'), 'events', $file), $events, 'a connection string');
	is(output_of('events', $file, "--dbname=postgresql:///postgres?host=$host&port=$port"), $events, 'a URI');
}
fails(profilex(qw(events -d template1), $file), 4,
	qr/"template1" does not have the extension.*CREATE EXTENSION profilex/s, 'no extension');

$node->safe_psql('postgres', q{CREATE ROLE guarded LOGIN PASSWORD 'open sesame'});
write_file($node->data_dir . '/pg_hba.conf', "local all guarded scram-sha-256\nlocal all all trust\n");
$node->restart;

my @guarded = (qw(events -U guarded), $file);

is_deeply(on_terminal(\@guarded, answer => "open sesame\n"),
	{ status => 0, screen => "Password for user guarded: \n$events" }, 'a password is asked for, unseen');
is_deeply(on_terminal([ qw(events -W), $file ], answer => "unused\n"),
	{ status => 0, screen => "Password: \n$events" }, '-W always asks');
is(on_terminal(\@guarded, answer => "wrong\n")->{status}, 3, 'a wrong password');
is(on_terminal(\@guarded, answer => "\cC")->{status}, 'signal ' . SIGINT, 'Ctrl-C at the prompt');
like(on_terminal([ @guarded, '-w' ])->{screen}, qr/\Aprofilex: error: .*no password/, '-w never asks');
fails(outcome_of([ qw(setsid --wait profilex), @guarded ]), 3, qr/no password/, 'nor does a daemon');
{
	local $ENV{PGPASSWORD} = 'open sesame';
	is(output_of(@guarded), $events, 'PGPASSWORD');
}

# The output.
sub in_shell
{
	my ($script, @arguments) = @_;

	return outcome_of([ 'sh', '-c', $script, 'sh', @arguments ]);
}

my $out = "$folder/out";

umask 022;
is(output_of('events', $file, '-o', $out) . slurp_file($out), $events, '-o');
is((stat $out)[2] & oct 777, oct 644, 'a new file has the usual mode');
fails(in_shell('ulimit -f 1; exec profilex tree "$1" -o "$2"', $file, $_),
	1, qr/\Q$_\E: could not write: File too large/, 'a failed write')
  for $out, "$folder/new";
fails(profilex('events', "$folder/none", '-o', $out), 1, qr/could not read/, 'a failed command');
is(slurp_file($out), $events, 'they leave the old file');
is_deeply(files_in($folder), ['out'], 'and no other');
fails(profilex('events', $file, '-o', "$folder/none/out"), 1, qr/could not write/, 'a missing folder');
fails(profilex('events', $out, '-o', $out), 2, qr/both an input and the output/, 'inputs are safe');

chmod 0600, $out;
symlink $out, "$folder/link" or die "symlink: $!";
output_of(qw(events --csv -o), "$folder/link", $file);
like(slurp_file($out), qr/\Aevent,kind/, 'a link is followed');
is((stat $out)[2] & oct 777, oct 600, 'and the mode is kept');
chmod 0400, $out;
fails(profilex('events', $file, '-o', $out), 1, qr/Permission denied/, 'a read-only file is kept');
unlink $out, "$folder/link";

fails(in_shell('profilex events "$1" >/dev/full', $file), 1, qr/No space left/, 'a full disk');
fails(in_shell('profilex events "$1" >&-', $file), 1, qr/standard output: could not write/, 'no output');
is_deeply(
	in_shell('trap "" PIPE; (profilex tree -n0 "$1"; echo $? >&2) | head -n1', $file),
	{ status => 0, out => "EXECUTION_SAMPLE: 2,097 samples\n", err => 128 + SIGPIPE . "\n" },
	'a closed pipe is quiet, even where the signal is ignored');

# A query that waits for a lock would not notice that its client has gone.
$node->safe_psql('postgres', 'SELECT profilex.create_store()');
$node->safe_psql('postgres', q{BEGIN; LOCK profilex.profiles; PREPARE TRANSACTION 'lock'});

my $backends = q{FROM pg_stat_activity WHERE application_name = 'profilex'};

sub start_blocked
{
	my ($errors) = @_;

	delete local $ENV{PGAPPNAME};
	my $process =
	  IPC::Run::start([ qw(profilex ingest -s shop --csv -o), $out, $file, $file ], \undef, '2>', $errors);

	$node->poll_query_until('postgres', "SELECT count(*) = 1 $backends AND wait_event_type = 'Lock'")
	  or die 'the program never waited for the lock';
	return $process;
}

my $errors;
my $process = start_blocked(\$errors);

$process->signal('INT');
$process->finish;
is($process->full_result, SIGINT, 'Ctrl-C ends the program');
ok($node->poll_query_until('postgres', "SELECT count(*) = 0 $backends"), 'and its query');
is_deeply(files_in($folder), [], 'and leaves no file');

$process = start_blocked(\$errors);
$node->safe_psql('postgres', "SELECT pg_terminate_backend(pid) $backends");
$process->finish;
fails({ status => $process->full_result >> 8, err => $errors }, 3, qr/terminating connection/, 'a lost connection');
like(slurp_file($out), qr/,,not tried\n\z/, 'stops the other files');

done_testing();
