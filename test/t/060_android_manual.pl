# The leak hunt of docs/reference/android.md runs as it stands, for a reader, and gives the tables shown there.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use ProfilexTest qw(start_node fixture bytea_of);
use Test::More;

my $node = start_node('main');
my $page = slurp_file('docs/reference/android.md');
my $heap = bytea_of(fixture('android-leak.hprof'));

$node->safe_psql(
	'postgres', qq{
	CREATE ROLE analyst;
	SELECT profilex.create_store(), profilex.grant_access('analyst', 'reader', '{shop}');
	SELECT $heap AS heap \\gset
	\\i test/android_leak.psql});

# The results that the page does not show, in order.
my @unshown = (
	"42|142|0|1\n41|141|1|1\n11|4001\n12|4002\n13|4003",
	"java.lang.String|32000\nbyte[]|300\ncom.example.SyncService|108\ncom.example.SyncService\$Binder|72",
	"byte[]|300|0\ncom.example.SyncService|108|0\ncom.example.SyncService\$Binder|72|0",
	'main|12|27480');

while ($page =~ /^```sql\n(.*?)^```\n(?:\n\|.*?\n\|[-|]+\n((?:\|.*?\n)+))?/gms)
{
	my ($query, $table) = ($1, $2);
	my $expected =
	  defined $table ? $table =~ s/^\| | \|$|`//gmr =~ s/ \| /|/gr =~ s/, /,/gr =~ s/\n$//r : shift @unshown;

	is($node->safe_psql('postgres', "SET ROLE analyst; $query") =~ tr/{}//dr, $expected, $query =~ s/\n.*//sr);
}
is(scalar @unshown, 0, 'every query was run');

# The page names each table, column and function that is there for users.
my $names = $node->safe_psql(
	'postgres', q{
	SELECT unnest(ARRAY[table_name, column_name]) FROM information_schema.columns
	WHERE table_schema = 'profilex' AND table_name LIKE 'android%'
	UNION
	SELECT proname FROM pg_proc WHERE proname LIKE '%android%' AND pronamespace = 'profilex'::regnamespace});
is_deeply([ grep { $page !~ /\b$_\b/ } split /\n/, $names ], [], 'nothing is left out');

done_testing();
