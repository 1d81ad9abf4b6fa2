/*
 * The page is a fixed template, which the build makes from src/web, around one JSON object.  That
 * object is the only place where a user's text goes; src/web/flame/profile.js describes it.
 */
#include "formats/html/page.h"

#include "core/views/flame.h"
#include "core/views/top.h"
#include "wire/json.h"

/* The longest string that browsers hold. */
#define MAX_PAGE_SIZE (UINT64_C(500) << 20)

#define DATA_MARK "@DATA@"

/* A tree that is cut comes with this many of each side's top functions, in the tree or not. */
#define MIN_FUNCTIONS 1000

static const char template[] = {
#include "web/page.inc"
};

static void
put_strings(px_buffer *page, const char *key, const px_strings *strings)
{
	px_put_format(page, ",\"%s\":[", key);
	for (uint32_t i = 0; i < strings->count; i++)
	{
		px_put_json_comma(page);
		px_put_json_string(page, px_string(strings, i));
	}
	px_put_byte(page, ']');
}

static void
put_number(px_buffer *page, int64_t number)
{
	px_poll(page->arena->host);
	px_put_json_comma(page);
	px_put_format(page, "%" PRId64, number);
}

static void
put_events(px_buffer *page, const px_selection *sides, int side_count)
{
	px_dict events;

	px_dict_init(&events, page->arena);
	for (const px_selection *side = sides; side < sides + side_count; side++)
		for (uint32_t i = 0; i < side->count; i++)
			px_dict_add(&events, px_selected_series(side, i)->event);
	put_strings(page, "events", &events.strings);
}

/* Numbers the names as it goes, so that only those in use are written. */
static void
put_tree(px_buffer *page, const px_view *view, const px_flame *flame, px_dict *names)
{
	px_put_text(page, PX_TEXT(",\"frames\":["));
	for (uint32_t i = 0; i < flame->count; i++)
		put_number(page, px_dict_add(names, px_view_signature(view, flame->rows[i].node)));
	px_put_text(page, PX_TEXT("],\"depths\":["));
	for (uint32_t i = 0; i < flame->count; i++)
		put_number(page, flame->rows[i].depth);
	px_put_byte(page, ']');
}

/* Where frames of one name differ in type, the greatest number wins, so that order cannot matter.
 */
static void
note_types(px_profile *profile, const px_dict *names, uint8_t *types)
{
	const px_frames *frames = px_profile_frames(profile);

	for (const px_frame *frame = frames->items; frame < frames->items + frames->count; frame++)
	{
		uint32_t name = px_dict_find(names, px_string(px_profile_names(profile), frame->name));

		px_poll(profile->arena->host);
		if (name != PX_NONE && frame->type > types[name])
			types[name] = (uint8_t) frame->type;
	}
}

static void
put_types(px_buffer *page, const px_selection *sides, int side_count, const px_dict *names)
{
	uint8_t *types = px_alloc_zeroed(page->arena, names->strings.count, sizeof(uint8_t));

	for (int side = 0; side < side_count; side++)
		if (sides[side].count > 0)
			note_types(sides[side].profile, names, types);
	px_put_text(page, PX_TEXT(",\"types\":["));
	for (uint32_t i = 0; i < names->strings.count; i++)
		put_number(page, types[i]);
	px_put_byte(page, ']');
}

static void
put_sides(px_buffer *page, const px_selection *sides, int side_count, const px_flame *flame)
{
	px_put_text(page, PX_TEXT(",\"sides\":["));
	for (int side = 0; side < side_count; side++)
	{
		px_put_json_comma(page);
		px_put_text(page, PX_TEXT("{\"unit\":"));
		px_put_json_string(page, px_selection_unit(&sides[side], 1));
		if (sides[side].nature == PX_LEVEL)
			px_put_format(page, ",\"readings\":%" PRId64, sides[side].recordings);
		px_put_text(page, PX_TEXT(",\"self\":["));
		for (uint32_t i = 0; i < flame->count; i++)
			put_number(page, flame->rows[i].self[side]);
		px_put_text(page, PX_TEXT("]}"));
	}
	px_put_byte(page, ']');
}

