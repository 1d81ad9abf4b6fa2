/* The metadata record is a table of strings, then a tree: root > metadata > class > field >
 * annotation. */
#include "formats/jfr/metadata.h"

#include "core/base/dict.h"
#include "core/base/times.h"
#include "formats/jfr/encoding.h"

#define MAX_ELEMENT_DEPTH 32
#define MAX_UTC_OFFSET_MS (18 * 3600 * 1000)

/* Interned first, so that a word's number in the dictionary is its number here. */
typedef enum word
{
	WORD_CLASS,
	WORD_FIELD,
	WORD_NAME,
	WORD_ID,
	WORD_CONSTANT_POOL,
	WORD_DIMENSION,
	WORD_ANNOTATION,
	WORD_VALUE,
	WORD_REGION,
	WORD_GMT_OFFSET,
	WORD_DST,
	WORD_SIMPLE_TYPE,
	WORD_COUNT
} word;

static const char *const words[WORD_COUNT] = {
	"class",	  "field", "name",	 "id",		  "constantPool", "dimension",
	"annotation", "value", "region", "gmtOffset", "dst",		  "simpleType"};

static const struct
{
	const char *name;
	jfr_shape shape;
	int bits;
} primitives[] = {
	{"long", JFR_VARINT, 64}, {"int", JFR_VARINT, 32},	 {"short", JFR_VARINT, 16},
	{"char", JFR_VARINT, 0},  {"byte", JFR_BYTE, 8},	 {"boolean", JFR_BYTE, 0},
	{"float", JFR_FLOAT, 0},  {"double", JFR_DOUBLE, 0}, {"java.lang.String", JFR_STRING, 0},
};

typedef struct jfr_annotation
{
	uint32_t type;
	uint32_t field;
	px_text class_id;
	px_text value;
} jfr_annotation;

typedef struct parser
{
	jfr_chunk *chunk;
	px_cursor cursor;
	px_dict dict;
	uint32_t *strings; /* numbers in the dictionary */
	size_t string_count;
} parser;

static void
read_strings(parser *parse)
{
	px_arena *arena = parse->chunk->arena;
	px_buffer scratch = {arena};

	px_dict_init(&parse->dict, arena);
	for (int i = 0; i < WORD_COUNT; i++)
		px_dict_add(&parse->dict, px_text_of(words[i]));
	parse->string_count = px_check_count(&parse->cursor, jfr_read_varint(&parse->cursor));
	parse->strings = px_alloc(arena, parse->string_count, sizeof(uint32_t));
	for (size_t i = 0; i < parse->string_count; i++)
		parse->strings[i] = px_dict_add(&parse->dict, px_jfr_read_string(&parse->cursor, &scratch));
}

PX_INLINE uint32_t
read_word(parser *parse)
{
	uint64_t index = jfr_read_varint(&parse->cursor);

	if (index >= parse->string_count)
		px_malformed(parse->cursor.input, parse->cursor.at,
					 "the metadata refers to string %" PRIu64 " of %zu", index,
					 parse->string_count);
	return parse->strings[index];
}

static uint64_t
type_id(const parser *parse, px_text text)
{
	uint64_t id;

	if (text.size > 20 || !px_text_to_number(text, &id))
		px_malformed(parse->cursor.input, parse->cursor.at, "a type id is not a number");
	return id;
}

/* Returns the type's number, or PX_NONE if the id already has one. */
static uint32_t
add_type(parser *parse, const px_text *attributes)
{
	jfr_chunk *chunk = parse->chunk;
	uint32_t number = chunk->type_count;
	jfr_type type = {attributes[WORD_NAME], type_id(parse, attributes[WORD_ID]), number,
					 JFR_STRUCT};

	if (px_map_add(&chunk->type_by_id, type.id, 0, number) != number)
		return PX_NONE;
	type.is_simple = px_text_is(attributes[WORD_SIMPLE_TYPE], "true");
	for (size_t i = 0; i < px_lengthof(primitives); i++)
		if (px_text_is(type.name, primitives[i].name))
		{
			type.shape = primitives[i].shape;
			type.bits = primitives[i].bits;
		}
	chunk->types = px_reserve(chunk->arena, chunk->types, number + 1, sizeof(jfr_type));
	chunk->types[chunk->type_count++] = type;
	return number;
}

static void
add_field(parser *parse, jfr_type *type, const px_text *attributes)
{
	type->fields =
		px_reserve(parse->chunk->arena, type->fields, type->field_count + 1, sizeof(jfr_field));
	type->fields[type->field_count++] = (jfr_field){
		.name = attributes[WORD_NAME],
		.type_id = type_id(parse, attributes[WORD_CLASS]),
		.is_reference = px_text_is(attributes[WORD_CONSTANT_POOL], "true"),
		.is_array = px_text_is(attributes[WORD_DIMENSION], "1"),
	};
}

/* Of the type's latest field. */
static void
add_annotation(jfr_chunk *chunk, const jfr_type *type, const px_text *attributes)
{
	chunk->annotations = px_reserve(chunk->arena, chunk->annotations, chunk->annotation_count + 1,
									sizeof(jfr_annotation));
	chunk->annotations[chunk->annotation_count++] = (jfr_annotation){
		type->number, type->field_count - 1, attributes[WORD_CLASS], attributes[WORD_VALUE]};
}

static int32_t
offset_ms(px_text text)
{
	bool is_negative = px_text_starts_with(text, PX_TEXT("-"));
	uint64_t ms;

	if (text.size == 0 || text.size > 20 ||
		!px_text_to_number(px_text_from(text, is_negative), &ms) || ms > MAX_UTC_OFFSET_MS)
		return 0;
	return is_negative ? -(int32_t) ms : (int32_t) ms;
}

