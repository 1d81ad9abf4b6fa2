/*
 * An event's kind depends on which others there are, so all are added as "other" and get their
 * kinds at the end.  Until then two builders can be merged, which is how workers combine.
 */
#include "formats/named_stacks.h"

#include "core/recording.h"
#include "formats/frame_type.h"
#include "formats/java_name.h"

uint32_t
px_named_frame(px_builder *builder, px_text name)
{
	return px_builder_named_frame(builder, name.size > 0 ? name : PX_TEXT("[unknown]"),
								  PX_EMPTY_TEXT, px_named_frame_type(name));
}

void
px_add_named_stack(px_builder *builder, const px_text *names, size_t depth, int64_t weight,
				   px_text event, px_text unit)
{
	px_buffer repaired = {builder->arena};
	px_buffer repaired_unit = {builder->arena};
	uint32_t series =
		px_builder_series(builder, &(px_series){px_repair(&repaired, event),
												px_repair(&repaired_unit, unit), PX_KIND_OTHER});
	bool is_count = px_unit_is_count(unit);
	uint32_t node = depth > 0 ? PX_ROOT : px_builder_no_stack(builder);

	px_check_stack_depth(builder->arena->host, depth);
	for (size_t i = 0; i < depth; i++)
	{
		px_poll(builder->arena->host);
		node = px_tree_child(&builder->tree, node,
							 px_named_frame(builder, px_repair(&repaired, names[i])), 0);
	}
	px_builder_add_stack(builder, series, node, is_count ? weight : 1, weight);
	px_buffer_free(&repaired);
	px_buffer_free(&repaired_unit);
}

static uint32_t
method_frame(px_builder *builder, px_text name)
{
	size_t method_size = px_text_after_last(name, '.').size;

	if (method_size == name.size)
		return px_named_frame(builder, name);
	return px_builder_named_frame(
		builder, name, px_java_package((px_text){name.data, name.size - method_size - 1}),
		PX_FRAME_MANAGED);
}

void
px_add_allocation_site(px_builder *builder, const px_allocation_site *site, px_text event)
{
	px_buffer repaired = {builder->arena};
	uint32_t series = px_builder_series(
		builder, &(px_series){px_repair(&repaired, event), PX_TEXT("bytes"), PX_KIND_OTHER});
	uint32_t node = site->depth > 0 ? PX_ROOT : px_builder_no_stack(builder);
	uint32_t frame;

	px_check_stack_depth(builder->arena->host, site->depth + 1);
	for (size_t i = 0; i < site->depth; i++)
	{
		px_poll(builder->arena->host);
		frame = method_frame(builder, px_repair(&repaired, site->methods[i]));
		node = px_tree_child(&builder->tree, node, frame, site->lines[i] > 0 ? site->lines[i] : 0);
	}
	frame = px_builder_named_frame(builder, px_repair(&repaired, site->class), PX_EMPTY_TEXT,
								   PX_FRAME_CLASS);
	px_builder_add_stack(builder, series, px_tree_child(&builder->tree, node, frame, 0),
						 site->objects, site->size_bytes);
	px_buffer_free(&repaired);
}

void
px_settle_named_stacks(px_builder *builder)
{
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[i].series;

		series->kind = px_event_claim(series->event, builder->state_count == 1).kind;
		series->nature = px_event_nature(series->event);
	}
	px_recording_finish(builder, 0);
}
