/* yajl does not recurse, and allocates from an arena, so a failure may jump out of a callback. */
#include "formats/json/walk.h"

#include <math.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "core/base/buffer.h"
#include "formats/lines.h"

/* The input is fed in steps, to be cancelled.  yajl scans an unfinished token anew in each. */
#define STEP_BYTES ((size_t) 1 << 20)
#define MAX_TOKEN_BYTES (16 * STEP_BYTES)

#define MAX_NUMBER_SIZE 100

/* A heap profile nests an array and an object for each frame, under a few other levels. */
#define LEVELS_PER_FRAME 2
#define OUTER_LEVELS 64

typedef struct level
{
	const px_json_rule *rule; /* NULL inside what is skipped */
	const px_json_rule *next; /* for the next value in it */
} level;

typedef struct walker
{
	px_json_walk *walk;
	px_host *host;
	px_input input;
	yajl_handle parser;
	const uint8_t *step;
	size_t stalled_bytes; /* fed since the last token */
	level *levels;
	size_t depth;
	px_buffer repaired;
} walker;

static void *
resize_block(void *arena, void *block, size_t size)
{
	return px_resize(arena, block, size, 1);
}

static void *
allocate_block(void *arena, size_t size)
{
	return resize_block(arena, NULL, size);
}

static void
free_block(void *arena, void *block)
{
	px_free(arena, block);
}

static const uint8_t *
position(const walker *from)
{
	return from->step + yajl_get_bytes_consumed(from->parser);
}

static PX_NORETURN void
fail_type(const walker *from, const px_json_rule *rule)
{
	static const char *const names[] = {"an object", "an array", "a string", "a number in range",
										"an index"};
	const px_json_rule *named = rule;

	for (size_t depth = from->depth; named->key == NULL && depth > 0; depth--)
		named = from->levels[depth].rule;
	if (named->key == NULL)
		px_malformed(&from->input, position(from), "the JSON is not %s", names[rule->type]);
	px_malformed(&from->input, position(from), "%s\"%s\" is not %s",
				 named == rule ? "" : "an element of ", named->key, names[rule->type]);
}

static const px_json_rule *
find_rule(const px_json_walk *walk, int parent, const px_text *key)
{
	for (const px_json_rule *rule = walk->rules; rule < walk->rules + walk->rule_count; rule++)
		if (rule->parent == parent &&
			(key ? rule->key && px_text_is(*key, rule->key) : rule->key == NULL))
			return rule;
	return NULL;
}

static level *
start_token(walker *from)
{
	px_poll(from->host);
	px_spend(from->host, 1, PX_PRICE_LOOKUP);
	from->stalled_bytes = 0;
	return &from->levels[from->depth];
}

static int
take(const walker *from, const px_json_rule *rule, px_json_value value)
{
	value.place = rule->place;
	from->walk->take(from->walk, &value);
	return !from->walk->is_done;
}

/* For a value that has no content, or not of the type that its rule wants. */
static int
take_other(const walker *from, const px_json_rule *rule)
{
	if (rule && rule->type != PX_JSON_ANY)
		fail_type(from, rule);
	return rule == NULL || take(from, rule, (px_json_value){0});
}

static double
to_number(const walker *from, const px_json_rule *rule, px_text text)
{
	char digits[MAX_NUMBER_SIZE + 1];
	uint64_t whole;
	double number;
	char *end;

	if (text.size == 0 || text.size > MAX_NUMBER_SIZE)
		fail_type(from, rule);
	if (px_text_to_number(text, &whole))
		return (double) whole;

	/* The server's LC_NUMERIC is always C. */
	px_spend(from->host, 1, PX_PRICE_ENTRY);
	memcpy(digits, text.data, text.size);
	digits[text.size] = '\0';
	number = strtod(digits, &end);
	if (end != digits + text.size || !isfinite(number))
		fail_type(from, rule);
	return number;
}

static int
take_number(const walker *from, const px_json_rule *rule, px_text text)
{
	px_json_value value = {0};

	if (rule == NULL || (rule->type != PX_JSON_NUMBER && rule->type != PX_JSON_INDEX))
		return take_other(from, rule);
	value.number = to_number(from, rule, text);
	if (rule->type == PX_JSON_INDEX)
	{
		if (value.number < 0 || value.number >= PX_NONE || value.number != floor(value.number))
			fail_type(from, rule);
		value.index = (uint32_t) value.number;
	}
	return take(from, rule, value);
}

static int
on_null(void *context)
{
	const px_json_rule *rule = start_token(context)->next;

	return take_other(context, rule && rule->key ? NULL : rule);
}

