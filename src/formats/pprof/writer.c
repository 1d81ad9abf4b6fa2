/*
 * A frame and the frames inlined into it make one location, as Go's compiler expects of a profile.
 * A module becomes a mapping.  That of a nameless frame has its build id, and spans all addresses,
 * so that an address is an offset in the file.  The id of each record is its number plus one.
 */
#include "formats/pprof/writer.h"

#include "wire/inflate.h"

/* The location that ends at a node, and the node above that location's outermost frame. */
typedef struct placement
{
	uint32_t location_id; /* 0 until it is known */
	uint32_t caller;
} placement;

struct pprof_writer
{
	px_arena *arena;
	const px_strings *names;
	const px_frame *frames;
	const px_node *nodes;
	placement *placements; /* by node */
	px_dict strings;
	px_dict mappings;
	px_dict functions;
	px_dict locations;
	px_buffer key;
	uint64_t *stack;
	Pprof__Label *labels;
	Pprof__Label **label_list;
	px_buffer out;
};

pprof_writer *
px_pprof_writer_create(px_profile *profile, const px_tree *tree)
{
	px_arena *arena = profile->arena;
	pprof_writer *writer = px_alloc(arena, 1, sizeof(pprof_writer));

	*writer = (pprof_writer){
		.arena = arena,
		.names = px_profile_names(profile),
		.frames = px_profile_frames(profile)->items,
		.nodes = tree->nodes,
		.placements = px_alloc_zeroed(arena, tree->count, sizeof(placement)),
		.key = {arena},
		.out = {arena},
	};
	px_dict_init(&writer->strings, arena);
	px_dict_init(&writer->mappings, arena);
	px_dict_init(&writer->functions, arena);
	px_dict_init(&writer->locations, arena);
	px_dict_add(&writer->strings, PX_EMPTY_TEXT);
	return writer;
}

static uint32_t
string_of(pprof_writer *writer, uint32_t name)
{
	return px_dict_add(&writer->strings, px_string(writer->names, name));
}

/* Tells whether the key is new, and so whether its record has yet to be written. */
static bool
assign_id(px_dict *table, const void *key, size_t size, uint64_t *id)
{
	uint32_t fresh = table->strings.count;

	*id = px_dict_add_record(table, key, size) + 1;
	return *id > fresh;
}

/* Calling it symbolized keeps pprof from looking for the binary. */
static uint64_t
mapping_id(pprof_writer *writer, const px_frame *frame)
{
	const uint32_t key[] = {frame->module, frame->build_id};
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.path_text = string_of(writer, frame->module);
	mapping.has_id = mapping.has_path_text = mapping.has_is_symbolized = true;
	mapping.is_symbolized = frame->build_id == 0;
	mapping.has_build_id_text = mapping.has_end_address = !mapping.is_symbolized;
	mapping.build_id_text = mapping.is_symbolized ? 0 : string_of(writer, frame->build_id);
	mapping.end_address = UINT64_MAX;
	if (assign_id(&writer->mappings, key, sizeof(key), &mapping.id))
		px_put_message(&writer->out, PPROF_MAPPINGS, &mapping.base);
	return mapping.id;
}

/* With no symbol beside it, pprof takes a name as demangled and does not shorten it. */
static uint64_t
function_id(pprof_writer *writer, const px_frame *frame)
{
	const uint32_t key[] = {frame->name, frame->file, frame->start_line};
	Pprof__Function function = PPROF__FUNCTION__INIT;

	if (!assign_id(&writer->functions, key, sizeof(key), &function.id))
		return function.id;
	function.name_text = string_of(writer, frame->name);
	function.path_text = string_of(writer, frame->file);
	function.start_line = frame->start_line;
	function.has_id = function.has_name_text = true;
	function.has_path_text = function.path_text != 0;
	function.has_start_line = function.start_line != 0;
	px_put_message(&writer->out, PPROF_FUNCTIONS, &function.base);
	return function.id;
}

static void
put_location(pprof_writer *writer, Pprof__Location *location, uint32_t node)
{
	Pprof__Line *lines = px_alloc(writer->arena, location->n_lines, sizeof(Pprof__Line));

	location->lines = px_alloc(writer->arena, location->n_lines, sizeof(Pprof__Line *));
	for (size_t i = 0; i < location->n_lines; i++, node = writer->nodes[node].parent)
	{
		Pprof__Line *line = location->lines[i] = &lines[i];
		const px_frame *frame = &writer->frames[writer->nodes[node].frame];

		pprof__line__init(line);
		line->function_id = function_id(writer, frame);
		line->line = writer->nodes[node].line;
		line->has_function_id = true;
		line->has_line = line->line != 0;
		if (i + 1 < location->n_lines)
			continue;
		location->mapping_id = mapping_id(writer, frame);
		location->address = frame->offset;
		location->has_address = frame->offset != 0;
	}
	location->has_id = location->has_mapping_id = true;
	px_put_message(&writer->out, PPROF_LOCATIONS, &location->base);
	px_free(writer->arena, location->lines);
	px_free(writer->arena, lines);
}

