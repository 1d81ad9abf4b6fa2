/* Parsing files on the server, and merging them in batches. */
#include "cli/load.h"

#include "cli/chunks.h"
#include "cli/profile_batch.h"
#include "cli/progress.h"
#include "cli/server.h"

/* Profiles are merged whenever this much has gathered, so that any number of files will do. */
#define BATCH_SIZE (32 * 1024 * 1024)

/* Two arrays go in one message, which has to stay under 1 GiB. */
#define MAX_ARRAY_SIZE 500000000

bool
px_is_increase(const px_loaded *loaded, const char *kind)
{
	return kind && loaded->increased_kinds &&
		   strstr(loaded->increased_kinds, px_format(" %s ", kind));
}

typedef struct parsed_file
{
	px_bytes profile;
	px_text chunks; /* of a JFR */
} parsed_file;

/* A file that has counted parts has been parsed before. */
static parsed_file
parse_contents(const px_arguments *arguments, const px_source *source, const px_input *input,
			   px_bytes contents, const char *counted)
{
	static const char whole[] = "(file).profile";
	static const char sliced[] = "profilex.slice((file).profile,"
								 " CASE WHEN COALESCE($8::timestamptz, $9::timestamptz) IS NOT NULL"
								 " THEN pg_catalog.tstzrange($8, $9) END, $10, $11)";
	const char *const *options = arguments->options;
	bool is_sliced =
		source->from || source->until || options[PX_OPTION_THREAD] || options[PX_OPTION_LABEL];
	bool is_compacted = !source->keeps_samples || source->files.count != 1;
	px_bytes values[2] = {0};

	px_fetch_values(
		&(px_query){
			px_format("SELECT %s(%s), (file).chunks::text"
					  " FROM (SELECT profilex.parse_upload($1, NULL, NULL, NULL, " PX_TEXT_ARGUMENTS
					  ", labels => NULL, counted => $6, file_name => $7) OFFSET 0) p (file)",
					  is_compacted ? "profilex.compact" : "", is_sliced ? sliced : whole),
			{
				{.bytes = contents},
				PX_TEXT_PARAMETERS(options),
				{counted},
				{px_name_inputs((px_inputs){(px_input *) input, 1})},
				{source->from},
				{source->until},
				{options[PX_OPTION_THREAD]},
				{options[PX_OPTION_LABEL]},
			},
			input->name,
			.hides_warnings = counted != NULL,
		},
		values);
	return (parsed_file){values[0], px_as_text(values[1])};
}

/* Leaves out what the tally, if any, has from earlier files.  "data" is NULL if that is all. */
static px_bytes
parse_input(const px_arguments *arguments, const px_source *source, const px_input *input,
			px_chunk_tally *tally)
{
	px_buffer contents = {&px_program_arena};
	const char *problem = px_read_input(input, &contents);
	px_repeats repeats = {0};
	parsed_file file;

	if (problem)
		px_die(PX_EXIT_FAILED, input->name, problem, NULL);
	file = parse_contents(arguments, source, input, px_buffer_bytes(&contents), NULL);
	if (source->other_types)
		px_gather_other_types(source->other_types, px_buffer_bytes(&contents), file.profile);
	if (tally && file.chunks.size > 0)
		repeats = px_tally_chunks(tally, file.chunks);
	if (repeats.counted)
	{
		px_free(&px_program_arena, (void *) file.profile.data);
		file = repeats.has_news ? parse_contents(arguments, source, input,
												 px_buffer_bytes(&contents), repeats.counted)
								: (parsed_file){0};
	}
	px_buffer_free(&contents);
	return file.profile;
}

static void
add_file(px_profile_batch *waiting, const px_arguments *arguments, const px_source *source,
		 const px_input *input, px_chunk_tally *tally)
{
	px_bytes profile = parse_input(arguments, source, input, tally);

	if (profile.data)
		px_batch_add(waiting, profile);
	if (waiting->array.size > MAX_ARRAY_SIZE)
		px_die(PX_EXIT_FAILED, input->name,
			   "the profiles so far are more than the 500 MB that can be sent at once", NULL);
}

