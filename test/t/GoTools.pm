# Go's own tools, as judges of what is read and exported.
#
# Tests that need them go in a file named NNN_name_go.pl or NNN_name_go_corpus.pl,
# for which scripts/run-tap provides pprof and test/go/known, already built.
package GoTools;

use strict;
use warnings FATAL => 'all';

use Carp qw(croak);
use Exporter qw(import);
use IPC::Run;
use MIME::Base64 qw(decode_base64);
use PostgreSQL::Test::Utils;
use ProfilexTest qw(quote_literal);
use Test::More;

our @EXPORT_OK = qw(require_go output_of go pprof save_bytea pprof_top profilex_top check_exports);

# Earlier releases have no "go tool preprofile".
my $OLDEST_MINOR_VERSION = 23;

my $folder = PostgreSQL::Test::Utils::tempdir();
my $saved_count = 0;

# What the command printed, on both streams.
sub output_of
{
	my (@command) = @_;
	my $output;

	local @ENV{qw(GOTOOLCHAIN GOFLAGS GOPROXY CGO_ENABLED)} = qw(local -mod=mod off 0);
	IPC::Run::run(\@command, '>&', \$output) or croak "@command failed: $output";
	return $output;
}

sub go
{
	my (@arguments) = @_;

	return output_of('go', @arguments);
}

sub pprof
{
	my (@arguments) = @_;

	return $ENV{PPROF} ? output_of($ENV{PPROF}, @arguments) : go(qw(tool pprof), @arguments);
}

sub require_go
{
	my ($minor) = (eval { go('version') } // '') =~ /\bgo1\.(\d+)/;

	plan skip_all => "no Go 1.$OLDEST_MINOR_VERSION or later on the PATH"
	  if ($minor // 0) < $OLDEST_MINOR_VERSION;
	return;
}

# Writes the value of an SQL expression to a new file, and returns its path.
sub save_bytea
{
	my ($node, $bytea) = @_;
	my $path = "$folder/" . ++$saved_count . '.pb.gz';

	open my $file, '>:raw', $path or croak "$path: $!";
	print {$file} decode_base64($node->safe_psql('postgres', "SELECT encode($bytea, 'base64')"));
	close $file or croak "$path: $!";
	return $path;
}

# Both give every function as "name|self|total", in byte order.  pprof has no
# row for the samples that have no frames, or for a function without weight.
sub pprof_top
{
	my ($unit, @arguments) = @_;
	my $value = qr/(-?\d+)\S* +\S+%/;
	my @rows;

	for (split /\n/, pprof('-top', '-nodefraction=0', "-unit=$unit", @arguments))
	{
		push @rows, "$3|$1|$2" if /^ *$value +\S+% +$value  (.*?)(?: \((?:partial-)?inline\))?$/;
	}
	return [ sort grep { !/^\[no stack\]\|/ } @rows ];
}

sub profilex_top
{
	my ($node, $profile, $event) = @_;
	my $rows = $node->safe_psql(
		'postgres', qq{
		SELECT * FROM profilex.top_functions($profile, @{[ quote_literal($event) ]})
		WHERE code_signature <> '[no stack]' AND (self <> 0 OR total <> 0)});

	return [ sort split /\n/, $rows ];
}

# An export of everything has these events as their kinds have them.
my %kind_of = (LOCK => 'lock', 'sched:sched_switch' => 'wait');

# pprof must find each event's top table in an export of all of them.
sub check_exports
{
	my ($node, $name, $profile) = @_;
	my $file = save_bytea($node, "profilex.to_pprof($profile)");
	my @events = split /\n/,
	  $node->safe_psql('postgres', "SELECT event, unit FROM profilex.events($profile)");

	ok(@events > 0, "$name has events");
	for (@events)
	{
		my ($event, $unit) = split /\|/;

		is_deeply(
			pprof_top($kind_of{$event} ? 'ns' : $unit, "-sample_index=$event", $file),
			profilex_top($node, $profile, $kind_of{$event} // $event),
			"$name: top table of $event");
	}
	return;
}

1;
