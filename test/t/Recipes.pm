# Runs the queries of docs/reference/recipes.md, so that the page cannot go stale.
package Recipes;

use strict;
use warnings FATAL => 'all';

use Carp qw(croak);
use ProfilexProgram qw(use_node outcome_of);
use ProfilexTest qw(start_node bytea_of quote_literal);
use Test::More;

# Maps each heading of the page to the blocks below it that are in this language.
sub read_page
{
	my ($language) = @_;
	my %blocks;

	open my $page, '<', 'docs/reference/recipes.md' or croak "docs/reference/recipes.md: $!";
	my $text = do { local $/ = undef; <$page> };
	close $page;
	for my $section (split /^## /m, $text)
	{
		my ($heading) = $section =~ /(.*)/;

		$blocks{$heading} = [ $section =~ /^```$language\n(.*?);?\n```$/gms ];
	}
	return \%blocks;
}

# Starts a server with an empty store.
sub new
{
	my ($class) = @_;
	my $node = start_node('main');

	$node->safe_psql('postgres', 'SELECT profilex.create_store()');
	return bless { node => $node, queries => read_page('sql'), was_run => {} }, $class;
}

sub node
{
	my ($self) = @_;

	return $self->{node};
}

sub sql
{
	my ($self, $sql) = @_;

	return $self->{node}->safe_psql('postgres', $sql);
}

# The options are instance, labels and started_at.
sub ingest
{
	my ($self, $path, $service, %options) = @_;
	my @arguments = map { "$_ => " . quote_literal($options{$_}) } sort keys %options;

	return $self->sql(
		'SELECT profilex.ingest(' . join(', ', bytea_of($path), "'$service'", @arguments) . ')');
}

# A recipe is named by its heading, with " 2" after it for the second query, and
# so on.  Grafana's macros are expanded as Grafana does it.
sub query_of
{
	my ($self, $recipe, $variables) = @_;
	my ($heading, $number) = $recipe =~ /^(.*?)(?: (\d))?$/;
	my $query = $self->{queries}{$heading}[ ($number // 1) - 1 ] or croak "no recipe \"$recipe\"";

	$self->{was_run}{$query} = 1;
	$query =~ s/\$\{(\w+):sqlstring\}/quote_literal($variables->{$1})/ge;
	$query =~ s/\$__time(From|To)\(\)/quote_literal($variables->{lc $1})/ge;
	return $query;
}

# The output and the errors of "$select", to which the recipe's rows are "recipe".
sub attempt
{
	my ($self, $recipe, $select, %variables) = @_;

	%variables = (during => '(,)', selector => '{service_name="' . ($variables{service} // '') . '"}', %variables);
	my $query = $self->query_of($recipe, \%variables);
	my $settings = join '',
	  map { "\\set $_ " . quote_literal($variables{$_} =~ s/\\/\\\\/gr) . "\n" } keys %variables;
	my (undef, $output, $errors) =
	  $self->{node}->psql('postgres', "${settings}WITH recipe AS MATERIALIZED ($query) $select");

	return ($output, $errors);
}

# The output alone.  A warning is as fatal as an error.
sub run
{
	my ($self, @arguments) = @_;
	my ($output, $errors) = $self->attempt(@arguments);

	croak $errors if $errors;
	return $output;
}

# A test that "run", with the remaining arguments, has this output.
sub gives
{
	my ($self, $name, $expected, @arguments) = @_;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return is($self->run(@arguments), $expected, $name);
}

sub errors
{
	my ($self, $recipe, %variables) = @_;

	return ($self->attempt($recipe, 'TABLE recipe', %variables))[1];
}

# Runs the shell commands below a heading in a folder, and returns what they printed.
sub run_commands
{
	my ($self, $heading, $folder) = @_;
	my ($script) = @{ read_page('sh')->{$heading} } or croak "no commands in \"$heading\"";

	use_node($self->{node});
	my $result = outcome_of([ 'env', "--chdir=$folder", 'sh', '-ec', $script ]);

	croak "$heading: $result->{err}" if $result->{status} ne '0';
	return $result;
}

sub queries_not_run
{
	my ($self) = @_;

	return grep { !$self->{was_run}{$_} } map { @$_ } values %{ $self->{queries} };
}

1;
