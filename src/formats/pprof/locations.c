/*
 * Each line of a location is a frame, so inlined calls are expanded.  Names are kept as they are
 * written; a frame without one is named after its source file, or else after its address.
 */
#include "formats/pprof/locations.h"

#include "formats/frame_type.h"
#include "formats/pprof/packages.h"
#include "formats/pprof/records.h"

/* Paths are repeated in the names of frames, so they are cut at Linux's limit. */
#define MAX_PATH_SIZE 4096

typedef struct mapping
{
	const Pprof__Mapping *record;
	px_text basename; /* "data" is NULL until it is used */
	uint32_t module;
	uint32_t build_id; /* PX_NONE until a nameless frame needs it */
} mapping;

typedef struct function
{
	pprof_function record;
	px_frame frame; /* its name is PX_NONE until it is used */
} function;

typedef struct source_file
{
	bool is_known;
	uint32_t name;
	px_frame_type type;
	px_text (*package_of)(px_text function); /* NULL if its language has no packages that we know */
} source_file;

typedef struct step
{
	uint32_t frame;
	uint32_t line;
} step;

typedef struct location
{
	pprof_location record;
	uint32_t first_step; /* outermost first */
	uint32_t step_count; /* 0 until it is used */
} location;

struct pprof_locations
{
	pprof_tables *tables;
	px_builder *builder;
	uint32_t numbered[PPROF_FIELD_END]; /* by field: how many records have the ids 1, 2 and so on */
	px_map places;						/* of the others, by id and field */
	mapping *mappings;
	function *functions;
	source_file *sources; /* by string */
	location *locations;
	pprof_lines lines;
	step *steps;
	uint32_t step_count;
	px_buffer name;
};

static const char *const record_names[] = {
	[PPROF_MAPPINGS] = "mapping",
	[PPROF_LOCATIONS] = "location",
	[PPROF_FUNCTIONS] = "function",
};

static const uint8_t *
start_of(const pprof_locations *from, pprof_field field, uint32_t place)
{
	return from->tables->fields[field].records[place].data;
}

/* PX_NONE if there is no such record. */
PX_INLINE uint32_t
find(const pprof_locations *from, pprof_field field, uint64_t id)
{
	return id - 1 < from->numbered[field] ? id - 1 : px_map_get(&from->places, id, field);
}

/* Ids are usually 1 to n, but may be any numbers in any order. */
static void
define(pprof_locations *from, pprof_field field, uint32_t place, uint64_t id)
{
	px_poll(from->tables->arena->host);
	if (place == from->numbered[field] && id == (uint64_t) place + 1)
		from->numbered[field]++;
	else if (id <= from->numbered[field] || px_map_add(&from->places, id, field, place) != place)
		px_malformed(from->tables->file.input, start_of(from, field, place),
					 "a %s has the id %" PRIu64 ", which is %s", record_names[field], id,
					 id == 0 ? "reserved" : "already taken");
}

PX_INLINE uint32_t
place_of(const pprof_locations *from, pprof_field field, uint64_t id, const uint8_t *referrer)
{
	uint32_t place = find(from, field, id);

	if (place == PX_NONE)
		px_malformed(from->tables->file.input, referrer, "%s %" PRIu64 " is not defined",
					 record_names[field], id);
	return place;
}

static void
read_mappings(pprof_locations *from)
{
	pprof_tables *tables = from->tables;
	uint32_t count = tables->fields[PPROF_MAPPINGS].count;

	from->mappings = px_alloc(tables->arena, count, sizeof(mapping));
	for (uint32_t i = 0; i < count; i++)
	{
		from->mappings[i] = (mapping){px_unpack_message(tables->arena, &pprof__mapping__descriptor,
														px_pprof_record(tables, PPROF_MAPPINGS, i)),
									  .build_id = PX_NONE};
		define(from, PPROF_MAPPINGS, i, from->mappings[i].record->id);
	}
}

static void
read_functions(pprof_locations *from)
{
	pprof_tables *tables = from->tables;
	uint32_t count = tables->fields[PPROF_FUNCTIONS].count;

	from->functions = px_alloc(tables->arena, count, sizeof(function));
	from->sources =
		px_alloc_zeroed(tables->arena, tables->fields[PPROF_STRINGS].count, sizeof(source_file));
	for (uint32_t i = 0; i < count; i++)
	{
		from->functions[i] = (function){
			px_pprof_read_function(px_pprof_record(tables, PPROF_FUNCTIONS, i)), {.name = PX_NONE}};
		define(from, PPROF_FUNCTIONS, i, from->functions[i].record.id);
	}
}

