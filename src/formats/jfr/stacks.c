/* Naming frames, and walking stack traces into the tree. */
#include "formats/jfr/stacks.h"

#include "formats/java_name.h"

/* Stands in the table of leaves for a reference that leads to no name. */
#define NO_LEAF (PX_NONE - 1)

#define USUAL_FRAME_BYTES 6
#define CACHE_LINE_BYTES 64

/* The layout of a StackFrame. */
typedef struct frame_plan
{
	jfr_layout layout;
	jfr_slot method;
	jfr_slot line;
	jfr_slot type;
	bool is_four_varints;	 /* as it is from every known writer */
	uint8_t small_types[16]; /* px_frame_type by id; PX_FRAME_UNKNOWN until looked up */
	px_map frames;			 /* by raw method and px_frame_type */
} frame_plan;

typedef struct step
{
	uint32_t frame;
	uint32_t line;
} step;

/* What the methods of a Java class share. */
typedef struct java_class
{
	px_text name;
	uint32_t package; /* one of the builder's names */
} java_class;

struct jfr_stacks
{
	const jfr_chunk *chunk;
	px_builder *builder;
	bool has_native_frames;
	px_map nodes; /* these two by raw number and jfr_slot_space */
	px_map leaves;
	px_map class_places; /* in "classes", by offset and type */
	java_class *classes;
	frame_plan plan;
	step *steps;
	px_buffer name;
	px_buffer class_text;
	px_buffer method_text;
};

jfr_stacks *
px_jfr_stacks_create(const jfr_chunk *chunk, px_builder *builder, bool has_native_frames)
{
	px_arena *arena = chunk->arena;
	jfr_stacks *stacks = px_alloc(arena, 1, sizeof(jfr_stacks));

	*stacks = (jfr_stacks){chunk,
						   builder,
						   has_native_frames,
						   .name = {arena},
						   .class_text = {arena},
						   .method_text = {arena}};
	px_map_init(&stacks->nodes, arena);
	px_map_init(&stacks->leaves, arena);
	px_map_init(&stacks->class_places, arena);
	return stacks;
}

static px_text
class_name(jfr_stacks *stacks, jfr_value class)
{
	return px_jfr_text(stacks->chunk, px_jfr_member(stacks->chunk, class, "name"),
					   &stacks->class_text);
}

static uint32_t
unknown_frame(jfr_stacks *stacks)
{
	return px_builder_named_frame(stacks->builder, PX_TEXT("unknown"), PX_EMPTY_TEXT,
								  PX_FRAME_UNKNOWN);
}

/* async-profiler puts the library where a Java method has its class. */
static uint32_t
native_frame(jfr_stacks *stacks, jfr_value class, px_text function, px_frame_type type)
{
	px_text library = class_name(stacks, class);
	px_text module = px_text_after_last(library, '/');

	if (library.size == 0 && function.size == 0)
		return unknown_frame(stacks);
	if (module.size == 0 && type == PX_FRAME_KERNEL)
		module = PX_TEXT("[kernel]");
	return px_builder_named_frame(stacks->builder, function.size > 0 ? function : library, module,
								  type);
}

static java_class
java_class_of(jfr_stacks *stacks, jfr_value class)
{
	uint32_t fresh = stacks->class_places.count;
	uint32_t place = px_map_add(&stacks->class_places, (uintptr_t) class.type, class.offset, fresh);

	if (place == fresh)
	{
		px_arena *arena = stacks->chunk->arena;
		px_text name;

		stacks->name.size = 0;
		px_put_java_class(&stacks->name, class_name(stacks, class));
		name = px_text_copy(arena, px_buffer_text(&stacks->name));
		stacks->classes = px_reserve(arena, stacks->classes, fresh + 1, sizeof(java_class));
		stacks->classes[fresh] = (java_class){
			name,
			name.size > 0 ? px_builder_name(stacks->builder, px_java_package(name)) : PX_NO_NAME};
	}
	return stacks->classes[place];
}

static uint32_t
java_frame(jfr_stacks *stacks, java_class class, px_text method)
{
	px_frame frame = {.module = class.package, .type = PX_FRAME_MANAGED};

	if (class.name.size == 0 && method.size == 0)
		return unknown_frame(stacks);
	stacks->name.size = 0;
	px_put_text(&stacks->name, class.name);
	if (class.name.size > 0 && method.size > 0)
		px_put_byte(&stacks->name, '.');
	px_put_java_method(&stacks->name, method);
	frame.name = px_builder_name(stacks->builder, px_buffer_text(&stacks->name));
	return px_builder_frame(stacks->builder, &frame);
}

