/*
 * Each line of a location is a frame.  Names are kept as they are written, but for Java's, which
 * are spelled as the JFR reader spells them.  A frame without one is named after its address.
 */
#include "formats/otlp/stacks.h"

#include "formats/frame_type.h"
#include "formats/java_name.h"
#include "formats/pprof/packages.h"

typedef struct step
{
	uint32_t frame; /* PX_NONE after a location's last */
	uint32_t line;
} step;

/* What a location says of all its frames. */
typedef struct place
{
	uint64_t address; /* in the file, if there is one */
	px_text library;
	px_text build_id;
	px_text runtime; /* such as jvm or native; empty if unknown */
} place;

struct otlp_stacks
{
	px_arena *arena;
	otlp_dictionary *dictionary;
	px_builder *builder;
	px_map known; /* by index and table: a stack's node, and a location's first step */
	step *steps;  /* each location's, outermost first */
	uint32_t step_count;
	otlp_numbers locations;
	otlp_numbers attributes;
	px_buffer name;
};

otlp_stacks *
px_otlp_stacks_create(px_arena *arena, otlp_dictionary *dictionary, px_builder *builder)
{
	otlp_stacks *from = px_alloc(arena, 1, sizeof(otlp_stacks));

	*from = (otlp_stacks){
		arena, dictionary, builder, .locations = {arena}, .attributes = {arena}, .name = {arena}};
	px_map_init(&from->known, arena);
	return from;
}

/* The value of the first of these keys that is among the attributes in a field. */
static px_text
find_attribute(otlp_stacks *from, px_cursor message, uint64_t number, const char *const *keys)
{
	from->attributes.count = 0;
	px_otlp_collect(&from->attributes, message, number);
	for (; *keys; keys++)
		for (uint32_t i = 0; i < from->attributes.count; i++)
		{
			px_pair found = px_otlp_attribute(from->dictionary, from->attributes.items[i]);

			px_poll(from->arena->host);
			px_spend(from->arena->host, 1, PX_PRICE_ITEM);
			if (found.value.size > 0 && px_text_is(found.key, *keys))
				return found.value;
		}
	return PX_EMPTY_TEXT;
}

static void
read_mapping(otlp_stacks *from, uint64_t index, place *into)
{
	static const char *const build_ids[] = {
		"process.executable.build_id.gnu", "process.executable.build_id.go",
		"process.executable.build_id.htlhash", "process.executable.build_id.profiling", NULL};
	px_cursor bytes = px_otlp_entry(from->dictionary, OTLP_MAPPINGS, index);
	otlp_record mapping;
	uint64_t start;
	uint64_t limit;
	px_text path;

	px_otlp_read_record(bytes, &mapping);
	start = px_otlp_number(&mapping.fields[1]);
	limit = px_otlp_number(&mapping.fields[2]);
	path = px_otlp_text(from->dictionary, px_otlp_number(&mapping.fields[4]));
	into->library = px_library_name(path);
	into->build_id = find_attribute(from, bytes, 5, build_ids);

	/* One outside the mapping is relative to the file already. */
	if (into->address >= start && (limit == 0 || into->address < limit))
		into->address += px_otlp_number(&mapping.fields[3]) - start;
}

static uint32_t
valid_line(const otlp_field *field)
{
	return px_otlp_number(field) <= INT32_MAX ? field->value : 0;
}

/* App.main, of a class in no package, has only its capital to tell it from a C function's clone. */
static bool
is_jvm_internal_name(px_text name, bool has_only_name)
{
	px_text class_name = px_text_before(name, '.');
	px_text rest = px_text_from(name, class_name.size);

	if (px_slashed_java_package(name).size > 0)
		return true;
	if (!has_only_name || rest.size < 2 || name.data[0] < 'A' || name.data[0] > 'Z' ||
		memchr(name.data, ':', name.size) || memchr(name.data, ' ', name.size))
		return false;
	return memchr(class_name.data, '$', class_name.size) ||
		   px_text_after_last(name, '.').size + 1 == rest.size;
}

