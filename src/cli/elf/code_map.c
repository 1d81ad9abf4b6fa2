/* The ends of all spans cut the code into cells, and each span is painted on those it covers. */
#include "cli/elf/code_map.h"

#include "core/base/map.h"
#include "core/base/sort.h"
#include "formats/demangle.h"
#include "formats/symbols/write.h"

#define MAX_NAME_SIZE 16384

typedef struct painting
{
	const px_code_map *map;
	uint64_t *edges; /* a cell lies between two */
	uint32_t edge_count;

	/* By cell: the number of a span, of a scope and of a span, or PX_NONE. */
	uint32_t *symbols;
	uint32_t *scopes;
	uint32_t *lines;

	px_map text_numbers; /* by the address of a string */
	px_text *texts;
	px_buffer repaired;
	px_buffer demangled;
} painting;

bool
px_add_span(px_code_map *map, px_spans *spans, px_span span)
{
	for (const px_segment *code = map->segments; code < map->segments + map->segment_count; code++)
	{
		if (span.start == 0 || span.start >= span.end || span.start - code->address >= code->size)
			continue;
		px_check_ceiling(map->arena->host, "number of address ranges", spans->count, PX_NONE / 8);
		spans->items = px_reserve(map->arena, spans->items, spans->count + 1, sizeof(span));
		spans->items[spans->count++] = span;
		return true;
	}
	return false;
}

static void
find_edges(painting *paint)
{
	const px_code_map *map = paint->map;
	const px_spans *lists[] = {&map->symbols, &map->scope_spans, &map->lines};
	px_sort_item *ends = NULL;
	size_t count = 0;

	for (size_t list = 0; list < px_lengthof(lists); list++)
		for (uint32_t i = 0; i < lists[list]->count; i++)
		{
			const px_span *span = &lists[list]->items[i];

			ends = px_reserve(map->arena, ends, count + 2, sizeof(px_sort_item));
			if (count == 0 || ends[count - 1].key != span->start)
				ends[count++] = (px_sort_item){span->start};
			ends[count++] = (px_sort_item){span->end};
		}
	px_sort(map->arena, ends, count, NULL, NULL);
	paint->edges = px_alloc(map->arena, count, sizeof(uint64_t));
	for (size_t i = 0; i < count; i++)
		if (i == 0 || ends[i].key != ends[i - 1].key)
			paint->edges[paint->edge_count++] = ends[i].key;
	px_free(map->arena, ends);
}

static uint32_t
first_cell(const painting *paint, const px_span *span)
{
	uint32_t low = 0;

	for (uint32_t left = paint->edge_count; left > 1; left -= left / 2)
		low += paint->edges[low + left / 2] <= span->start ? left / 2 : 0;
	return low;
}

/* The one that starts nearer, and of aliases the one of higher rank. */
static bool
is_better_symbol(const px_span *symbol, const px_span *other)
{
	return symbol->start != other->start ? symbol->start > other->start
										 : symbol->number > other->number;
}

static void
paint_symbols(painting *paint)
{
	const px_span *symbols = paint->map->symbols.items;

	for (uint32_t i = 0; i < paint->map->symbols.count; i++)
		for (uint32_t cell = first_cell(paint, &symbols[i]); paint->edges[cell] < symbols[i].end;
			 cell++)
			if (paint->symbols[cell] == PX_NONE ||
				is_better_symbol(&symbols[i], &symbols[paint->symbols[cell]]))
				paint->symbols[cell] = i;
}

/* Each unit that uses a template describes it.  The linker keeps the code of the first. */
static bool
is_open_to(const painting *paint, uint32_t cell, const px_span *span)
{
	return paint->scopes[cell] == PX_NONE ||
		   paint->map->scopes[paint->scopes[cell]].unit == span->unit;
}

