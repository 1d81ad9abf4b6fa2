# What was acknowledged survives a crash in the middle of a load, and nothing is half written.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;
use Time::HiRes qw(usleep);

my $node = start_node('main');
my $instances = 2000;
my $data = bytea_of(fixture('ap30-jdk11-wall.jfr.zip'));

my $task = $node->safe_psql(
	'postgres', qq{
	CREATE TABLE file AS SELECT $data AS data;
	DO \$\$ BEGIN PERFORM profilex.create_store(); END \$\$;
	SELECT task_id FROM profilex.create_task('shop',
		ARRAY(SELECT generate_series(1, $instances)::text), 60, '{WALL}')});

# Starts a client that runs a statement for each number, and prints what was committed.
sub start_client
{
	my ($statement, @numbers) = @_;
	my $script = PostgreSQL::Test::Utils::tempdir() . '/load.sql';
	my $client = { output => '' };

	append_to_file($script, join '', map { sprintf("$statement;\n", $_) } @numbers);
	$client->{run} = IPC::Run::start([ 'psql', '-XAtq', '-f', $script, $node->connstr('postgres') ],
		\undef, \$client->{output}, \my $errors);
	return $client;
}

sub acknowledged
{
	my ($client) = @_;

	return $client->{output} =~ /^(\d+)\b.*\n/mg;
}

my $finish = "SELECT %1\$d, profilex.finish_task('$task', '%1\$d', data) FROM file";
my @clients = (
	start_client(q{SELECT profilex.ingest(data, 'bank', 'i%d') FROM file}, 1 .. $instances),
	start_client($finish, 1 .. $instances / 2),
	start_client($finish, $instances / 2 + 2 .. $instances));

# One upload is certain to be caught between its statement and its commit.
my $open = $node->background_psql('postgres');
$open->query_safe('BEGIN; ' . sprintf($finish, $instances / 2 + 1));

for my $client (@clients)
{
	$client->{run}->pump while (() = acknowledged($client)) < 30;
}

# SIGKILL for every process of the server.  The postmaster is stopped first, so that it can neither
# restart its children nor let them see it die and exit in good order.
my @children = split /\n/,
  $node->safe_psql('postgres', 'SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()');
my ($postmaster) = slurp_file($node->data_dir . '/postmaster.pid') =~ /^(\d+)/;
kill 'STOP', $postmaster;
my $killed = kill 'KILL', @children;
$node->kill9;
cmp_ok($killed, '>', @clients + 1, 'the backends and the background processes were killed');
$_->{run}->finish for @clients;
$open->{run}->kill_kill;

# The lock files name the postmaster, which looks alive where nothing reaps an orphan.  The start
# is refused until the last process has let go of the old shared memory.
unlink $node->data_dir . '/postmaster.pid', $node->host . '/.s.PGSQL.' . $node->port . '.lock';
for (1 .. 100)
{
	last if $node->start(fail_ok => 1);
	usleep(100_000);
}
ok($node->log_contains(qr/automatic recovery in progress/), 'the server had crashed');

my $ingested = join ',', acknowledged($clients[0]);
my @finished = map { acknowledged($_) } @clients[ 1, 2 ];
my $finished = join ',', @finished;

cmp_ok(scalar @finished, '<', $instances - 1, 'in the middle of the load');
is( $node->safe_psql(
		'postgres', qq{
		SELECT unnest('{$ingested}'::bigint[]) EXCEPT SELECT profile_id FROM profilex.list_profiles('bank')}),
	'',
	'every acknowledged ingest is there');
is( $node->safe_psql(
		'postgres', qq{
		SELECT unnest('{$finished}'::text[])
		EXCEPT SELECT instance FROM profilex.task_progress WHERE status = 'FINISHED'}),
	'',
	'every acknowledged instance is FINISHED');
is( $node->safe_psql(
		'postgres', q{
		SELECT instance FROM profilex.task_progress LEFT JOIN profilex.profiles USING (task_id, instance)
		WHERE (status = 'FINISHED') <> coalesce(
			profilex.digest(profile) = (SELECT profilex.digest(profilex.parse(data)) FROM file), false)}),
	'',
	'an instance is FINISHED exactly if its profile is stored');
is( $node->safe_psql(
		'postgres', q{
		SELECT DISTINCT profilex.digest(profilex.move_to(profile, '2024-01-01'))
			= (SELECT profilex.digest(profilex.parse(data, started_at => '2024-01-01')) FROM file)
		FROM profilex.profiles}),
	't',
	'and every profile is whole');

my $caught = $instances / 2 + 1;
my $status = "SELECT status FROM profilex.task_progress WHERE instance = '$caught'";
is($node->safe_psql('postgres', $status), 'PENDING', 'the uncommitted upload left nothing');
$node->safe_psql('postgres', sprintf($finish, $caught));
is($node->safe_psql('postgres', $status), 'FINISHED', 'and can be sent again');

done_testing();