static px_loaded
load_files(const px_arguments *arguments, const px_source *source)
{
	px_inputs inputs = source->files;
	bool is_sum = px_option_is(arguments, PX_OPTION_MEASURE, "sum");
	px_loaded loaded = {.name = source->name};
	px_profile_batch waiting = {{&px_program_arena}};
	px_chunk_tally tally = {0};
	px_progress progress;

	if (inputs.count <= 1)
		return (px_loaded){parse_input(arguments, source, &inputs.items[0], NULL), loaded.name};
	px_batch_start(&waiting);
	progress = px_progress_start(inputs);
	for (size_t i = 0; i < inputs.count; i++)
	{
		bool is_due;

		add_file(&waiting, arguments, source, &inputs.items[i], &tally);
		px_progress_advance(&progress, &inputs.items[i]);
		is_due = i + 1 == inputs.count ||
				 (waiting.count > 1 && waiting.array.size > BATCH_SIZE && !loaded.increased_kinds);
		if (is_due && !is_sum)
			loaded.increased_kinds = px_kinds_read_twice(px_batch_array(&waiting));

		/* Readings are sorted by time, so they must all be sent together. */
		if (is_due && !loaded.increased_kinds)
		{
			loaded.profile = px_merge_profiles(px_batch_array(&waiting));
			px_batch_start(&waiting);
			if (i + 1 < inputs.count)
				px_batch_add(&waiting, loaded.profile);
		}
	}
	if (loaded.increased_kinds)
		loaded.profile = px_fetch_bytes(&(px_query){
			"SELECT profilex.increase(profilex.profile(p)) FROM pg_catalog.unnest($1::bytea[]) p",
			{{.bytes = px_batch_array(&waiting)}},
		});
	return loaded;
}

static px_loaded
load_stored(const px_arguments *arguments, const px_source *source)
{
	px_bytes profile = px_fetch_bytes(&(px_query){
		"SELECT profilex.select_profile($1, pg_catalog.tstzrange($2, $3), $4)",
		{{source->selector},
		 {source->from},
		 {source->until},
		 {arguments->options[PX_OPTION_EVENT]}},
	});

	if (profile.data == NULL)
		px_die(PX_EXIT_FAILED, NULL, px_format("no stored recording matches %s", source->name),
			   source->from || source->until ? PX_START_HINT : NULL);
	return (px_loaded){profile, source->name};
}

/* A database without a store, or without symbols for it, leaves the profile as it is. */
static px_loaded
name_frames(px_loaded loaded)
{
	px_bytes named =
		px_fetch_bytes(&(px_query){"SELECT profilex.symbolize($1)", {{.bytes = loaded.profile}}});

	px_free(&px_program_arena, (void *) loaded.profile.data);
	loaded.profile = named;
	return loaded;
}

px_loaded
px_load(const px_arguments *arguments, const px_source *source)
{
	return source->selector ? load_stored(arguments, source)
							: name_frames(load_files(arguments, source));
}

px_loaded
px_load_less_base(const px_arguments *arguments, const px_source *source)
{
	px_source base_source;
	px_loaded loaded = px_load(arguments, source);
	px_loaded *base;

	if (!px_has_base(arguments))
		return loaded;
	base = px_alloc(&px_program_arena, 1, sizeof(px_loaded));
	base_source = px_find_base(arguments);
	*base = px_load(arguments, &base_source);
	loaded.base = base;
	loaded.name = px_format("%s less %s", loaded.name, base->name);
	loaded.profile = px_fetch_bytes(&(px_query){
		"SELECT profilex.subtract($1, $2)",
		{{.bytes = loaded.profile}, {.bytes = base->profile}},
	});
	return loaded;
}

px_bytes
px_load_profiles(const px_arguments *arguments, px_inputs inputs)
{
	px_profile_batch all = {{&px_program_arena}};
	px_progress progress = px_progress_start(inputs);

	px_batch_start(&all);
	for (size_t i = 0; i < inputs.count; i++)
	{
		add_file(&all, arguments, &(px_source){0}, &inputs.items[i], NULL);
		px_progress_advance(&progress, &inputs.items[i]);
	}
	return px_batch_array(&all);
}