static uint32_t
method_frame(jfr_stacks *stacks, jfr_value method, px_frame_type type)
{
	const jfr_chunk *chunk = stacks->chunk;
	jfr_value class = px_jfr_member(chunk, method, "type");
	px_text name = px_jfr_text(chunk, px_jfr_member(chunk, method, "name"), &stacks->method_text);

	return type == PX_FRAME_MANAGED ? java_frame(stacks, java_class_of(stacks, class), name)
									: native_frame(stacks, class, name, type);
}

/* To the JDK "Native" is a Java method that is declared native; to async-profiler, a C function. */
static px_frame_type
look_up_frame_type(jfr_stacks *stacks)
{
	frame_plan *plan = &stacks->plan;
	px_text name = px_jfr_text(
		stacks->chunk, px_jfr_slot_value(stacks->chunk, &plan->layout, plan->type), &stacks->name);

	if (px_text_is(name, "C++"))
		return PX_FRAME_CPP;
	if (px_text_is(name, "Kernel"))
		return PX_FRAME_KERNEL;
	return stacks->has_native_frames && px_text_is(name, "Native") ? PX_FRAME_NATIVE
																   : PX_FRAME_MANAGED;
}

PX_INLINE px_frame_type
frame_type(jfr_stacks *stacks)
{
	frame_plan *plan = &stacks->plan;
	uint64_t id = jfr_raw(&plan->layout, plan->type);

	if (px_unlikely(id >= px_lengthof(plan->small_types)))
		return look_up_frame_type(stacks);
	if (px_unlikely(plan->small_types[id] == PX_FRAME_UNKNOWN))
		plan->small_types[id] = look_up_frame_type(stacks);
	return plan->small_types[id];
}

/* A whole frame mostly fits one word.  Returns false, without moving, if this one does not. */
PX_INLINE bool
read_four_varints(px_cursor *cursor, uint64_t *raw)
{
	uint64_t word = px_left(cursor) >= 8 ? px_load_word(cursor->at) : PX_VARINT_MARKS;
	uint64_t ends = ~word & PX_VARINT_MARKS;
	uint64_t groups = px_join_varint_groups(word);
	unsigned size = 0;

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++, ends &= ends - 1)
	{
		unsigned start = size;

		if (px_unlikely(ends == 0))
			return false;
		size = (unsigned) __builtin_ctzll(ends) / 8 + 1;
		raw[i] = (groups & ((UINT64_C(1) << 7 * size) - 1)) >> 7 * start;
	}
	cursor->at += size;
	return true;
}

PX_INLINE step
read_frame(jfr_stacks *stacks, px_cursor *cursor)
{
	frame_plan *plan = &stacks->plan;
	uint64_t method;
	px_frame_type type;
	int64_t line;
	uint32_t frame;

	if (!plan->is_four_varints || !read_four_varints(cursor, plan->layout.raw + 1))
		jfr_read_fields(stacks->chunk, cursor, &plan->layout);
	method = jfr_raw(&plan->layout, plan->method);
	line = jfr_integer(&plan->layout, plan->line);
	type = frame_type(stacks);
	frame = px_map_get(&plan->frames, method, type);
	if (px_unlikely(frame == PX_NONE))
		frame = px_map_add(
			&plan->frames, method, type,
			method_frame(stacks, px_jfr_slot_value(stacks->chunk, &plan->layout, plan->method),
						 type));
	return (step){frame, line > 0 && line <= INT32_MAX ? (uint32_t) line : 0};
}

static void
plan_frames(jfr_stacks *stacks, const jfr_type *type)
{
	frame_plan *plan = &stacks->plan;

	px_jfr_spend(stacks->chunk, type->field_count * sizeof(uint64_t));
	*plan = (frame_plan){{type}};
	plan->method = px_jfr_slot(&plan->layout, "method");
	plan->line = px_jfr_number_slot(&plan->layout, "lineNumber");
	plan->type = px_jfr_slot(&plan->layout, "type");
	plan->layout.count = type->field_count; /* to arrive at the next frame */
	plan->layout.raw =
		px_alloc_zeroed(stacks->chunk->arena, jfr_raw_count(&plan->layout), sizeof(uint64_t));
	plan->is_four_varints = type->field_count == 4 && type->leading_varints == 4;
	px_map_init(&plan->frames, stacks->chunk->arena);
}

/* Writers other than the JDK and async-profiler may keep the frames in a pool of their own. */
static step
read_pooled_frame(jfr_stacks *stacks, uint64_t id)
{
	jfr_value entry = px_jfr_pool_entry(stacks->chunk, stacks->plan.layout.type, id);
	px_cursor cursor = jfr_cursor_at(stacks->chunk, entry.offset);
	step found;

	if (entry.type == NULL)
		return (step){method_frame(stacks, entry, PX_FRAME_UNKNOWN)};
	found = read_frame(stacks, &cursor);
	px_jfr_spend(stacks->chunk, jfr_offset_of(stacks->chunk, &cursor) - entry.offset);
	return found;
}

