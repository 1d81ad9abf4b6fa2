# jfr_events against the JDK's tool, for every JFR of the corpus.  It takes minutes: "make test-jfr".
use strict;
use warnings FATAL => 'all';

use File::Basename qw(basename);
use JdkEvents qw(find_jfr_tool compare_with_jdk);
use ProfilexTest qw(start_node corpus_file);
use Test::More;

my $tool = find_jfr_tool() or BAIL_OUT('no JDK');
my $node = start_node('main');

# A recording without results is one that must be refused.
for my $path (map { s/\.expected\.jsonl\.xz$//r } glob corpus_file('jfr') . '/*.expected.jsonl.xz')
{
	eval { compare_with_jdk($node, $tool, $path, basename($path)); 1 } or fail(basename($path) . ": $@");
}

done_testing();