static void
name_java_method(otlp_stacks *from, px_frame *frame, px_text name)
{
	px_text method = px_text_after_last(px_text_before(name, '('), '.');
	size_t class_size =
		method.data > name.data ? (size_t) (method.data - name.data) - 1 : name.size;

	from->name.size = 0;
	px_put_java_class(&from->name, (px_text){name.data, class_size});
	frame->module = px_builder_name(from->builder, px_java_package(px_buffer_text(&from->name)));
	px_put_text(&from->name, px_text_from(name, class_size));
	frame->name = px_builder_name(from->builder, px_buffer_text(&from->name));
	frame->type = PX_FRAME_MANAGED;
}

static void
name_by_address(otlp_stacks *from, px_frame *frame, const place *at)
{
	from->name.size = 0;
	px_put_text(&from->name, at->library);
	px_put_format(&from->name, "%s0x%" PRIx64, at->library.size > 0 ? "+" : "", at->address);
	frame->name = px_builder_name(from->builder, px_buffer_text(&from->name));
	frame->build_id = px_builder_name(from->builder, at->build_id);
	frame->offset = frame->build_id != PX_NO_NAME ? at->address : 0;
}

static bool
is_go(const place *at, px_text path)
{
	return px_text_is(at->runtime, "go") || px_text_ends_with(path, PX_TEXT(".go"));
}

static px_frame_type
type_of(const place *at, px_text name, px_text path)
{
	px_frame_type type;

	if (px_text_is(at->runtime, "kernel"))
		return PX_FRAME_KERNEL;
	if (is_go(at, path) || px_text_is(at->runtime, "rust"))
		return PX_FRAME_NATIVE;
	if (px_text_is(at->runtime, "native"))
		return px_library_frame_type(at->library, name);
	if (at->runtime.size > 0)
		return PX_FRAME_MANAGED;
	type = px_source_frame_type(path);
	if (type == PX_FRAME_UNKNOWN)
		type = px_named_frame_type(name);
	return type == PX_FRAME_UNKNOWN && at->library.size > 0
			   ? px_library_frame_type(at->library, name)
			   : type;
}

static px_text
module_of(const place *at, px_text name, px_text path)
{
	px_text package = PX_EMPTY_TEXT;

	/* The eBPF profiler writes "void java.lang.Thread.run()". */
	if (px_text_is(at->runtime, "jvm") || px_text_ends_with(path, PX_TEXT(".java")))
		package = px_java_method_package(px_text_after_last(px_text_before(name, '('), ' '));
	else if (is_go(at, path))
		package = px_go_package(name);
	return package.size > 0 ? package : at->library;
}

static px_frame
frame_of(otlp_stacks *from, const place *at, uint64_t function_index)
{
	const px_text class_mark = PX_TEXT("_[i]");
	px_builder *builder = from->builder;
	px_frame frame = {0};
	otlp_record function;
	px_text name;
	px_text path;
	bool has_only_name;

	px_otlp_read_record(px_otlp_entry(from->dictionary, OTLP_FUNCTIONS, function_index), &function);
	name = px_otlp_text(from->dictionary, px_otlp_number(&function.fields[1]));
	if (name.size == 0)
		name = px_otlp_text(from->dictionary, px_otlp_number(&function.fields[2]));
	path = px_otlp_text(from->dictionary, px_otlp_number(&function.fields[3]));
	has_only_name = path.size == 0 && at->library.size == 0 && at->runtime.size == 0;
	px_spend(from->arena->host, name.size, PX_PRICE_PARSED_BYTE);
	frame.file = px_builder_name(builder, path);
	frame.start_line = valid_line(&function.fields[4]);
	frame.type = type_of(at, name, path);

	/* async-profiler marks the class that was allocated or waited for. */
	if (has_only_name && name.size > class_mark.size && px_text_ends_with(name, class_mark))
	{
		name.size -= class_mark.size;
		frame.name = px_builder_name(builder, name);
		frame.module = px_builder_name(builder, px_java_type_package(name));
		frame.type = PX_FRAME_CLASS;
	}
	else if (!is_go(at, path) && is_jvm_internal_name(name, has_only_name))
		name_java_method(from, &frame, name);
	else
	{
		frame.module = px_builder_name(builder, module_of(at, name, path));
		if (name.size > 0 || path.size > 0)
			frame.name = px_builder_name(builder, name.size > 0 ? name : path);
		else
			name_by_address(from, &frame, at);
	}
	return frame;
}

