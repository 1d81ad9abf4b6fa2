/* Finding and reading files. */
#include "cli/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

/* A message to the server has to stay under 1 GiB. */
#define MAX_FILE_SIZE 1000000000
#define TOO_LARGE "file is larger than the 1 GB that can be sent to a server"

#define READ_SIZE (256 * 1024)

static const char *
could_not_read(int error_number)
{
	return px_format("could not read: %s", strerror(error_number));
}

static void
add_input(px_inputs *inputs, px_input input)
{
	inputs->items = px_reserve(&px_program_arena, inputs->items, inputs->count + 1, sizeof(input));
	input.name = px_format("%s", input.name);
	inputs->items[inputs->count++] = input;
}

static void
add_file(px_inputs *inputs, const char *path, bool is_in_folder)
{
	struct stat file;

	if (stat(path, &file) != 0)
		add_input(inputs, (px_input){path, .problem = could_not_read(errno)});
	else if (S_ISREG(file.st_mode) && file.st_size > MAX_FILE_SIZE)
		add_input(inputs, (px_input){path, .is_in_folder = is_in_folder, .problem = TOO_LARGE});
	else if (S_ISREG(file.st_mode))
		add_input(inputs, (px_input){path, .is_in_folder = is_in_folder, .size = file.st_size});
	else if (!is_in_folder)
		add_input(inputs, (px_input){path});
	else
	{
		/* A pipe could block for ever, and a link to a folder could lead in a circle. */
		px_say("warning", path, "skipped, as it is not a regular file");
	}
}

static int
compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Debug packages put their files in .build-id. */
static bool
is_hidden(const char *name)
{
	return name[0] == '.' && strcmp(name, ".build-id") != 0;
}

static void
add_folder(px_inputs *inputs, char *path)
{
	FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
						 compare_entries);
	size_t count_before = inputs->count;
	FTSENT *entry;

	while (walk && (entry = fts_read(walk)) != NULL)
	{
		if (entry->fts_level > FTS_ROOTLEVEL && is_hidden(entry->fts_name))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
			add_input(inputs,
					  (px_input){entry->fts_path, .problem = could_not_read(entry->fts_errno)});
		else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
			add_file(inputs, entry->fts_path, true);
	}

	/* At the true end of a walk, fts_read clears errno. */
	if (errno != 0)
		add_input(inputs, (px_input){path, .problem = could_not_read(errno)});
	else if (inputs->count == count_before)
		add_input(inputs, (px_input){path, .problem = "folder has no files"});
	if (walk)
		fts_close(walk);
}

static void
add_standard_input(px_inputs *inputs, const px_arguments *arguments, int position)
{
	for (int i = 0; i < position; i++)
		if (strcmp(arguments->paths[i], "-") == 0)
			px_fail_usage(arguments, "standard input can be read only once");
	add_input(inputs, (px_input){"standard input", .is_standard_input = true});
}

static void
refuse_to_overwrite(const px_arguments *arguments, px_inputs inputs)
{
	const char *path = arguments->options[PX_OPTION_OUTPUT];
	struct stat output;
	struct stat input;

	if (path == NULL || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
		return;
	for (size_t i = 0; i < inputs.count; i++)
		if (stat(inputs.items[i].name, &input) == 0 && input.st_dev == output.st_dev &&
			input.st_ino == output.st_ino)
			px_fail_usage(arguments, px_format("\"%s\" is both an input and the output", path));
}

static void
add_path(px_inputs *inputs, const px_arguments *arguments, int position)
{
	char *path = arguments->paths[position];
	struct stat file;

	if (strcmp(path, "-") == 0)
		add_standard_input(inputs, arguments, position);
	else if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
		add_folder(inputs, path);
	else
		add_file(inputs, path, false);
}

px_inputs
px_list_inputs(const px_arguments *arguments, px_option side)
{
	px_inputs inputs = {0};

	for (int i = 0; i < arguments->path_count; i++)
		if (arguments->path_sides[i] == side)
			add_path(&inputs, arguments, i);
	if (inputs.count == 0)
		px_fail_usage(arguments, "no file given");
	refuse_to_overwrite(arguments, inputs);
	return inputs;
}

static const char *
read_to_end(int descriptor, px_buffer *contents)
{
	while (contents->size <= MAX_FILE_SIZE)
	{
		ssize_t size = read(descriptor, px_buffer_room(contents, READ_SIZE), READ_SIZE);

		if (size <= 0)
			return size == 0 ? NULL : could_not_read(errno);
		contents->size += size;
	}
	return TOO_LARGE;
}

const char *
px_read_input(const px_input *input, px_buffer *contents)
{
	const char *problem;
	int descriptor;

	contents->size = 0;
	if (input->problem)
		return input->problem;
	if (input->is_standard_input)
		return read_to_end(STDIN_FILENO, contents);
	descriptor = open(input->name, O_RDONLY | O_NOCTTY);
	if (descriptor < 0)
		return could_not_read(errno);
	problem = read_to_end(descriptor, contents);
	close(descriptor);
	return problem;
}

const char *
px_name_inputs(px_inputs inputs)
{
	px_text first = px_text_after_last(px_text_of(inputs.items[0].name), '/');
	px_buffer name = {&px_program_arena};

	px_put_repaired(&name, first);
	if (inputs.count > 1)
		px_put_format(&name, " and %zu more", inputs.count - 1);
	return px_buffer_string(&name);
}
