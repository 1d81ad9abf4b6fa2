# Compares jfr_types and jfr_events with the JDK's own tool.
#
# The JDK reads every chunk of a file by the clock of the first, so it is given one at a time.
package JdkEvents;

use strict;
use warnings FATAL => 'all';

use Carp qw(croak);
use Cwd qw(abs_path);
use Exporter qw(import);
use IO::Uncompress::AnyUncompress qw(anyuncompress);
use IPC::Run;
use PostgreSQL::Test::Utils ();
use ProfilexTest qw(bytea_of quote_literal);
use Test::More;

our @EXPORT_OK = qw(find_jfr_tool compare_with_jdk);

my $HEADER_SIZE = 68;
my $ROWS_OF_A_TYPE = 300;
my $SMALL_FILE_SIZE = 1_200_000;

# The JDK reads the JVM's modified UTF-8 as plain UTF-8, and so loses the characters above U+FFFF.
my $GARBLED = q{'[\uFFFD-\U0010FFFF]+'};

my $folder = abs_path(PostgreSQL::Test::Utils::tempdir());

# The newest that is installed.
sub find_jfr_tool
{
	my ($best, $best_version) = (undef, 0);

	for my $tool (grep { -x } (map { "$_/jfr" } split /:/, $ENV{PATH}), glob '/usr/lib/jvm/*/bin/jfr')
	{
		my $printed = '';

		IPC::Run::run([ $tool, 'version' ], '>&', \$printed);
		my $version = $printed =~ /^(\d\d+)/ ? $1 : 1;
		($best, $best_version) = ($tool, $version) if $version > $best_version;
	}
	return $best;
}

sub run_tool
{
	my ($tool, $chunk, @arguments) = @_;
	my ($printed, $errors);

	write_bytes("$folder/chunk.jfr", $chunk);
	IPC::Run::run(
		[ $tool, qw(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC), @arguments, "$folder/chunk.jfr" ],
		'>', \$printed, '2>', \$errors)
	  and return $printed;
	croak "jfr @arguments: $errors" if $errors !~ /must contain at least one element/;
	diag('the JDK cannot print a chunk that has an empty pool');
	return;
}

sub write_bytes
{
	my ($path, $bytes) = @_;

	open my $file, '>:raw', $path or croak "$path: $!";
	print {$file} $bytes;
	close $file or croak "$path: $!";
	return;
}

# Those that are whole, each marked as finished.
sub chunks_of
{
	my ($rest) = @_;
	my @chunks;

	while (length $rest >= $HEADER_SIZE)
	{
		my ($magic, $size, $checkpoint) = unpack 'a4 x4 Q> Q>', $rest;

		last if $magic ne "FLR\0" || $size > length $rest || $checkpoint == 0;
		push @chunks, substr $rest, 0, $size, '';
		substr $chunks[-1], 64, 1, "\0";
	}
	return @chunks;
}

sub varint_at
{
	my ($bytes, $at) = @_;
	my ($number, $size, $byte) = (0, 0);

	do
	{
		$byte = vec $$bytes, $at + $size, 8;
		$number |= ($byte & 127) << 7 * $size++;
	} while ($byte > 127);
	return ($number, $size);
}

# Keeps a random few of each frequent type.  The others get the type 0, which readers skip.
sub thinned
{
	my ($chunk) = @_;
	my %places;

	for (my $at = $HEADER_SIZE; $at < length $chunk;)
	{
		my ($size, $width) = varint_at(\$chunk, $at);

		push @{ $places{ (varint_at(\$chunk, $at + $width))[0] } }, $at + $width;
		$at += $size;
	}
	for my $places (map { $places{$_} } grep { $_ > 1 } sort keys %places)
	{
		for my $at (grep { rand @$places >= $ROWS_OF_A_TYPE } @$places)
		{
			my (undef, $width) = varint_at(\$chunk, $at);

			substr $chunk, $at, $width, "\x80" x ($width - 1) . "\0";
		}
	}
	return $chunk;
}