static void
read_locations(pprof_locations *from)
{
	pprof_tables *tables = from->tables;
	uint32_t count = tables->fields[PPROF_LOCATIONS].count;

	from->locations = px_alloc(tables->arena, count, sizeof(location));
	for (uint32_t i = 0; i < count; i++)
	{
		px_cursor bytes = px_pprof_record(tables, PPROF_LOCATIONS, i);
		pprof_location record = px_pprof_read_location(bytes, &from->lines);

		from->locations[i] = (location){record};
		define(from, PPROF_LOCATIONS, i, record.id);
		for (uint32_t line = record.first_line; line < from->lines.count; line++)
			place_of(from, PPROF_FUNCTIONS, from->lines.items[line].function_id, bytes.at);
	}
}

pprof_locations *
px_pprof_read_locations(pprof_tables *tables, px_builder *builder)
{
	px_arena *arena = tables->arena;
	pprof_locations *from = px_alloc(arena, 1, sizeof(pprof_locations));

	*from = (pprof_locations){tables, builder, .lines = {arena}, .name = {arena}};
	px_map_init(&from->places, arena);
	read_mappings(from);
	read_functions(from);
	read_locations(from);
	return from;
}

static uint32_t
valid_line(int64_t line)
{
	return line > 0 && line <= INT32_MAX ? line : 0;
}

/* NULL if there is none: some producers write ids of mappings that they leave out. */
static mapping *
mapping_of(pprof_locations *from, uint64_t id)
{
	uint32_t place = find(from, PPROF_MAPPINGS, id);
	mapping *found;

	if (place == PX_NONE)
		return NULL;
	found = &from->mappings[place];
	if (found->basename.data == NULL)
	{
		px_text path = px_pprof_text(from->tables, found->record->path_text,
									 start_of(from, PPROF_MAPPINGS, place));

		found->basename = px_library_name(path);
		found->module = px_builder_name(from->builder, found->basename);
	}
	return found;
}

static const source_file *
source_of(pprof_locations *from, uint64_t path_text, px_text path)
{
	source_file *source = &from->sources[path_text];

	if (source->is_known)
		return source;
	*source = (source_file){true, px_builder_name(from->builder, path), px_source_frame_type(path)};
	if (px_text_ends_with(path, PX_TEXT(".go")) || px_text_ends_with(path, PX_TEXT(".s")) ||
		px_text_is(path, "<autogenerated>"))
	{
		source->type = PX_FRAME_NATIVE;
		source->package_of = px_go_package;
	}
	else if (px_text_ends_with(path, PX_TEXT(".java")) || px_text_ends_with(path, PX_TEXT(".kt")) ||
			 px_text_ends_with(path, PX_TEXT(".scala")))
		source->package_of = px_java_method_package;
	return source;
}

/* With dots, as the module of a JFR's frame has.  Returns whether the name is Java's. */
static bool
take_slashed_java_package(pprof_locations *from, px_frame *frame, px_text name)
{
	px_text package = px_slashed_java_package(name);

	if (package.size == 0)
		return false;
	from->name.size = 0;
	for (size_t i = 0; i < package.size; i++)
		px_put_byte(&from->name, package.data[i] == '/' ? '.' : package.data[i]);
	frame->module = px_builder_name(from->builder, px_buffer_text(&from->name));
	frame->type = PX_FRAME_MANAGED;
	return true;
}

/* As much of a frame as its function tells.  An anonymous one with a file is left nameless. */
static px_frame
function_frame(pprof_locations *from, uint32_t place)
{
	function *known = &from->functions[place];
	const uint8_t *start = start_of(from, PPROF_FUNCTIONS, place);
	px_text name;
	px_text path;
	const source_file *source;

	if (known->frame.name != PX_NONE)
		return known->frame;
	name = px_pprof_text(from->tables, known->record.name_text, start);
	path = px_pprof_text(from->tables, known->record.path_text, start);
	if (name.size == 0)
		name = px_pprof_text(from->tables, known->record.symbol_text, start);
	if (path.size > 0 && px_text_is(name, "(anonymous)"))
		name = PX_EMPTY_TEXT;
	source = source_of(from, known->record.path_text, path);
	known->frame.name = px_builder_name(from->builder, name);
	known->frame.file = source->name;
	known->frame.start_line = valid_line(known->record.start_line);
	if ((path.size == 0 || source->package_of == px_java_method_package) &&
		take_slashed_java_package(from, &known->frame, name))
		return known->frame;
	known->frame.module = px_builder_name(
		from->builder, source->package_of ? source->package_of(name) : PX_EMPTY_TEXT);
	known->frame.type = source->type != PX_FRAME_UNKNOWN ? source->type : px_named_frame_type(name);
	return known->frame;
}

