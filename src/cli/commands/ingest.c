/* profilex ingest: files into the store, each in a transaction of its own. */
#include "cli/amounts.h"
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/table.h"

/* What ingest_all raises for a recording that names none. */
#define NO_SERVICE "22004"

typedef struct outcome
{
	px_exit_status status;
	int64_t profile_id;
	const char *error;
	bool is_repeat;
} outcome;

/* Without its folders, which are nobody else's business. */
static const char *
name_to_store(const px_input *input)
{
	return input->is_standard_input ? NULL : px_name_inputs((px_inputs){(px_input *) input, 1});
}

/* Without --service.  A file counts as a repeat if all its recordings are. */
static outcome
ingest_by_service(const px_arguments *arguments, const px_input *input, px_bytes contents)
{
	outcome file = {0};
	PGresult *result = px_try_query(
		&(px_query){
			"SELECT max(profile_id) AS profile_id, pg_catalog.bool_and(is_repeat) AS is_repeat"
			" FROM profilex.ingest_all($1, NULL, $2, $3, file_name => $4)",
			{
				{.bytes = contents},
				{arguments->options[PX_OPTION_INSTANCE]},
				{arguments->options[PX_OPTION_LABEL]},
				{name_to_store(input)},
			},
			input->name,
		},
		&file.status);
	const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (file.status == PX_EXIT_OK)
	{
		const char *is_repeat = px_get_text(result, 0, "is_repeat");

		file.profile_id = px_get_integer(result, 0, "profile_id");
		file.is_repeat = is_repeat && *is_repeat == 't';
	}
	else
		file.error = px_error_message(result);
	if (code && strcmp(code, NO_SERVICE) == 0)
	{
		px_say("error", NULL, "--service is required");
		file.status = PX_EXIT_USAGE;
	}
	PQclear(result);
	return file;
}

static outcome
ingest_file(const px_arguments *arguments, const px_input *input, px_buffer *contents)
{
	const char *const *options = arguments->options;
	outcome file = {PX_EXIT_FAILED, .error = px_read_input(input, contents)};
	PGresult *result;

	if (file.error)
	{
		px_say("error", input->name, file.error);
		return file;
	}
	if (options[PX_OPTION_SERVICE] == NULL)
		return ingest_by_service(arguments, input, px_buffer_bytes(contents));
	result = px_try_query(
		&(px_query){
			"SELECT profilex.ingest($1, $6, instance => $7, labels => $8, started_at => $9,"
			" keep_original => $10, file_name => $11, " PX_TEXT_ARGUMENTS ") AS profile_id"
			" FROM pg_catalog.set_config('client_min_messages', 'debug1', true)",
			{
				{.bytes = px_buffer_bytes(contents)},
				PX_TEXT_PARAMETERS(options),
				{options[PX_OPTION_SERVICE]},
				{options[PX_OPTION_INSTANCE]},
				{options[PX_OPTION_LABEL]},
				{options[PX_OPTION_STARTED_AT]},
				{options[PX_OPTION_KEEP_ORIGINAL] ? "true" : "false"},
				{name_to_store(input)},
			},
			input->name,
			&file.is_repeat,
		},
		&file.status);
	if (file.status == PX_EXIT_OK)
		file.profile_id = px_get_integer(result, 0, "profile_id");
	else
		file.error = px_error_message(result);
	PQclear(result);
	return file;
}

static void
put_summary(px_buffer *report, size_t stored_count, size_t repeat_count, size_t file_count,
			uint64_t stored_bytes)
{
	px_put_format(report, "Stored %zu", stored_count);
	if (stored_count < file_count)
		px_put_format(report, " of %zu", file_count);
	px_put_format(report, file_count == 1 ? " file" : " files");
	if (stored_count > 0)
		px_put_format(report, " (%s)", px_format_amount((int64_t) stored_bytes, "bytes"));
	if (repeat_count > 0)
		px_put_format(report, "; %zu %s already stored", repeat_count,
					  repeat_count == 1 ? "was" : "were");
	px_put_format(report, ".\n");
}

static px_exit_status
ingest_files(const px_arguments *arguments, px_inputs inputs, px_buffer *report)
{
	static const px_heading headings[] = {{"file"}, {"profile_id", true}, {"error"}};
	px_table table = PX_TABLE(headings);
	px_progress progress = px_progress_start(inputs);
	px_buffer contents = {&px_program_arena};
	px_exit_status status = PX_EXIT_OK;
	size_t stored_count = 0;
	size_t repeat_count = 0;
	uint64_t stored_bytes = 0;
	int64_t last_id = INT64_MIN;

	for (size_t i = 0; i < inputs.count; i++)
	{
		outcome file = {status, .error = "not tried"};

		/* After a failure that is not the fault of one file, the others would fail too. */
		if (status == PX_EXIT_OK || status == PX_EXIT_FAILED)
		{
			file = ingest_file(arguments, &inputs.items[i], &contents);
			px_progress_advance(&progress, &inputs.items[i]);
		}

		/* A shard's word of a repeat does not pass its coordinator, but new ids always rise. */
		if (file.status != PX_EXIT_OK)
			status = file.status;
		else if (file.is_repeat || file.profile_id <= last_id)
			repeat_count++;
		else
		{
			stored_count++;
			last_id = file.profile_id;
			stored_bytes += contents.size;
		}
		px_add_cell(&table, inputs.items[i].name);
		px_add_cell(&table, file.error ? NULL : px_format("%" PRId64, file.profile_id));
		px_add_cell(&table, file.error);
	}
	if (px_layout_of(arguments) == PX_ALIGNED)
		put_summary(report, stored_count, repeat_count, inputs.count, stored_bytes);
	else
		px_put_table(report, &table, px_layout_of(arguments));
	return status;
}

static px_exit_status
run(const px_arguments *arguments)
{
	px_buffer report = {&px_program_arena};
	px_inputs inputs;
	px_output output;
	px_exit_status status;

	/* These are about one recording. */
	if (arguments->options[PX_OPTION_STARTED_AT] || arguments->options[PX_OPTION_KEEP_ORIGINAL])
		px_require_option(arguments, PX_OPTION_SERVICE);
	inputs = px_list_inputs(arguments, PX_NO_SIDE);
	output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_connect(arguments);
	status = ingest_files(arguments, inputs, &report);
	px_output_write(&output, px_buffer_text(&report));
	return status;
}

const px_command px_ingest_command = {
	.name = "ingest",
	.operands = "[--service=NAME] FILE...",
	.summary = "put recordings into the store",
	.description =
		"Stores each recording.  A bad file does not stop the rest, but the exit status\n"
		"is then 1.  It is safe to repeat: a file equal to a stored one counts once.\n"
		"Without --service, an OTLP file is stored under the services that it names.\n"
		"JSON and CSV list each file with its id or its error.\n",
	.options = PX_TAKES(SERVICE) | PX_TAKES(INSTANCE) | PX_TAKES(LABEL) | PX_TAKES(STARTED_AT) |
			   PX_TAKES(KEEP_ORIGINAL) | PX_TAKES_TEXT_OPTIONS | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
