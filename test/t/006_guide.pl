# The sessions and the SQL of docs/guide run in the order in which they are read, and print what is shown.
use strict;
use warnings FATAL => 'all';

use Cwd qw(abs_path);
use PostgreSQL::Test::Utils;
use ProfilexProgram qw(use_node outcome_of);
use ProfilexTest qw(start_node);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir();

# Without $shown, the command has only to succeed.
sub prints
{
	my ($name, $shown, $command, $input) = @_;
	my $result = outcome_of([ 'env', "--chdir=$folder", @$command ], $input);

	is("$result->{status} $result->{err}", '0 ', $name);
	is($result->{out} =~ s/ +$//gmr =~ s/\n\n\z/\n/r, $shown, "$name: its output") if defined $shown;
	return;
}

use_node(start_node('main'));
symlink abs_path('test'), "$folder/test" or die "symlink: $!";

for my $page (glob 'docs/guide/*.md')
{
	my $text = slurp_file($page);

	# A block of text is the output of the SQL above it.
	while ($text =~ /^```(console|sql)\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?/gms)
	{
		my ($language, $code, $rows) = ($1, $2, $3);

		if ($language eq 'sql')
		{
			prints("$page: " . $code =~ s/\n.*//sr, $rows, [qw(psql -Xq -v ON_ERROR_STOP=1 -P footer=off)], $code);
			next;
		}
		for my $step (grep { length } split /^\$ /m, $code)
		{
			my ($command, $shown) = split /\n/, $step, 2;

			prints("$page: $command", $shown, [ qw(sh -ec), $command ]);
		}
	}
}

done_testing();
