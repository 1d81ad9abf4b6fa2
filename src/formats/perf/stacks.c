/* Addresses and process ids are left out of names, so that runs merge. */
#include "formats/perf/stacks.h"

#include "formats/demangle.h"
#include "formats/frame_type.h"

typedef struct perf_function
{
	px_frame frame;
	uint32_t plain; /* the builder's frame for it with no file, not inlined; PX_NONE until used */
} perf_function;

typedef struct perf_step
{
	uint32_t function;
	uint32_t file;
	uint32_t line;
	bool is_inlined;
} perf_step;

void
px_perf_stacks_init(perf_stacks *stacks, px_arena *arena, px_builder *builder)
{
	*stacks = (perf_stacks){arena, builder, .repaired = {arena}, .name = {arena}};
	px_dict_init(&stacks->texts, arena);
	px_map_init(&stacks->function_of_texts, arena);
}

static px_text
module_of(perf_stacks *stacks, px_text library)
{
	px_host *host = stacks->arena->host;
	px_text name;

	if (px_text_ends_with(library, PX_TEXT(" (deleted)")))
		library.size -= strlen(" (deleted)");
	name = px_repair(&stacks->repaired, px_text_after_last(library, '/'));
	name = px_utf8_cut(name, PX_MAX_LIBRARY_NAME);
	if (px_text_matches(host, name, PX_TEXT("perf-%.map")) ||
		px_text_matches(host, name, PX_TEXT("jitted-%.so")))
		return PX_TEXT("[JIT]");
	return px_text_is(name, "[unknown]") ? PX_EMPTY_TEXT : name;
}

/* A function that perf could not name stands for all such of its library, as in hiperf's reports.
 */
static px_frame
make_frame(perf_stacks *stacks, px_text symbol, px_text library, bool is_kernel)
{
	px_builder *builder = stacks->builder;
	px_frame frame = {.module = px_builder_name(builder, module_of(stacks, library))};
	px_text module = px_dict_get(&builder->names, frame.module);
	px_buffer *name = &stacks->name;

	px_spend(stacks->arena->host, symbol.size + library.size, PX_PRICE_SCANNED_BYTE);
	px_spend(stacks->arena->host, 4, PX_PRICE_ENTRY);
	name->size = 0;
	if (symbol.size > 0 && !px_text_is(symbol, "[unknown]"))
		px_put_demangled(name, px_repair(&stacks->repaired, symbol));
	else if (module.size == 0)
		return (px_frame){px_builder_name(builder, PX_TEXT("[unknown]"))};
	else
		px_put_format(name, module.data[0] == '[' ? "%.*s" : "[%.*s]", (int) module.size,
					  module.data);
	frame.type = is_kernel ? PX_FRAME_KERNEL : px_library_frame_type(module, px_buffer_text(name));
	frame.name = px_builder_name(builder, px_buffer_text(name));
	return frame;
}

void
px_perf_add_frame(perf_stacks *stacks, const perf_frame *frame)
{
	px_arena *arena = stacks->arena;
	bool is_kernel =
		frame->address.size == 16 && px_text_starts_with(frame->address, PX_TEXT("ff"));
	px_text symbol = frame->symbol.size + frame->library.size > 0 ? frame->symbol : frame->address;
	uint64_t symbol_id = px_dict_add(&stacks->texts, symbol);
	uint32_t fresh = stacks->function_of_texts.count;
	uint32_t function = px_map_add(&stacks->function_of_texts, 2 * symbol_id + is_kernel,
								   px_dict_add(&stacks->texts, frame->library), fresh);

	if (function == fresh)
	{
		px_frame made = make_frame(stacks, symbol, frame->library, is_kernel);

		stacks->functions = px_reserve(arena, stacks->functions, fresh + 1, sizeof(perf_function));
		stacks->functions[fresh] = (perf_function){made, PX_NONE};
	}
	px_check_stack_depth(arena->host, stacks->depth + 1);
	stacks->steps = px_reserve(arena, stacks->steps, stacks->depth + 1, sizeof(perf_step));
	stacks->steps[stacks->depth++] = (perf_step){function, .is_inlined = frame->is_inlined};
}

void
px_perf_add_source(perf_stacks *stacks, px_text line)
{
	perf_step *step = &stacks->steps[stacks->depth - 1];
	px_text file;
	bool is_inlined;

	px_perf_read_source(line, &file, &step->line, &is_inlined);
	step->file = px_builder_name(stacks->builder, px_repair(&stacks->repaired, file));
	step->is_inlined |= is_inlined;
}

bool
px_perf_is_halted(const perf_stacks *stacks)
{
	px_host *host = stacks->arena->host;
	const px_frame *leaf;
	px_text name;

	if (stacks->depth == 0)
		return true;
	leaf = &stacks->functions[stacks->steps[0].function].frame;
	name = px_dict_get(&stacks->builder->names, leaf->name);
	return px_text_starts_with(name, PX_TEXT("[")) ||
		   px_text_matches(host, name, PX_TEXT("%idle%")) ||
		   px_text_matches(host, name, PX_TEXT("%halt%")) ||
		   px_text_matches(host, name, PX_TEXT("%sched_op")); /* Xen's hypercall */
}

/* perf gives no library for an inlined function, which has that of its caller. */
uint32_t
px_perf_take_stack(perf_stacks *stacks)
{
	px_builder *builder = stacks->builder;
	uint32_t node = stacks->depth > 0 ? PX_ROOT : px_builder_no_stack(builder);
	uint32_t module = PX_NO_NAME;

	while (stacks->depth > 0)
	{
		const perf_step *step = &stacks->steps[--stacks->depth];
		perf_function *function = &stacks->functions[step->function];
		uint32_t id = function->plain;

		px_poll(stacks->arena->host);
		if (!step->is_inlined || function->frame.module != PX_NO_NAME)
			module = function->frame.module;
		if (step->is_inlined || step->file != PX_NO_NAME)
		{
			px_frame frame = function->frame;

			frame.module = module;
			frame.file = step->file;
			frame.is_inlined = step->is_inlined;
			id = px_builder_frame(builder, &frame);
		}
		else if (id == PX_NONE)
			id = function->plain = px_builder_frame(builder, &function->frame);
		node = px_tree_child(&builder->tree, node, id, step->line);
	}
	return node;
}
