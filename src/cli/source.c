/* The rules by which files, selectors and times make up the two sides of a command. */
#include "cli/source.h"

#define BASE_TIMES (PX_TAKES(BASE_FROM) | PX_TAKES(BASE_UNTIL))

static bool
has_files(const px_arguments *arguments, px_option side)
{
	for (int i = 0; i < arguments->path_count; i++)
		if (arguments->path_sides[i] == side)
			return true;
	return false;
}

static px_source
stored_source(const px_arguments *arguments, const char *selector, const char *from,
			  const char *until)
{
	px_refuse_options(arguments, PX_TAKES(THREAD) | PX_TAKES(LABEL),
					  "with a selector, which can have thread_name and labels itself");
	if (arguments->path_count == 0)
		px_refuse_options(arguments, PX_TAKES_TEXT_OPTIONS, "without files");
	return (px_source){
		px_format("%s%s%s%s%s", selector, from ? " from " : "", from ? from : "",
				  until ? " until " : "", until ? until : ""),
		selector,
		.from = from,
		.until = until,
	};
}

static px_source
local_source(const px_arguments *arguments, px_option side, const char *from, const char *until)
{
	px_inputs files = px_list_inputs(arguments, side);

	return (px_source){px_name_inputs(files), NULL, files, .from = from, .until = until};
}

px_source
px_find_source(const px_arguments *arguments)
{
	const char *const *options = arguments->options;

	if (has_files(arguments, PX_NO_SIDE))
		px_refuse_options(arguments, PX_TAKES(SELECT), "with files");
	if (options[PX_OPTION_SELECT] == NULL)
		return local_source(arguments, PX_NO_SIDE, options[PX_OPTION_FROM],
							options[PX_OPTION_UNTIL]);
	return stored_source(arguments, options[PX_OPTION_SELECT], options[PX_OPTION_FROM],
						 options[PX_OPTION_UNTIL]);
}

bool
px_has_base(const px_arguments *arguments)
{
	return has_files(arguments, PX_OPTION_BASE) ||
		   px_has_any_option(arguments, PX_TAKES(BASE_SELECT) | BASE_TIMES);
}

/* What is not said of the base is as for the other side, if both are files or both are stored. */
px_source
px_find_base(const px_arguments *arguments)
{
	const char *const *options = arguments->options;
	bool is_stored = !has_files(arguments, PX_OPTION_BASE);
	bool shares_times = is_stored == (options[PX_OPTION_SELECT] != NULL) &&
						!px_has_any_option(arguments, BASE_TIMES);
	const char *from = options[shares_times ? PX_OPTION_FROM : PX_OPTION_BASE_FROM];
	const char *until = options[shares_times ? PX_OPTION_UNTIL : PX_OPTION_BASE_UNTIL];

	if (!is_stored)
	{
		px_refuse_options(arguments, PX_TAKES(BASE_SELECT), "with a file as the base");
		return local_source(arguments, PX_OPTION_BASE, from, until);
	}
	if (options[PX_OPTION_SELECT] && !options[PX_OPTION_BASE_SELECT])
		return stored_source(arguments, options[PX_OPTION_SELECT], from, until);
	px_require_option(arguments, PX_OPTION_BASE_SELECT);
	return stored_source(arguments, options[PX_OPTION_BASE_SELECT], from, until);
}