/* "owner" is the type that the parent element declares, or is a field of. */
static void
read_element(parser *parse, int depth, uint32_t owner)
{
	uint32_t name = read_word(parse);
	px_text attributes[WORD_COUNT] = {0};
	uint32_t declared = PX_NONE;

	px_poll(parse->chunk->arena->host);
	if (depth > MAX_ELEMENT_DEPTH)
		px_malformed(parse->cursor.input, parse->cursor.at, "the metadata is nested too deeply");
	for (uint64_t left = jfr_read_varint(&parse->cursor); left > 0; left--)
	{
		uint32_t key = read_word(parse);
		uint32_t value = read_word(parse);

		px_poll(parse->chunk->arena->host);
		if (key < WORD_COUNT)
			attributes[key] = px_dict_get(&parse->dict, value);
	}
	if (name == WORD_CLASS && depth == 2)
		declared = add_type(parse, attributes);
	else if (name == WORD_FIELD && depth == 3 && owner != PX_NONE)
	{
		add_field(parse, &parse->chunk->types[owner], attributes);
		declared = owner;
	}
	else if (name == WORD_ANNOTATION && depth == 4 && owner != PX_NONE)
		add_annotation(parse->chunk, &parse->chunk->types[owner], attributes);
	else if (name == WORD_REGION)
		parse->chunk->utc_offset_s =
			(offset_ms(attributes[WORD_GMT_OFFSET]) + offset_ms(attributes[WORD_DST])) / 1000;
	for (uint64_t left = jfr_read_varint(&parse->cursor); left > 0; left--)
		read_element(parse, depth + 1, declared);
}

/* A field can name a type that is declared further on. */
static void
link_fields(jfr_chunk *chunk, jfr_type *type)
{
	type->is_simple &= type->field_count == 1;
	for (uint32_t i = 0; i < type->field_count; i++)
	{
		jfr_field *field = &type->fields[i];

		px_poll(chunk->arena->host);
		field->type = px_jfr_type(chunk, field->type_id);
		if (type->leading_varints == i && !field->is_array &&
			(field->is_reference || (field->type && field->type->shape == JFR_VARINT)))
			type->leading_varints++;
	}
}

void
px_jfr_read_metadata(jfr_chunk *chunk)
{
	px_cursor records = jfr_cursor_at(chunk, chunk->metadata);
	uint64_t record_type;
	parser parse = {chunk, jfr_read_record(&records, &record_type)};

	if (record_type != JFR_METADATA_RECORD)
		px_malformed(records.input, parse.cursor.at, "the chunk's metadata is not there");

	/* Time, duration and id.  The id is no key for a cache: async-profiler writes a constant. */
	for (int i = 0; i < 3; i++)
		jfr_read_varint(&parse.cursor);
	read_strings(&parse);
	px_map_init(&chunk->type_by_id, chunk->arena);
	read_element(&parse, 0, PX_NONE);
	for (uint32_t i = 0; i < chunk->type_count; i++)
		link_fields(chunk, &chunk->types[i]);
}

static int32_t
unit_ns_of(px_text unit, int32_t default_ns)
{
	if (px_text_is(unit, "TICKS"))
		return 0;
	if (px_text_is(unit, "SECONDS"))
		return PX_NS_PER_SECOND;
	if (px_text_is(unit, "MILLISECONDS"))
		return PX_NS_PER_MS;
	return px_text_is(unit, "MICROSECONDS") ? 1000 : default_ns;
}

void
px_jfr_annotate_fields(jfr_chunk *chunk)
{
	for (size_t i = 0; i < chunk->annotation_count; i++)
	{
		const jfr_annotation *annotation = &chunk->annotations[i];
		jfr_field *field = &chunk->types[annotation->type].fields[annotation->field];
		const jfr_type *class = NULL;
		uint64_t id;

		px_poll(chunk->arena->host);
		if (annotation->class_id.size <= 20 && px_text_to_number(annotation->class_id, &id))
			class = px_jfr_type(chunk, id);
		if (class == NULL)
			continue;
		if (px_jfr_type_is(class, "jdk.jfr.Unsigned"))
			field->is_unsigned = true;
		else if (px_jfr_type_is(class, "jdk.jfr.Timespan"))
		{
			field->sense = JFR_TIMESPAN;
			field->unit_ns = unit_ns_of(annotation->value, 1);
		}
		else if (px_jfr_type_is(class, "jdk.jfr.Timestamp"))
		{
			field->sense = JFR_TIMESTAMP;
			field->unit_ns = unit_ns_of(annotation->value, PX_NS_PER_MS);
		}
	}
}

const jfr_type *
px_jfr_type(const jfr_chunk *chunk, uint64_t id)
{
	uint32_t number = px_map_get(&chunk->type_by_id, id, 0);

	return number == PX_NONE ? NULL : &chunk->types[number];
}

const jfr_field *
px_jfr_field(const jfr_type *type, const char *name)
{
	px_text wanted = px_text_of(name);

	for (uint32_t i = 0; i < type->field_count; i++)
		if (px_text_equal(type->fields[i].name, wanted))
			return &type->fields[i];
	return NULL;
}

bool
px_jfr_type_is(const jfr_type *type, const char *name)
{
	px_text own_name = type->name;

	px_take_prefix(&own_name, "com.oracle.");
	return px_text_is(own_name, name);
}

const jfr_type *
px_jfr_type_named(const jfr_chunk *chunk, const char *name)
{
	for (uint32_t i = 0; i < chunk->type_count; i++)
		if (px_jfr_type_is(&chunk->types[i], name))
			return &chunk->types[i];
	return NULL;
}