static void
put_numbers(px_buffer *page, const int64_t *numbers, uint32_t count)
{
	px_put_byte(page, '[');
	for (uint32_t i = 0; i < count; i++)
		put_number(page, numbers[i]);
	px_put_byte(page, ']');
}

static void
put_function_sums(px_buffer *page, const px_top *top, const px_dict *names)
{
	int64_t *self = px_alloc_zeroed(page->arena, names->strings.count, sizeof(int64_t));
	int64_t *total = px_alloc_zeroed(page->arena, names->strings.count, sizeof(int64_t));

	for (uint32_t i = 0; i < top->count; i++)
	{
		uint32_t name = px_dict_find(names, top->rows[i].signature);

		px_poll(page->arena->host);
		if (name == PX_NONE)
			continue;
		self[name] = top->rows[i].self;
		total[name] = top->rows[i].total;
	}
	px_put_json_comma(page);
	px_put_text(page, PX_TEXT("{\"self\":"));
	put_numbers(page, self, names->strings.count);
	px_put_text(page, PX_TEXT(",\"total\":"));
	put_numbers(page, total, names->strings.count);
	px_put_byte(page, '}');
}

/* Sums over a tree that is cut would miss what is spread thinly, so these come from the whole. */
static void
put_functions(px_buffer *page, const px_selection *sides, int side_count, px_dict *names)
{
	px_top tops[PX_SIDES] = {0};

	for (int side = 0; side < side_count; side++)
	{
		if (sides[side].count > 0)
			tops[side] = px_top_functions(&sides[side], PX_BY_FUNCTION, NULL);
		for (uint32_t i = 0; i < tops[side].count && i < MIN_FUNCTIONS; i++)
			px_dict_add(names, tops[side].rows[i].signature);
	}
	px_put_text(page, PX_TEXT(",\"functions\":["));
	for (int side = 0; side < side_count; side++)
		put_function_sums(page, &tops[side], names);
	px_put_byte(page, ']');
}

static void
put_data(px_buffer *page, const px_selection *sides, int side_count, px_text title,
		 uint32_t max_nodes)
{
	px_view *view = px_view_create(page->arena);
	px_flame flame = px_flame_rows(view, sides, side_count, PX_BY_FUNCTION, max_nodes);
	px_dict names;

	px_dict_init(&names, page->arena);
	px_put_text(page, PX_TEXT("{\"title\":"));
	px_put_json_string(page, title);
	put_events(page, sides, side_count);
	put_tree(page, view, &flame, &names);
	if (max_nodes != PX_ALL_NODES)
		put_functions(page, sides, side_count, &names);
	put_strings(page, "names", &names.strings);
	put_types(page, sides, side_count, &names);
	put_sides(page, sides, side_count, &flame);
	px_put_byte(page, '}');
}

px_text
px_write_flame_data(px_arena *arena, const px_selection *sides, int side_count, uint32_t max_nodes)
{
	px_buffer data = {arena};

	put_data(&data, sides, side_count, PX_EMPTY_TEXT, max_nodes);
	px_check_ceiling(arena->host, "size of the data in bytes", data.size, MAX_PAGE_SIZE);
	return px_buffer_text(&data);
}

px_text
px_write_page(px_arena *arena, const px_selection *sides, int side_count, px_text title)
{
	const char *mark = strstr(template, DATA_MARK);
	px_buffer page = {arena};

	px_put(&page, template, mark - template);
	put_data(&page, sides, side_count, title, PX_ALL_NODES);
	px_put_text(&page, px_text_of(mark + strlen(DATA_MARK)));
	px_check_ceiling(arena->host, "size of the page in bytes", page.size, MAX_PAGE_SIZE);
	return px_buffer_text(&page);
}
