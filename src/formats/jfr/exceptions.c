/* Telling the repeats of an Error, and comparing the events with the statistics. */
#include "formats/jfr/exceptions.h"

#include "core/recording.h"

void
px_jfr_exceptions_init(jfr_exceptions *exceptions, const jfr_chunk *chunk)
{
	*exceptions = (jfr_exceptions){{chunk}, {chunk->arena}};
	px_map_init(&exceptions->error_classes, chunk->arena);
}

void
px_jfr_note_exception_setting(jfr_exceptions *exceptions, px_text name, px_text value)
{
	exceptions->is_off |= px_text_is(name, "enabled") && px_text_is(value, "false");
	exceptions->is_throttled |= px_text_is(name, "throttle") && !px_text_is(value, "off");
}

void
px_jfr_settle_statistics(jfr_exceptions *exceptions, jfr_exception_count *last)
{
	const jfr_chunk *chunk = exceptions->meter.chunk;
	jfr_held_list *statistics = &exceptions->statistics;

	if (statistics->count > 0)
		px_sort(chunk->arena, statistics->order, statistics->count, NULL, NULL);
	for (uint32_t i = 0; i < statistics->count; i++)
	{
		const jfr_held *reading = &statistics->events[statistics->order[i].id];
		jfr_exception_count next = {true, px_key_value(statistics->order[i].key),
									(int64_t) (reading->subject & INT64_MAX)};

		px_poll(chunk->arena->host);
		if (last->is_known && reading->offset >= chunk->counted_bytes &&
			next.time_us >= last->time_us && next.throwables >= last->throwables)
			px_jfr_add_stretch(&exceptions->meter, (jfr_stretch){last->time_us, next.time_us,
																 next.throwables - last->throwables,
																 last->recorded_since});
		*last = next;
	}
}

/* What was recorded before the last of the statistics has no part in the next. */
static void
note_recorded(jfr_exceptions *exceptions, const px_sample *sample, int64_t count)
{
	const jfr_held_list *statistics = &exceptions->statistics;

	if (exceptions->meter.count > 0 || statistics->count == 0 ||
		px_signed_key(sample->time_us) > statistics->order[statistics->count - 1].key)
		px_jfr_note_recorded(&exceptions->meter, sample->time_us, count);
}

static const px_frame *
frame_at(const px_builder *builder, uint32_t node)
{
	return px_builder_get_frame(builder, builder->tree.nodes[node].frame);
}

void
px_jfr_note_error(jfr_exceptions *exceptions, const px_builder *builder, const px_sample *sample)
{
	if (frame_at(builder, sample->stack)->type == PX_FRAME_CLASS)
		px_map_add(&exceptions->error_classes, builder->tree.nodes[sample->stack].frame, 0, true);
	note_recorded(exceptions, sample, 2);
}

bool
px_jfr_note_exception(jfr_exceptions *exceptions, const px_builder *builder,
					  const px_sample *sample)
{
	const px_node *class = &builder->tree.nodes[sample->stack];

	if (px_map_get(&exceptions->error_classes, class->frame, 0) != PX_NONE)
		return false;
	note_recorded(exceptions, sample, 1);

	/* Where jdk.JavaErrorThrow is off, only the stack tells an Error's second event. */
	return class->parent == PX_ROOT ||
		   !px_text_is(px_dict_get(&builder->names, frame_at(builder, class->parent)->name),
					   "java.lang.Error.<init>");
}

void
px_jfr_add_unsampled_exceptions(const jfr_exceptions *exceptions, px_builder *builder,
								jfr_exception_count *last)
{
	const jfr_meter *meter = &exceptions->meter;

	last->recorded_since += meter->recorded_later;
	if ((exceptions->is_off || exceptions->is_throttled) && px_jfr_unsampled(meter) > 0)
		px_jfr_add_unsampled(
			meter, builder,
			px_recording_series(builder, PX_TEXT("EXCEPTION"), PX_TEXT("count"), 0, false));
}
