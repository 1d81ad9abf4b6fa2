# Running the program profilex, for the TAP tests.
package ProfilexProgram;

use strict;
use warnings FATAL => 'all';

use Carp qw(croak);
use Exporter qw(import);
use IO::Pty;
use IPC::Run;
use JSON::PP qw(decode_json);
use POSIX ();
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK =
  qw(use_node outcome_of profilex output_of caption_of rows_of fails on_terminal write_file files_in);

# Makes the node's database "postgres" the default, as the PG* variables do for a user.
sub use_node
{
	my ($node, $user) = @_;

	## no critic (RequireLocalizedPunctuationVars)
	@ENV{qw(PGHOST PGPORT PGDATABASE)} = ($node->host, $node->port, 'postgres');
	$ENV{PGUSER} = $user if $user;
	return;
}

sub describe_status
{
	my ($status) = @_;

	return $status & 127 ? 'signal ' . ($status & 127) : $status >> 8;
}

# Returns {status, out, err}.  The status is a number, or else as in "signal 2".
sub outcome_of
{
	my ($command, $input) = @_;
	my %result = (out => '', err => '');

	IPC::Run::run($command, \($input // ''), \$result{out}, \$result{err});
	return { %result, status => describe_status($?) };
}

sub profilex
{
	my @arguments = @_;

	return outcome_of([ 'profilex', @arguments ]);
}

# The output of a command that must succeed without a word on standard error.
sub output_of
{
	my @arguments = @_;
	my $result = profilex(@arguments);

	croak "profilex @arguments: status $result->{status}: $result->{err}"
	  if $result->{status} ne '0' || $result->{err} ne '';
	return $result->{out};
}

sub caption_of
{
	my @arguments = @_;

	return output_of('top', @arguments) =~ s/\n.*//sr;
}

sub rows_of
{
	my @arguments = @_;

	return decode_json(output_of(@arguments, '--json'));
}

# Tests a result's status and message.
sub fails
{
	my ($result, $status, $message, $name) = @_;

	local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
	like("$result->{status} $result->{err}", qr/\A$status .*$message/s, $name);
	return;
}

# Runs profilex with a pseudo-terminal for everything, and returns {status, screen}.  The options
# are "columns", and "answer", which is typed at the first prompt for a password.
sub on_terminal
{
	my ($arguments, %options) = @_;
	my $terminal = IO::Pty->new;
	my $screen = '';
	my $pid;

	$terminal->slave->set_winsize(24, $options{columns} // 80);
	$pid = fork // croak "fork: $!";
	if ($pid == 0)
	{
		$terminal->make_slave_controlling_terminal;
		POSIX::dup2(fileno $terminal->slave, $_) for 0 .. 2;
		exec 'profilex', @$arguments or POSIX::_exit(127);
	}
	$terminal->close_slave;
	alarm $PostgreSQL::Test::Utils::timeout_default;
	while (sysread $terminal, $screen, 65536, length $screen)
	{
		syswrite $terminal, delete $options{answer}
		  if defined $options{answer} && $screen =~ /Password[^:]*: \z/;
	}
	waitpid $pid, 0;
	alarm 0;
	return { status => describe_status($?), screen => $screen =~ s/\r\n/\n/gr };
}

sub write_file
{
	my ($path, $contents) = @_;

	open my $file, '>:raw', $path or croak "$path: $!";
	print {$file} $contents;
	close $file or croak "$path: $!";
	return $path;
}

# Hidden ones too.
sub files_in
{
	my ($folder) = @_;

	return [ sort grep { !/\A\.\.?\z/ } slurp_dir($folder) ];
}

1;
