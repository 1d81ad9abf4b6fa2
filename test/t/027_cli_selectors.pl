# Stored recordings on the command line: a selector gives what the files themselves give.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of profilex output_of rows_of fails write_file);
use ProfilexTest qw(start_node);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir;
my $node = start_node('selectors');
my ($old, $new, $other) = map { "$folder/$_" } 'old.txt', "it's new.txt", "caf\xE9.txt";
my ($shop, $four, $five) = map { "{service_name=\"shop\"$_}" } '', ', version="4"', ', version="5"';

use_node($node);
$node->safe_psql('postgres', 'SELECT profilex.create_store()');
write_file($old, "main;read 30\nmain;draw 10\n");
write_file($new, "main;read 35\nmain;draw 90\n");
write_file($other, "serve 7\n");
output_of(qw(ingest -s shop -l version=4 --started-at 2030-01-01), $old);
output_of(qw(ingest -s shop -l version=5 --started-at 2030-01-02), $new);
output_of(qw(ingest -s mail), $other);
outcome_of([qw(profilex ingest -s mail -)], "send 1\n");

is( $node->safe_psql('postgres', q{SELECT file_name FROM profilex.select_recordings('{}') ORDER BY profile_id}),
	"old.txt\nit's new.txt\ncaf\xEF\xBF\xBD.txt\n",
	'ingest stores the names of files, and none for standard input');

sub same_rows
{
	my ($command, $stored, $local) = @_;

	return is_deeply(rows_of($command, @$stored), rows_of($command, @$local), "$command @$stored");
}

for my $command (qw(top tree))
{
	same_rows($command, [ '--select', $shop ], [ $old, $new ]);
	same_rows($command, [ '--select', $four, qw(-e cpu -f read) ], [ $old, qw(-f read) ]);
	same_rows($command, [ '--select', $shop, qw(--from 2030-01-02) ], [$new]);
	same_rows($command, [ '--select', $shop, qw(--until 2030-01-02) ], [$old]);
	same_rows($command, [ '--select', $five, '--base-select', $four ], [ $new, '--base', $old ]);
}
same_rows('diff', $_, [ $old, $new ])
  for [ '--base-select', $four, '--select', $five ],
  [ '--select', $shop, qw(--base-until 2030-01-02 --from 2030-01-02) ],
  [ '--base-select', $four, $new ],
  [ $old, '--select', $shop, qw(--from 2030-01-02) ],
  [ '--base', $old, '--select', $five ];
is(output_of(qw(export --format collapsed --select), $five), "main;draw 90\nmain;read 35\n", 'export');
like(output_of('flamegraph', '--select', $five), qr/"title":"\{service_name=/, 'a flame graph is named after its selector');
like(profilex(qw(top -e alloc --select), $five)->{err}, qr/no samples of "alloc"/, 'an event that is missing');

fails(profilex(@{ $_->[2] }), $_->[0], $_->[1], "@{ $_->[2] }")
  for [ 1, qr/no stored recording matches .* from 2031-01-01/, [ qw(top --from 2031-01-01 --select), $shop ] ],
  [ 1, qr/matches \Q$four\E from/, [ qw(diff --from 2030-01-02 --base-select), $four, '--select', $five ] ],
  [ 2, qr/selector/, [qw(top --select {shop)] ],
  [ 2, qr/--select cannot be used with files/, [ 'top', $old, '--select', $shop ] ],
  [ 2, qr/--thread cannot be used with a selector/, [ qw(top -t main --select), $shop ] ],
  [ 2, qr/--select can be given only once/, [ 'top', '--select', $four, '--select', $five ] ],
  [ 2, qr/diff needs two/, [ 'diff', '--select', $shop ] ],
  [ 2, qr/--base-select is required/, [ qw(diff --base-from today), $new ] ];

done_testing();