static int
on_boolean(void *context, int value)
{
	return take_other(context, start_token(context)->next);
}

static int
on_number(void *context, const char *digits, size_t size)
{
	return take_number(context, start_token(context)->next, (px_text){digits, size});
}

static int
on_string(void *context, const unsigned char *data, size_t size)
{
	walker *from = context;
	const px_json_rule *rule = start_token(from)->next;
	px_text text = {(const char *) data, size};

	if (rule == NULL || rule->type != PX_JSON_STRING)
		return take_number(from, rule, text);
	return take(from, rule, (px_json_value){.text = px_repair(&from->repaired, text)});
}

static int
on_key(void *context, const unsigned char *data, size_t size)
{
	walker *from = context;
	level *object = start_token(from);

	if (object->rule)
	{
		px_spend(from->host, 1, PX_PRICE_LOOKUP);
		object->next =
			find_rule(from->walk, object->rule->place, &(px_text){(const char *) data, size});
	}
	return true;
}

static int
enter(walker *from, px_json_type type)
{
	const px_json_rule *rule = start_token(from)->next;
	level inner = {rule};

	if (rule && rule->type != type && rule->type != PX_JSON_ANY)
		fail_type(from, rule);
	if (from->depth > OUTER_LEVELS)
		px_check_stack_depth(from->host, (from->depth - OUTER_LEVELS) / LEVELS_PER_FRAME);
	if (rule && type == PX_JSON_ARRAY)
		inner.next = find_rule(from->walk, rule->place, NULL);
	from->levels = px_reserve(from->repaired.arena, from->levels, ++from->depth + 1, sizeof(level));
	from->levels[from->depth] = inner;
	return rule == NULL || take(from, rule, (px_json_value){0});
}

static int
on_object(void *context)
{
	return enter(context, PX_JSON_OBJECT);
}

static int
on_array(void *context)
{
	return enter(context, PX_JSON_ARRAY);
}

static int
on_end(void *context)
{
	walker *from = context;
	const px_json_rule *rule = start_token(from)->rule;

	from->depth--;
	if (rule && from->walk->finish)
		from->walk->finish(from->walk, rule->place);
	return !from->walk->is_done;
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_end,
	.yajl_start_array = on_array,
	.yajl_end_array = on_end,
};

/* yajl's message is as in "parse error: trailing garbage\n". */
static PX_NORETURN void
fail_syntax(const walker *from)
{
	px_text words = px_trim_end(px_text_of((char *) yajl_get_error(from->parser, 0, NULL, 0)));

	words.size -= px_text_ends_with(words, PX_TEXT("."));
	px_malformed(&from->input, position(from), "the JSON has a %.*s", (int) words.size, words.data);
}

static void
feed(walker *from, px_text text)
{
	while (text.size > 0 && !from->walk->is_done)
	{
		size_t size = text.size < STEP_BYTES ? text.size : STEP_BYTES;

		px_poll(from->host);
		px_check_ceiling(from->host, "size of a JSON value in bytes", from->stalled_bytes,
						 MAX_TOKEN_BYTES);
		from->stalled_bytes += size;
		px_spend(from->host, from->stalled_bytes, PX_PRICE_SCANNED_BYTE);
		from->step = (const uint8_t *) text.data;
		if (yajl_parse(from->parser, from->step, size) == yajl_status_error)
			fail_syntax(from);
		text = px_text_from(text, size);
	}
	if (!from->walk->is_done && yajl_complete_parse(from->parser) == yajl_status_error)
		px_malformed(&from->input, (const uint8_t *) text.data, "the JSON is cut short");
}

void
px_walk_json(px_json_walk *walk, px_bytes bytes)
{
	px_arena scratch = {walk->arena->host};
	yajl_alloc_funcs memory = {allocate_block, resize_block, free_block, &scratch};
	walker from = {
		walk,
		scratch.host,
		{scratch.host, walk->malformed, PX_MALFORMED, bytes},
		.step = bytes.data,
		.levels = px_alloc(&scratch, 1, sizeof(level)),
		.repaired = {&scratch},
	};

	from.levels[0] = (level){.next = find_rule(walk, PX_JSON_TOP, NULL)};
	from.parser = yajl_alloc(&callbacks, &memory, &from);
	yajl_config(from.parser, yajl_dont_validate_strings, 1);
	feed(&from, px_text_body(px_as_text(bytes)));
	px_arena_reset(&scratch);
}

int64_t
px_json_round(const px_json_walk *walk, double number)
{
	if (!(fabs(number) < 0x1p62))
		px_json_fail(walk, "A time or a weight comes to %g, which is out of range.", number);
	return llround(number);
}