# PostgreSQL's text holds no NUL and no half of a surrogate pair.
sub storable
{
	my ($json) = @_;

	$json =~ s/(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\u0000|\\ud[89a-f]\w\w/$1 \/\/ '\\ufffd'/ge;
	return $json;
}

# JDK 17 prints "forever" as the most milliseconds that a long holds, and unsigned flags as signed.
sub as_later_jdks_print
{
	my ($json) = @_;

	$json =~ s/"PT2562047788015H12M55\.807S"/"PT2562047788015215H30M7.999999999S"/g;
	$json =~ s/"jdk\.UnsignedLongFlag",[^}]*"value": \K(-\d+)/sprintf '%u', $1/ge;
	$json =~ s/"jdk\.UnsignedIntFlag",[^}]*"value": \K(-\d+)/$1 + 2**32/ge;
	return $json;
}

sub compare_with_jdk
{
	my ($node, $tool, $path, $name) = @_;
	my ($bytes, $sample, %counts);

	srand 1;
	anyuncompress($path, \$bytes) or croak "cannot read $path";
	$node->safe_psql('postgres', 'DROP TABLE IF EXISTS printed; CREATE UNLOGGED TABLE printed (event jsonb)');
	for my $chunk (chunks_of($bytes))
	{
		my $shown = length $bytes > $SMALL_FILE_SIZE ? thinned($chunk) : $chunk;
		my $json = run_tool($tool, $shown, qw(print --json --stack-depth 1));

		if (defined $json && $shown eq $chunk)
		{
			$counts{$_}++ for $json =~ /^ {6}"type": "(.*)",/mg;
		}
		else
		{
			my $summary = run_tool($tool, $chunk, 'summary');

			$counts{$1} += $2 while $summary =~ /^ (\S+) +([1-9]\d*) +\d+$/mg;
		}
		next if !defined $json;
		$sample .= $shown;
		write_bytes("$folder/printed.json", storable(as_later_jdks_print($json)) =~ s/^ +//mgr);
		$node->safe_psql(
			'postgres', "INSERT INTO printed SELECT jsonb_array_elements(
				pg_read_file(" . quote_literal("$folder/printed.json") . ")::jsonb #> '{recording,events}')");
	}
	delete @counts{qw(jdk.CheckPoint jdk.Checkpoint jdk.Metadata)};

	my $file = bytea_of($path);
	my $quiet = 'SET client_min_messages = error;';

	is( $node->safe_psql(
			'postgres', qq{$quiet
			SELECT type, events, (SELECT count(*) FROM profilex.jfr_events(data, type))
			FROM $file data, profilex.jfr_types(data)}),
		join("\n", map { "$_|$counts{$_}|$counts{$_}" } sort keys %counts),
		"$name: counts");

	return if !defined $sample;
	write_bytes("$folder/sample.jfr", $sample);
	$file = bytea_of("$folder/sample.jfr");
	is( $node->safe_psql(
			'postgres', qq{$quiet
			WITH listed AS (
				SELECT type, e.* FROM $file data, profilex.jfr_types(data), profilex.jfr_events(data, type) e),
			ours AS (SELECT type, regexp_replace(fields::text, $GARBLED, '?', 'g')::jsonb, stack IS NOT NULL FROM listed),
			theirs AS (
				SELECT event ->> 'type', regexp_replace(((event -> 'values') - 'stackTrace')::text, $GARBLED, '?', 'g')::jsonb,
					event #> '{values,stackTrace,frames,0}' IS NOT NULL
				FROM printed)
			(SELECT 'only ours', * FROM (TABLE ours EXCEPT ALL TABLE theirs) d ORDER BY 2, 3 LIMIT 1)
			UNION ALL
			(SELECT 'only theirs', * FROM (TABLE theirs EXCEPT ALL TABLE ours) d ORDER BY 2, 3 LIMIT 1)
			UNION ALL
			(SELECT 'columns', type, fields, NULL FROM listed
			WHERE abs(extract(epoch FROM started_at - (fields ->> 'startTime')::timestamptz)) > 1e-6
				OR abs(extract(epoch FROM duration - (fields ->> 'duration')::interval)) > 1e-6
				OR thread_name <> nullif(fields #>> '{eventThread,javaName}', '')
			LIMIT 1)}),
		'',
		"$name: fields");
	return;
}

1;