static void
add_step(otlp_stacks *from, uint32_t frame, uint32_t line)
{
	from->steps = px_reserve(from->arena, from->steps, from->step_count + 1, sizeof(step));
	from->steps[from->step_count++] = (step){frame, line};
}

/* Lines come innermost first, and all but the last were inlined. */
static void
add_lines(otlp_stacks *from, const place *at, px_cursor location)
{
	uint32_t first = from->step_count;
	px_cursor bytes = px_cursor_over(location, (px_bytes){location.at, 0});
	bool has_more = true;

	px_otlp_next_part(&location, 3, &bytes);
	while (has_more)
	{
		otlp_record line;
		px_frame frame;

		px_otlp_read_record(bytes, &line);
		frame = frame_of(from, at, px_otlp_number(&line.fields[1]));
		frame.is_inlined = has_more = px_otlp_next_part(&location, 3, &bytes);
		add_step(from, px_builder_frame(from->builder, &frame), valid_line(&line.fields[2]));
		px_check_stack_depth(from->arena->host, from->step_count - first);
	}
	for (uint32_t last = from->step_count - 1; first < last; first++, last--)
	{
		step inner = from->steps[first];

		from->steps[first] = from->steps[last];
		from->steps[last] = inner;
	}
	add_step(from, PX_NONE, 0);
}

static uint32_t
first_step_of(otlp_stacks *from, uint64_t index)
{
	static const char *const frame_type[] = {"profile.frame.type", NULL};
	uint32_t first = px_map_add(&from->known, index, OTLP_LOCATIONS, from->step_count);
	otlp_record location;
	px_cursor bytes;
	place at;

	if (first < from->step_count)
		return first;
	bytes = px_otlp_entry(from->dictionary, OTLP_LOCATIONS, index);
	px_otlp_read_record(bytes, &location);
	at.address = px_otlp_number(&location.fields[2]);
	at.runtime = find_attribute(from, bytes, 4, frame_type);
	read_mapping(from, px_otlp_number(&location.fields[1]), &at);
	add_lines(from, &at, bytes);
	return first;
}

uint32_t
px_otlp_stack(otlp_stacks *from, uint64_t index)
{
	px_host *host = from->arena->host;
	uint32_t node = px_map_get(&from->known, index, OTLP_STACKS);
	uint64_t depth = 0;

	if (node != PX_NONE)
		return node;
	from->locations.count = 0;
	px_otlp_collect(&from->locations, px_otlp_entry(from->dictionary, OTLP_STACKS, index), 1);
	node = from->locations.count > 0 ? PX_ROOT : px_builder_no_stack(from->builder);
	for (uint32_t i = from->locations.count; i-- > 0;)
		for (uint32_t next = first_step_of(from, from->locations.items[i]);
			 from->steps[next].frame != PX_NONE; next++)
		{
			px_poll(host);
			px_check_stack_depth(host, ++depth);
			node = px_tree_child(&from->builder->tree, node, from->steps[next].frame,
								 from->steps[next].line);
		}
	px_spend(host, depth, PX_PRICE_LOOKUP);
	return px_map_add(&from->known, index, OTLP_STACKS, node);
}