/* Fills stacks->steps, leaf first, and returns their number. */
static size_t
read_frames(jfr_stacks *stacks, jfr_value frames)
{
	const jfr_chunk *chunk = stacks->chunk;
	px_cursor cursor = jfr_cursor_at(chunk, frames.offset);
	size_t depth;
	step *steps;

	if (frames.array == NULL || frames.type == NULL || frames.type->shape != JFR_STRUCT)
		return 0;
	depth = px_check_count(&cursor, jfr_read_varint(&cursor));
	px_check_stack_depth(chunk->arena->host, depth);
	for (size_t ahead = 0; ahead < depth * USUAL_FRAME_BYTES; ahead += CACHE_LINE_BYTES)
		px_prefetch(cursor.at, ahead);
	if (stacks->plan.layout.type != frames.type)
		plan_frames(stacks, frames.type);
	steps = stacks->steps = px_reserve(chunk->arena, stacks->steps, depth, sizeof(step));
	if (frames.array->is_reference)
		for (size_t i = 0; i < depth; i++)
			steps[i] = read_pooled_frame(stacks, jfr_read_varint(&cursor));
	else
		for (size_t i = 0; i < depth; i++)
			steps[i] = read_frame(stacks, &cursor);
	px_jfr_spend(chunk, jfr_offset_of(chunk, &cursor) - frames.offset);
	return depth;
}

static uint32_t
stack_node(jfr_stacks *stacks, const jfr_layout *event, jfr_slot slot)
{
	const jfr_chunk *chunk = stacks->chunk;
	uint32_t node = px_map_get(&stacks->nodes, jfr_raw(event, slot), jfr_slot_space(slot));
	jfr_value trace;
	size_t depth;

	if (node != PX_NONE)
		return node;
	trace = px_jfr_slot_value(chunk, event, slot);
	depth = read_frames(stacks, px_jfr_member(chunk, trace, "frames"));
	node = depth > 0 ? PX_ROOT : px_builder_no_stack(stacks->builder);

	/* A stack that is too deep loses its root end, and what is then its first frame is no root. */
	if (depth > 0 && px_jfr_number(chunk, px_jfr_member(chunk, trace, "truncated")))
		node = px_builder_marker(stacks->builder, PX_TRUNCATED_NAME);
	for (const step *steps = stacks->steps; depth-- > 0;)
		node = px_tree_child(&stacks->builder->tree, node, steps[depth].frame, steps[depth].line);
	return px_map_add(&stacks->nodes, jfr_raw(event, slot), jfr_slot_space(slot), node);
}

static uint32_t
class_frame(jfr_stacks *stacks, jfr_value class)
{
	stacks->name.size = 0;
	px_put_java_class(&stacks->name, class_name(stacks, class));
	if (stacks->name.size == 0)
		return NO_LEAF;
	return px_builder_named_frame(stacks->builder, px_buffer_text(&stacks->name), PX_EMPTY_TEXT,
								  PX_FRAME_CLASS);
}

static uint32_t
leaf_frame(jfr_stacks *stacks, const jfr_site *site, const jfr_layout *event)
{
	uint64_t raw = jfr_raw(event, site->leaf);
	uint32_t space = 2 * jfr_slot_space(site->leaf) + (site->leaf_kind != JFR_METHOD_LEAF);
	uint32_t frame = px_map_get(&stacks->leaves, raw, space);
	jfr_value leaf;

	if (frame != PX_NONE)
		return frame;
	leaf = px_jfr_slot_value(stacks->chunk, event, site->leaf);
	if (leaf.type == NULL)
		frame = NO_LEAF;
	else if (site->leaf_kind == JFR_CLASS_LEAF)
		frame = class_frame(stacks, leaf);
	else if (site->leaf_kind == JFR_OBJECT_LEAF)
		frame = class_frame(stacks, px_jfr_member(stacks->chunk, leaf, "type"));
	else
		frame = method_frame(stacks, leaf, PX_FRAME_MANAGED);
	return px_map_add(&stacks->leaves, raw, space, frame);
}

uint32_t
px_jfr_resolve_site(jfr_stacks *stacks, jfr_site *site, const jfr_layout *event)
{
	uint32_t node = stack_node(stacks, event, site->stack);
	uint32_t leaf = leaf_frame(stacks, site, event);

	if (leaf != NO_LEAF)
		node = px_tree_child(&stacks->builder->tree, node, leaf, 0);
	if (jfr_raw(event, site->leaf) <= UINT32_MAX)
		px_map_add(&site->nodes, jfr_raw(event, site->stack), jfr_raw(event, site->leaf), node);
	return node;
}
