/* profilex symbols: names for native frames into the store, each file in a transaction of its own.
 */
#include "cli/commands/commands.h"
#include "cli/elf/binary.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/table.h"

/* So that a row can be dumped as text, and pass a coordinator. */
#define MAX_SYMBOLS_SIZE 500000000

typedef enum result
{
	STORED,
	KNOWN,
	STRIPPED,
	SKIPPED,
	FAILED,
	RESULT_COUNT
} result;

static const struct
{
	const char *name;
	const char *summary;
} results[RESULT_COUNT] = {
	[STORED] = {"stored"},
	[KNOWN] = {"known", "already stored"},
	[STRIPPED] = {"stripped", "without symbols"},
	[SKIPPED] = {"skipped", "not ELF programs or libraries"},
	[FAILED] = {"failed", "failed"},
};

typedef struct outcome
{
	result result;
	px_exit_status status;
	const char *error;
	const char *build_id;
} outcome;

static outcome
refuse(const px_input *input, const char *problem)
{
	px_say("error", input->name, problem);
	return (outcome){FAILED, PX_EXIT_FAILED, problem};
}

static outcome
send_symbols(const px_arguments *arguments, const px_input *input, const px_binary *binary)
{
	px_buffer name = {&px_program_arena};
	outcome file = {FAILED};
	PGresult *rows;

	px_put_repaired(&name, px_text_after_last(px_text_of(input->name), '/'));
	rows = px_try_query(
		&(px_query){
			"SELECT id, profilex.store_symbols(id, $5, $1, $2)::int AS is_new FROM COALESCE($3,"
			" pg_catalog.left(pg_catalog.encode(pg_catalog.sha256($4), 'hex'), 32)) id",
			{
				{arguments->options[PX_OPTION_SERVICE]},
				{px_buffer_string(&name)},
				{binary->build_id},
				{.bytes = binary->fingerprint},
				{.bytes = binary->symbols},
			},
			input->name,
		},
		&file.status);
	if (file.status == PX_EXIT_OK)
	{
		file.result = px_get_integer(rows, 0, "is_new") ? STORED : KNOWN;
		file.build_id = px_format("%s", px_get_text(rows, 0, "id"));
	}
	else
		file.error = px_error_message(rows);
	PQclear(rows);
	return file;
}

/* A folder may hold anything.  Only a file that was named must be of use. */
static outcome
store_file(const px_arguments *arguments, const px_input *input, px_arena *arena)
{
	px_binary binary = px_read_binary(arena, input);

	if (binary.is_foreign && input->is_in_folder)
		return (outcome){SKIPPED};
	if (binary.problem)
		return refuse(input, binary.problem);
	if (binary.symbols.size > MAX_SYMBOLS_SIZE)
		return refuse(input, "its symbols are more than the 500 MB that can be stored");
	if (binary.symbols.data == NULL)
	{
		if (!input->is_in_folder)
			px_say("warning", input->name, "it is stripped: give its debug file");
		return (outcome){STRIPPED,
						 .build_id = binary.build_id ? px_format("%s", binary.build_id) : NULL};
	}
	if (binary.build_id == NULL)
		px_say("warning", input->name,
			   "it has no build id, so only OpenTelemetry's recordings of this very file get names;"
			   " link with --build-id");
	if (binary.missing_file)
		px_say(
			"warning", input->name,
			px_format("its inlined calls are in \"%s\", which was not found", binary.missing_file));
	return send_symbols(arguments, input, &binary);
}

static void
put_summary(px_buffer *report, const size_t *counts, size_t file_count)
{
	px_put_format(report, "Stored the symbols of %zu", counts[STORED]);
	if (counts[STORED] < file_count)
		px_put_format(report, " of %zu", file_count);
	px_put_format(report, file_count == 1 ? " file" : " files");
	for (result kind = KNOWN; kind < RESULT_COUNT; kind++)
		if (counts[kind] > 0)
			px_put_format(report, "; %zu %s", counts[kind], results[kind].summary);
	px_put_format(report, ".\n");
}

static px_exit_status
store_files(const px_arguments *arguments, px_inputs inputs, px_buffer *report)
{
	static const px_heading headings[] = {{"file"}, {"build_id"}, {"result"}, {"error"}};
	px_table table = PX_TABLE(headings);
	px_progress progress = px_progress_start(inputs);
	px_arena arena = {px_program_arena.host};
	px_exit_status status = PX_EXIT_OK;
	size_t counts[RESULT_COUNT] = {0};

	for (const px_input *input = inputs.items; input < inputs.items + inputs.count; input++)
	{
		outcome file = {FAILED, status, "not tried"};

		/* After a failure that is not the fault of one file, the others would fail too. */
		if (status == PX_EXIT_OK || status == PX_EXIT_FAILED)
		{
			file = store_file(arguments, input, &arena);
			px_arena_reset(&arena);
			px_progress_advance(&progress, input);
		}
		if (file.status != PX_EXIT_OK)
			status = file.status;
		counts[file.result]++;
		px_add_cell(&table, input->name);
		px_add_cell(&table, file.build_id);
		px_add_cell(&table, results[file.result].name);
		px_add_cell(&table, file.error);
	}
	if (px_layout_of(arguments) == PX_ALIGNED)
		put_summary(report, counts, inputs.count);
	else
		px_put_table(report, &table, px_layout_of(arguments));
	return status;
}

static px_exit_status
run(const px_arguments *arguments)
{
	px_inputs inputs = px_list_inputs(arguments, PX_NO_SIDE);
	px_output output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_buffer report = {&px_program_arena};
	px_exit_status status;

	px_connect(arguments);
	status = store_files(arguments, inputs, &report);
	px_output_write(&output, px_buffer_text(&report));
	return status;
}

const px_command px_symbols_command = {
	.name = "symbols",
	.operands = "BINARY...",
	.summary = "store names for the addresses in native code",
	.description =
		"Stores the names, lines and inlined calls of ELF programs, libraries and debug\n"
		"files, by build id.  They name the frames of past and future recordings, of\n"
		"--service or else of every service that you may write.  It is safe to repeat,\n"
		"and a stripped copy does not replace a fuller one.\n",
	.options = PX_TAKES(SERVICE) | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