/* Node's agent has one function for all the anonymous ones of a file, told apart by line. */
static void
put_anonymous_name(px_buffer *name, px_text path, uint32_t line)
{
	px_put_text(name, PX_TEXT("(anonymous) "));
	px_put_text(name, px_utf8_cut(path, MAX_PATH_SIZE));
	if (line != 0)
		px_put_format(name, ":%u", line);
}

static uint32_t
build_id_of(pprof_locations *from, mapping *library)
{
	if (library->build_id == PX_NONE)
		library->build_id = px_builder_name(
			from->builder, px_pprof_text(from->tables, library->record->build_id_text,
										 start_of(from, PPROF_MAPPINGS, library - from->mappings)));
	return library->build_id;
}

/* Puts the name in from->name, and into the frame what symbols would later be found by. */
static void
name_by_address(pprof_locations *from, px_frame *frame, mapping *library, uint64_t address)
{
	if (library && address >= library->record->start_address)
	{
		uint64_t offset = address - library->record->start_address + library->record->file_offset;

		frame->build_id = build_id_of(from, library);
		frame->offset = frame->build_id != PX_NO_NAME ? offset : 0;
		if (library->basename.size > 0)
		{
			px_put_text(&from->name, library->basename);
			px_put_byte(&from->name, '+');
			address = offset;
		}
	}
	px_put_format(&from->name, "0x%" PRIx64, address);
}

/* As in our own exports, where the name is for the tools that show no addresses. */
static bool
is_named_by_address(pprof_locations *from, const px_frame *frame, const mapping *library,
					uint64_t address)
{
	if (frame->file != PX_NO_NAME || library == NULL || library->record->is_symbolized ||
		library->record->build_id_text == 0)
		return false;
	from->name.size = 0;
	px_put_text(&from->name, library->basename);
	px_put_format(&from->name, "+0x%" PRIx64,
				  address - library->record->start_address + library->record->file_offset);
	return px_text_equal(px_buffer_text(&from->name),
						 px_dict_get(&from->builder->names, frame->name));
}

/* Fills in what the function left open. */
static void
add_step(pprof_locations *from, const pprof_location *record, px_frame frame, uint32_t line)
{
	px_builder *builder = from->builder;
	mapping *library = mapping_of(from, record->mapping_id);

	px_poll(builder->arena->host);
	if (frame.name == PX_NO_NAME || is_named_by_address(from, &frame, library, record->address))
	{
		from->name.size = 0;
		if (frame.file != PX_NO_NAME)
			put_anonymous_name(&from->name, px_dict_get(&builder->names, frame.file),
							   frame.start_line ? frame.start_line : line);
		else
			name_by_address(from, &frame, library, record->address);
		frame.name = px_builder_name(builder, px_buffer_text(&from->name));
	}
	if (library && frame.type == PX_FRAME_UNKNOWN)
		frame.type = px_library_frame_type(library->basename, PX_EMPTY_TEXT);
	if (library && frame.module == PX_NO_NAME)
		frame.module = library->module;
	from->steps = px_reserve(from->tables->arena, from->steps, from->step_count + 1, sizeof(step));
	from->steps[from->step_count++] = (step){px_builder_frame(builder, &frame), line};
}

static void
add_steps(pprof_locations *from, location *place)
{
	const pprof_location *record = &place->record;

	place->first_step = from->step_count;
	if (record->line_count == 0)
		add_step(from, record, (px_frame){0}, 0);
	for (uint32_t i = record->line_count; i-- > 0;)
	{
		const pprof_line *line = &from->lines.items[record->first_line + i];
		px_frame frame = function_frame(from, find(from, PPROF_FUNCTIONS, line->function_id));

		frame.is_inlined = i + 1 < record->line_count;
		add_step(from, record, frame, valid_line(line->line));
	}
	place->step_count = from->step_count - place->first_step;
}

uint32_t
px_pprof_stack(pprof_locations *from, const uint64_t *ids, size_t count, const uint8_t *sample)
{
	px_builder *builder = from->builder;
	uint32_t node = count > 0 ? PX_ROOT : px_builder_no_stack(builder);
	uint64_t depth = 0;

	while (count-- > 0)
	{
		location *place = &from->locations[place_of(from, PPROF_LOCATIONS, ids[count], sample)];
		const step *steps;

		px_poll(builder->arena->host);
		if (place->step_count == 0)
			add_steps(from, place);
		px_check_stack_depth(builder->arena->host, depth += place->step_count);
		steps = &from->steps[place->first_step];
		for (uint32_t i = 0; i < place->step_count; i++)
			node = px_tree_child(&builder->tree, node, steps[i].frame, steps[i].line);
	}
	px_spend(builder->arena->host, depth, PX_PRICE_PARSED_BYTE);
	return node;
}
