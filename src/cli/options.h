/* The command line: which commands and options there are, and what was given. */
#ifndef PX_CLI_OPTIONS_H
#define PX_CLI_OPTIONS_H

#include "cli/program.h"

/* In the order in which --help lists them. */
typedef enum px_option
{
	PX_OPTION_SERVICE,
	PX_OPTION_INSTANCE,
	PX_OPTION_LABEL,
	PX_OPTION_STARTED_AT,
	PX_OPTION_KEEP_ORIGINAL,
	PX_OPTION_SELECT,
	PX_OPTION_FROM,
	PX_OPTION_UNTIL,
	PX_OPTION_THREAD,
	PX_OPTION_COUNTS,
	PX_OPTION_UNIT,
	PX_OPTION_PERIOD,
	PX_OPTION_DURATION,
	PX_OPTION_BASE,
	PX_OPTION_BASE_SELECT,
	PX_OPTION_BASE_FROM,
	PX_OPTION_BASE_UNTIL,
	PX_OPTION_TARGET,
	PX_OPTION_EVENT,
	PX_OPTION_MEASURE,
	PX_OPTION_GRANULARITY,
	PX_OPTION_FOCUS,
	PX_OPTION_IGNORE,
	PX_OPTION_MIN_CHANGE,
	PX_OPTION_FDR,
	PX_OPTION_PER,
	PX_OPTION_LIMIT,
	PX_OPTION_MAX_NODES,
	PX_OPTION_FORMAT,
	PX_OPTION_HTML,
	PX_OPTION_TITLE,
	PX_OPTION_JSON,
	PX_OPTION_CSV,
	PX_OPTION_OUTPUT,

	/* Every command takes the rest. */
	PX_OPTION_HELP,
	PX_OPTION_VERSION,
	PX_OPTION_DBNAME,
	PX_OPTION_HOST,
	PX_OPTION_PORT,
	PX_OPTION_USERNAME,
	PX_OPTION_NO_PASSWORD,
	PX_OPTION_PASSWORD,
} px_option;

#define PX_OPTION_COUNT (PX_OPTION_PASSWORD + 1)

#define PX_NO_SIDE PX_OPTION_COUNT

#define PX_TAKES(name) (UINT64_C(1) << PX_OPTION_##name)
#define PX_TAKES_GENERAL_OPTIONS (PX_TAKES(HELP) | PX_TAKES(VERSION))
#define PX_TAKES_CONNECTION_OPTIONS (~(PX_TAKES(DBNAME) - 1))
#define PX_TAKES_TABLE_OPTIONS (PX_TAKES(JSON) | PX_TAKES(CSV) | PX_TAKES(OUTPUT))
#define PX_TAKES_TEXT_OPTIONS \
	(PX_TAKES(COUNTS) | PX_TAKES(UNIT) | PX_TAKES(PERIOD) | PX_TAKES(DURATION))
#define PX_TAKES_SAMPLE_OPTIONS \
	(PX_TAKES(LABEL) | PX_TAKES(FROM) | PX_TAKES(UNTIL) | PX_TAKES(THREAD))
#define PX_TAKES_BASE_OPTIONS \
	(PX_TAKES(BASE) | PX_TAKES(BASE_SELECT) | PX_TAKES(BASE_FROM) | PX_TAKES(BASE_UNTIL))
#define PX_TAKES_ANALYSIS_OPTIONS \
	(PX_TAKES_TEXT_OPTIONS | PX_TAKES_SAMPLE_OPTIONS | PX_TAKES(SELECT) | PX_TAKES_BASE_OPTIONS | \
	 PX_TAKES(EVENT) | PX_TAKES(MEASURE) | PX_TAKES(FOCUS) | PX_TAKES(IGNORE))

typedef struct px_option_spec
{
	char letter; /* or 0 */
	const char *name;
	const char *value; /* its name in --help; NULL for a flag */
	const char *help;
} px_option_spec;

extern const px_option_spec px_option_specs[PX_OPTION_COUNT];

typedef struct px_command px_command;

typedef struct px_arguments
{
	const px_command *command;

	/* NULL if not given, "" for a flag, for --label a JSON object, and for a length nanoseconds. */
	const char *options[PX_OPTION_COUNT];
	char **paths;
	int path_count;

	/* For each path, the one of --base and --target that it belongs to, or else PX_NO_SIDE. */
	px_option *path_sides;
} px_arguments;

struct px_command
{
	const char *name;
	const char *operands; /* for the usage line */
	const char *summary;
	const char *description;
	uint64_t options;
	px_exit_status (*run)(const px_arguments *arguments);
};

/* "set" is made of PX_TAKES. */
PX_INLINE bool
px_is_among(px_option option, uint64_t set)
{
	return set >> option & 1;
}

extern PX_NORETURN void px_fail_usage(const px_arguments *arguments, const char *message);
extern void px_require_option(const px_arguments *arguments, px_option option);

extern bool px_has_any_option(const px_arguments *arguments, uint64_t set);

/* Whether the option was given with this value, in any letter case. */
extern bool px_option_is(const px_arguments *arguments, px_option option, const char *value);

/* Fails if any option of the set "refused" was given.  The reason reads "with --html". */
extern void px_refuse_options(const px_arguments *arguments, uint64_t refused, const char *reason);

/* The number given, or else "fallback" for a table and 0, which is no limit, for JSON and CSV. */
extern int px_row_limit(const px_arguments *arguments, px_option option, int fallback);

#endif
