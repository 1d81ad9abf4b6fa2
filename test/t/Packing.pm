# What the tests of packing share.
package Packing;

use strict;
use warnings FATAL => 'all';

use Exporter qw(import);
use ProfilexTest qw(fixture bytea_of);

our @EXPORT_OK = qw(fill digests thin_count);

# Twelve recordings of one past hour: three formats, with and without single samples.
sub fill
{
	my ($node, $database, $service) = @_;
	my $files = join ', ', map { bytea_of(fixture($_)) }
	  qw(jdk17-profile.jfr.gz go-cpu-labels.pb.gz x64-cpp-three-events.pb.gz pyspy-threads.txt);

	$node->safe_psql(
		$database, qq{
		SELECT profilex.ingest(data, '$service', format('pod-%s-%s', n, place),
			started_at => timestamptz '2024-01-01 00:00Z' + n * interval '1 minute')
		FROM unnest(ARRAY[$files]) WITH ORDINALITY AS file (data, place), generate_series(1, 3) n});
	return;
}

sub digests
{
	my ($node, $database) = @_;

	return $node->safe_psql($database,
		'SELECT profile_id, profilex.digest(profile) FROM profilex.profiles ORDER BY 1');
}

sub thin_count
{
	my ($node, $database) = @_;

	return $node->safe_psql($database, 'SELECT count(_profilex.dictionary_of(profile)) FROM profilex.profiles');
}

1;