static void
paint_dwarf(painting *paint)
{
	const px_span *scopes = paint->map->scope_spans.items;
	const px_span *lines = paint->map->lines.items;

	for (uint32_t i = 0; i < paint->map->scope_spans.count; i++)
		for (uint32_t cell = first_cell(paint, &scopes[i]); paint->edges[cell] < scopes[i].end;
			 cell++)
			if (is_open_to(paint, cell, &scopes[i]))
				paint->scopes[cell] = scopes[i].number;
	for (uint32_t i = 0; i < paint->map->lines.count; i++)
		for (uint32_t cell = first_cell(paint, &lines[i]); paint->edges[cell] < lines[i].end;
			 cell++)
			if (is_open_to(paint, cell, &lines[i]))
				paint->lines[cell] = i;
}

/* Valid, demangled and of bounded size.  No path looks like a mangled name. */
static px_text
readable(painting *paint, const char *string)
{
	px_arena *arena = paint->map->arena;
	uint32_t fresh = paint->text_numbers.count;
	uint32_t number;

	if (string == NULL)
		return PX_EMPTY_TEXT;
	number = px_map_add(&paint->text_numbers, (uintptr_t) string, 0, fresh);
	if (number == fresh)
	{
		paint->demangled.size = 0;
		px_put_briefly_demangled(&paint->demangled,
								 px_repair(&paint->repaired, px_text_of(string)));
		paint->texts = px_reserve(arena, paint->texts, fresh + 1, sizeof(px_text));
		paint->texts[fresh] =
			px_text_copy(arena, px_utf8_cut(px_buffer_text(&paint->demangled), MAX_NAME_SIZE));
	}
	return paint->texts[number];
}

/* GCC gives a static C++ function only its bare name, and its symbol has the rest. */
static const char *
name_of(const px_code_scope *scope, const char *symbol)
{
	if (scope->parent == PX_NONE && symbol && !scope->is_linkage_name &&
		(scope->name == NULL || strncmp(symbol, "_Z", 2) == 0))
		return symbol;
	return scope->name ? scope->name : "[unknown]";
}

static void
list_calls(painting *paint, uint32_t cell, px_calls *calls)
{
	const px_code_map *map = paint->map;
	const char *symbol = NULL;
	px_span line = {0};

	if (paint->symbols[cell] != PX_NONE)
		symbol = map->symbols.items[paint->symbols[cell]].text;
	if (paint->lines[cell] != PX_NONE)
		line = map->lines.items[paint->lines[cell]];
	if (paint->scopes[cell] == PX_NONE)
	{
		/* libdw sorts a sequence's last row after its end, and so over the code that follows. */
		if (symbol && line.start < map->symbols.items[paint->symbols[cell]].start)
			line = (px_span){0};
		calls->count = symbol != NULL;
		calls->places[0] =
			(px_place){readable(paint, symbol), readable(paint, line.text), line.number};
		return;
	}
	calls->count = map->scopes[paint->scopes[cell]].depth;
	for (uint32_t at = paint->scopes[cell]; at != PX_NONE; at = map->scopes[at].parent)
	{
		const px_code_scope *scope = &map->scopes[at];

		calls->places[scope->depth - 1] =
			(px_place){readable(paint, name_of(scope, symbol)), readable(paint, line.text),
					   line.number, scope->start_line};
		line = (px_span){.text = scope->call_file, .number = scope->call_line};
	}
}

px_bytes
px_write_code_map(px_code_map *map)
{
	painting paint = {map, .repaired = {map->arena}, .demangled = {map->arena}};
	px_symbol_writer *writer;
	px_calls calls;

	if (map->symbols.count == 0 && map->scope_spans.count == 0)
		return (px_bytes){0};
	find_edges(&paint);
	paint.symbols = px_alloc_unset(map->arena, paint.edge_count);
	paint.scopes = px_alloc_unset(map->arena, paint.edge_count);
	paint.lines = px_alloc_unset(map->arena, paint.edge_count);
	px_map_init(&paint.text_numbers, map->arena);
	paint_symbols(&paint);
	paint_dwarf(&paint);

	writer = px_symbol_writer_create(map->arena, map->segments, map->segment_count);
	for (uint32_t cell = 0; cell + 1 < paint.edge_count; cell++)
	{
		list_calls(&paint, cell, &calls);
		if (calls.count > 0)
			px_put_symbol_range(writer, paint.edges[cell], paint.edges[cell + 1], &calls);
	}
	return px_symbol_writer_finish(writer);
}