/* A location has one mapping, and a frame without a source file has only that for its module. */
static bool
joins_caller(const pprof_writer *writer, const px_node *node)
{
	const px_frame *frame = &writer->frames[node->frame];

	return frame->is_inlined && node->parent != PX_ROOT &&
		   (px_string(writer->names, frame->file).size > 0 ||
			frame->module == writer->frames[writer->nodes[node->parent].frame].module);
}

static placement
place(pprof_writer *writer, uint32_t innermost)
{
	Pprof__Location location = PPROF__LOCATION__INIT;
	const px_node *node = &writer->nodes[innermost];

	writer->key.size = 0;
	for (;; node = &writer->nodes[node->parent])
	{
		px_poll(writer->arena->host);
		px_spend(writer->arena->host, 1, PX_PRICE_ENTRY);
		px_put_varint(&writer->key, node->frame);
		px_put_varint(&writer->key, node->line);
		location.n_lines++;
		if (!joins_caller(writer, node))
			break;
	}
	if (assign_id(&writer->locations, writer->key.data, writer->key.size, &location.id))
		put_location(writer, &location, innermost);
	return (placement){location.id, node->parent};
}

static void
set_labels(pprof_writer *writer, Pprof__Sample *sample, const px_context *context)
{
	writer->labels =
		px_reserve(writer->arena, writer->labels, context->label_count, sizeof(Pprof__Label));
	writer->label_list =
		px_reserve(writer->arena, writer->label_list, context->label_count, sizeof(Pprof__Label *));
	for (uint32_t i = 0; i < context->label_count; i++)
	{
		Pprof__Label *label = writer->label_list[i] = &writer->labels[i];

		px_poll(writer->arena->host);
		pprof__label__init(label);
		label->key_text = px_dict_add(&writer->strings, context->labels[i].key);
		label->value_text = px_dict_add(&writer->strings, context->labels[i].value);
		label->has_key_text = label->has_value_text = true;
	}
	sample->labels = writer->label_list;
	sample->n_labels = context->label_count;
}

void
px_pprof_put_sample(pprof_writer *writer, uint32_t node, const px_context *context, int64_t *values,
					size_t count)
{
	Pprof__Sample sample = PPROF__SAMPLE__INIT;

	for (; node != PX_ROOT; node = writer->placements[node].caller)
	{
		px_poll(writer->arena->host);
		if (writer->placements[node].location_id == 0)
			writer->placements[node] = place(writer, node);
		writer->stack =
			px_reserve(writer->arena, writer->stack, sample.n_location_ids + 1, sizeof(uint64_t));
		writer->stack[sample.n_location_ids++] = writer->placements[node].location_id;
	}
	px_spend(writer->arena->host, sample.n_location_ids, PX_PRICE_ITEM);
	if (context)
		set_labels(writer, &sample, context);
	sample.location_ids = writer->stack;
	sample.values = values;
	sample.n_values = count;
	px_put_message(&writer->out, PPROF_SAMPLES, &sample.base);
}

void
px_pprof_put_type(pprof_writer *writer, pprof_field field, px_text name, px_text unit)
{
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

	type.name_text = px_dict_add(&writer->strings, name);
	type.unit_text = px_dict_add(&writer->strings, unit);
	type.has_name_text = type.has_unit_text = true;
	px_put_message(&writer->out, field, &type.base);
}

void
px_pprof_put_number(pprof_writer *writer, pprof_field field, int64_t number)
{
	if (number == 0)
		return;
	px_put_varint(&writer->out, PX_TAG(field, VARINT));
	px_put_varint(&writer->out, number);
}

void
px_pprof_put_text(pprof_writer *writer, pprof_field field, px_text text)
{
	px_pprof_put_number(writer, field, px_dict_add(&writer->strings, text));
}

px_bytes
px_pprof_writer_finish(pprof_writer *writer)
{
	px_buffer gzipped = {writer->arena};

	for (uint32_t i = 0; i < writer->strings.strings.count; i++)
	{
		px_poll(writer->arena->host);
		px_put_varint(&writer->out, PX_TAG(PPROF_STRINGS, LENGTH_PREFIXED));
		px_put_sized(&writer->out, px_dict_get(&writer->strings, i));
	}
	px_put_gzipped(&gzipped, px_buffer_bytes(&writer->out));
	px_buffer_free(&writer->out);
	return px_buffer_bytes(&gzipped);
}
