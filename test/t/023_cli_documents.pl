# The commands that write documents: flamegraph, diff --html and export.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node profilex output_of rows_of fails on_terminal write_file files_in);
use ProfilexTest qw(start_node fixture profile_of);
use Test::More;

my $node = start_node('documents');
my $folder = PostgreSQL::Test::Utils::tempdir;
my $async = fixture('ap45-jdk25-cpu-wall-alloc-lock.jfr.gz');
my $jdk = fixture('jdk17-profile.jfr.gz');
my ($async_sql, $jdk_sql) = map { profile_of($_) } $async, $jdk;

use_node($node);

# Not is(), which would show both documents.
sub same_bytes
{
	my ($got, $expression, $name) = @_;

	return ok($got eq pack('H*', $node->safe_psql('postgres', "SELECT encode($expression, 'hex')")), $name);
}

sub same_text
{
	my ($got, $expression, $name) = @_;

	return same_bytes($got, "convert_to($expression, 'UTF8')", $name);
}

same_text(output_of('flamegraph', $jdk),
	"profilex.flamegraph($jdk_sql, title => 'jdk17-profile.jfr.gz')", 'a flame graph is named after its file');
same_text(
	output_of(qw(flamegraph -e lock -m samples -f Shop.order --title), q{it's}, $async, $jdk),
	"profilex.flamegraph(profilex.focus(profilex.merge($async_sql, $jdk_sql), 'Shop.order'), 'lock', 'samples', 'it''s')",
	'with options');

my $diff = "profilex.diff_flamegraph($async_sql, $jdk_sql, 'alloc', title => 'T')";

same_text(output_of(qw(diff --html -e alloc --title T), $async, $jdk), $diff, 'diff --html');
output_of(qw(diff -e alloc --title T -o), "$folder/diff.html", $async, $jdk);
same_text(slurp_file("$folder/diff.html"), $diff, 'which a file named .html implies');
unlink "$folder/diff.html";

for my $command ([ 'flamegraph', $jdk ], [ qw(diff --html), $jdk, $jdk ], [ qw(export --format pprof), $jdk ])
{
	my $result = on_terminal($command);

	like("$result->{status} $result->{screen}", qr/\A2 .*will not write .* to a terminal/, "$command->[0] spares a terminal");
}

fails(profilex(qw(export -s shop)), 2, qr/--format is required/, 'export needs a format');
fails(profilex(qw(export -s shop --format svg)), 2, qr/--format needs pprof/, 'that it knows');
fails(profilex(qw(export --format pprof)), 2, qr/no file given/, 'and a source');
fails(profilex(qw(export --format pprof -s shop), $jdk), 2, qr/--service cannot be used with files/, 'but not two');
fails(profilex(qw(export --format pprof -s shop)), 4, qr/no profile store/, 'no store');
same_bytes(output_of(qw(export --format pprof -e cpu), $jdk), "profilex.to_pprof($jdk_sql, 'cpu')", 'local files need none');

my $go = fixture('go-cpu-labels.pb.gz');

fails(profilex(qw(export --format pprof -e cpu -m weight), $go, $jdk), 2, qr/unlike units.*measure 'nanoseconds'/s,
	'Go and Java have unlike units');
same_bytes(output_of(qw(export --format pprof -e cpu), $go, $jdk),
	'profilex.to_pprof(profilex.merge(' . profile_of($go) . ", $jdk_sql), 'cpu', 'nanoseconds')",
	'and so are added as time');

$node->safe_psql('postgres', q{SELECT profilex.create_store(); CREATE ROLE viewer LOGIN;
	SELECT profilex.grant_access('viewer', 'reader')});
output_of(qw(ingest -s shop), $async, $jdk);
for my $day (1 .. 3)
{
	output_of(qw(ingest -s days), "--started-at=2020-01-0$day", "--instance=pod-$day", '--label=odd=' . $day % 2,
		write_file("$folder/day", "day$day 1\n"));
}
unlink "$folder/day";

my @export = qw(export -U viewer --format);

output_of(@export, qw(pprof -s shop -o), "$folder/shop.pb.gz");
same_bytes(slurp_file("$folder/shop.pb.gz"), "profilex.to_pprof(profilex.service_profile('shop'))", 'pprof is bytes');
is_deeply(
	rows_of(qw(top -e lock), "$folder/shop.pb.gz"),
	rows_of(qw(top -e lock), $async, $jdk),
	'and reads back as what was stored');
same_text(output_of(@export, qw(html -s shop -e lock)),
	"profilex.flamegraph(profilex.service_profile('shop'), 'lock', title => 'shop')", 'html');

for my $case (
	[ [], 1, 2, 3 ],
	[ [qw(--from 2020-01-02)], 2, 3 ],
	[ [qw(--until 2020-01-02)], 1 ],
	[ [qw(--from 2020-01-02 --until 2020-01-03)], 2 ],
	[ [qw(--instance pod-3)], 3 ],
	[ [qw(--label odd=1)], 1, 3 ],
	[ [qw(--focus day2)], 2 ])
{
	my ($options, @days) = @$case;

	is(output_of(@export, qw(collapsed -s days), @$options), join('', map { "day$_ 1\n" } @days), "collapsed @$options");
}

fails(profilex(@export, qw(pprof -s days --from today -o), "$folder/none"),
	1, qr/"days" has no matching recordings.*when it started/s, 'old recordings are not in today');
fails(profilex(@export, qw(pprof -s nobody)), 1, qr/"nobody" has no recordings/, 'an unknown service');
fails(profilex(@export, qw(pprof -s days --from soon)), 2, qr/"soon"/, 'a bad time');
fails(profilex(@export, qw(pprof -s days -e heap)), 0, qr/warning: no samples of "heap"/, 'an absent event');
is_deeply(files_in($folder), ['shop.pb.gz'], 'a failed export leaves no file');

for my $case (
	[ qr/lower bound/, qw(--from 2020-01-03 --until 2020-01-02) ],
	[ qr/time zone displacement/, '--from', '2020-01-02 00:00+99' ],
	[ qr/invalid byte sequence/, '--instance', "\xff" ])
{
	my ($message, @options) = @$case;

	fails(profilex(@export, qw(collapsed -s days), @options), 2, $message, "a bad value is a usage error: $message");
}

$node->safe_psql('postgres', q{SELECT profilex.set_retention('days', '1 day', NULL); CALL profilex.maintain()});
is(output_of(@export, qw(collapsed -s days --from 2020-01-02)), "day2 1\nday3 1\n", 'from rollups');
fails(profilex(@export, qw(collapsed -s days --instance pod-3)),
	1, qr/have expired.*whole UTC hours/s, 'which do not know an instance');

done_testing();
