# Stripped programs, recordings of them as bare addresses, and what addr2line makes of those.
package NativePrograms;

use strict;
use warnings FATAL => 'all';
no warnings 'portable';    ## no critic (ProhibitNoWarnings)

use Carp qw(croak);
use Exporter qw(import);
use IPC::Run;

our @EXPORT_OK = qw(printed_by build_program pprof_of otlp_of lines_of);

sub printed_by
{
	my ($command, $input) = @_;
	my ($output, $errors);

	IPC::Run::run($command, \($input // ''), \$output, \$errors) or croak "@$command: $errors";
	return $output;
}

# Leaves PATH, PATH.debug and PATH.stripped, and runs the last.  Addresses are those of the process.
sub build_program
{
	my ($path, @compiler) = @_;
	my %program = (path => $path);

	printed_by([ @compiler, '-g', '-o', $path ]);
	printed_by([ qw(objcopy --only-keep-debug --compress-debug-sections), $path, "$path.debug" ]);
	printed_by([ 'strip', '-o', "$path.stripped", $path ]);

	my $headers = printed_by([ qw(readelf --wide --notes --segments --syms), $path ]);
	my $run = printed_by(["$path.stripped"]);
	my ($load_address) = $run =~ /^(\w+)-.*\.stripped$/m;

	($program{build_id}) = $headers =~ /Build ID: (\w+)/;
	@program{qw(start end offset)} = map { hex } $run =~ /^(\w+)-(\w+) r-xp (\w+) .*\.stripped$/m;
	$program{bias} = hex($load_address) - hex(($headers =~ /^ +LOAD +\w+ (\w+)/m)[0]);
	$program{returns} =
	  [ grep { $_ >= $program{start} && $_ < $program{end} } map { hex } $run =~ /^return (\w+)/mg ];

	# The program's own functions, as [address, size].  Not its static initializer: addr2line calls
	# an inlined function that has no linkage name by the name of its caller.
	while ($headers =~ /^ *\d+: (\w+) +(\d+) FUNC (?!.*_GLOBAL_).*(?:shop|main)/mg)
	{
		push @{ $program{functions} }, [ $program{bias} + hex $1, $2 ] if $2 > 0;
	}
	return \%program;
}

sub varint
{
	my ($number) = @_;

	return $number < 128 ? chr $number : chr(128 | $number & 127) . varint($number >> 7);
}

# Of pairs of a field's number and its value: a number, or a reference to bytes.
sub message
{
	my @fields = @_;
	my $bytes = '';

	while (my ($field, $value) = splice @fields, 0, 2)
	{
		$bytes .= ref $value ? varint($field << 3 | 2) . varint(length $$value) . $$value
		  : varint($field << 3) . varint($value);
	}
	return \$bytes;
}

# A sample for each stack of addresses, leaf first.  The first weighs 1, the next 2, and so on.
sub pprof_of
{
	my ($program, @stacks) = @_;
	my %addresses = map { $_ => 1 } map { @$_ } @stacks;
	my $weight = 0;

	return ${
		message(
			1 => message(1 => 1, 2 => 2),
			(map { (2 => message((map { (1 => $_) } @$_), 2 => ++$weight)) } @stacks),
			3 => message(1 => 1, 2 => $program->{start}, 3 => $program->{end}, 4 => $program->{offset}, 5 => 3, 6 => 4),
			(map { (4 => message(1 => $_, 2 => 1, 3 => $_)) } sort keys %addresses),
			map { (6 => \$_) } '', 'cpu', 'nanoseconds', '/opt/shop', $program->{build_id})
	};
}

# One stack, as the eBPF profiler sends it of a file that has no build id.
sub otlp_of
{
	my ($program, $file_hash, @stack) = @_;
	my $none = \'';
	my $profile = message(1 => message(1 => 1, 2 => 2), 2 => message(1 => 1, 4 => \varint(1)));
	my $dictionary = message(
		1 => $none,
		1 => message(1 => $program->{start}, 2 => $program->{end}, 3 => $program->{offset}, 4 => 3, 5 => \varint(1)),
		(map { (2 => $_) } $none, map { message(1 => 1, 2 => $_) } @stack),
		3 => $none,
		4 => $none,
		(map { (5 => \$_) } '', 'cpu', 'nanoseconds', 'shop', 'process.executable.build_id.htlhash'),
		6 => $none,
		6 => message(1 => 4, 2 => message(1 => \$file_hash)),
		7 => $none,
		7 => message(1 => \join '', map { varint($_) } 1 .. @stack));

	return ${ message(1 => message(2 => message(2 => $profile)), 2 => $dictionary) };
}

# Those stacks by line, as in {'main:12;work:3' => weight}.
sub lines_of
{
	my ($program, @stacks) = @_;
	my $addresses = join '', map { sprintf "%x\n", $_ - $program->{bias} } map { @$_ } @stacks;
	my (undef, @answers) =
	  split /^0x\w+\n/m, printed_by([ qw(addr2line -a -f -i -C -e), $program->{path} ], $addresses x 2);
	my ($weight, %lines);

	# The first time that addr2line meets a function, it may give the symbol's name, as in main.cold.
	splice @answers, 0, @answers / 2;

	for my $stack (@stacks)
	{
		my @frames = join('', splice @answers, 0, scalar @$stack) =~ /(.+\n.+)\n/g;

		$lines{ join ';', reverse map { s/\n.*:([1-9]\d*).*/:$1/r =~ s/\n.*//r } @frames } += ++$weight;
	}
	return \%lines;
}

1;
