/* profilex export: stored recordings, or local ones, in a format that other tools read. */
#include "cli/analysis.h"
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/results.h"

#define STORE_OPTIONS (PX_TAKES(SERVICE) | PX_TAKES(INSTANCE))
#define FILE_OPTIONS (PX_TAKES_TEXT_OPTIONS | PX_TAKES(THREAD))

typedef struct export_format
{
	const char *name;
	uint64_t refused_options;
	bool suits_terminal;
	bool has_labels;
	void (*write)(px_output *output, const px_arguments *arguments, const px_loaded *loaded);
} export_format;

static void
write_pprof(px_output *output, const px_arguments *arguments, const px_loaded *loaded)
{
	px_bytes profile = loaded->profile;
	const char *event = arguments->options[PX_OPTION_EVENT];
	const char *measure = arguments->options[PX_OPTION_MEASURE];
	px_arguments counting = *arguments;

	/* pprof keeps unlike units apart, so the check for an empty result must not add weights. */
	counting.options[PX_OPTION_MEASURE] = measure ? measure : "samples";
	if (event || measure || px_has_any_option(arguments, PX_TAKES(FOCUS) | PX_TAKES(IGNORE)))
		profile = px_analyse(&counting, loaded).profile;
	px_write_document(output, &(px_query){"SELECT profilex.to_pprof($1, $2, $3)",
										  {{.bytes = profile}, {event}, {measure}}});
}

static void
write_collapsed(px_output *output, const px_arguments *arguments, const px_loaded *loaded)
{
	px_analysis analysis = px_analyse(arguments, loaded);
	px_query query = {
		"SELECT profilex.to_collapsed($1, $2, $3)",
		{
			{.bytes = analysis.profile},
			{analysis.event},
			{arguments->options[PX_OPTION_MEASURE]},
		},
	};

	px_write_document(output, &query);
}

static const export_format formats[] = {
	{"pprof", PX_TAKES(TITLE), false, true, write_pprof},
	{"collapsed", PX_TAKES(TITLE), true, false, write_collapsed},
	{"html", 0, false, false, px_write_flamegraph},
};

static const export_format *
choose_format(const px_arguments *arguments)
{
	const char *name = arguments->options[PX_OPTION_FORMAT];

	px_require_option(arguments, PX_OPTION_FORMAT);
	for (const export_format *format = formats; format < formats + px_lengthof(formats); format++)
		if (strcmp(name, format->name) == 0)
		{
			px_refuse_options(arguments, format->refused_options,
							  px_format("with --format=%s", name));
			return format;
		}
	px_fail_usage(arguments,
				  px_format("--format needs pprof, collapsed or html, not \"%s\"", name));
}

static px_bytes
fetch_stored_profile(const px_arguments *arguments)
{
	const char *const *options = arguments->options;
	bool is_filtered = options[PX_OPTION_FROM] || options[PX_OPTION_UNTIL] ||
					   options[PX_OPTION_LABEL] || options[PX_OPTION_INSTANCE];
	px_bytes profile = px_fetch_bytes(&(px_query){
		"SELECT profilex.service_profile($1, pg_catalog.tstzrange($2, $3), $4, $5)",
		{
			{options[PX_OPTION_SERVICE]},
			{options[PX_OPTION_FROM]},
			{options[PX_OPTION_UNTIL]},
			{options[PX_OPTION_LABEL]},
			{options[PX_OPTION_INSTANCE]},
		},
	});

	if (profile.data == NULL)
		px_die(PX_EXIT_FAILED, NULL,
			   px_format("service \"%s\" has no %srecordings", options[PX_OPTION_SERVICE],
						 is_filtered ? "matching " : ""),
			   options[PX_OPTION_FROM] || options[PX_OPTION_UNTIL] ? PX_START_HINT : NULL);
	return profile;
}

static px_exit_status
run(const px_arguments *arguments)
{
	const char *service = arguments->options[PX_OPTION_SERVICE];
	const export_format *format = choose_format(arguments);
	px_source source = {0};
	px_loaded loaded;
	px_output output;

	if (arguments->path_count > 0)
		px_refuse_options(arguments, STORE_OPTIONS, "with files");
	if (service)
		px_refuse_options(arguments, FILE_OPTIONS | PX_TAKES(SELECT) | PX_TAKES_BASE_OPTIONS,
						  "with --service");
	else
	{
		px_refuse_options(arguments, PX_TAKES(INSTANCE), "without --service");
		source = px_find_source(arguments);
		source.keeps_samples = format->has_labels;
	}
	output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	if (!format->suits_terminal)
		px_refuse_terminal(&output, format->name);

	px_connect(arguments);
	loaded = service ? (px_loaded){fetch_stored_profile(arguments), service}
					 : px_load_less_base(arguments, &source);
	format->write(&output, arguments, &loaded);
	return PX_EXIT_OK;
}

const px_command px_export_command = {
	.name = "export",
	.operands = "--format=FORMAT {FILE... | --select=SELECTOR}",
	.summary = "write stored or local recordings as pprof, collapsed stacks or HTML",
	.description =
		"Writes the merge of local files, or of the stored recordings of --select or --service.\n"
		"Without --event or --measure, pprof has every event; other formats have the default one.\n",
	.options = STORE_OPTIONS | PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(FORMAT) | PX_TAKES(TITLE) |
			   PX_TAKES(OUTPUT),
	.run = run,
};
