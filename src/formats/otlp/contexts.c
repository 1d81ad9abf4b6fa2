/* A sample's own labels come first, and so win over those of its profile, scope and resource. */
#include "formats/otlp/contexts.h"

#define GO_LABEL_PREFIX "process.context.label."

void
px_otlp_contexts_init(otlp_contexts *contexts, px_arena *arena, otlp_request *request,
					  px_builder *builder, bool keeps_resource)
{
	*contexts = (otlp_contexts){request, builder,		 keeps_resource,
								{arena}, .key = {arena}, .ids = {{arena}, {arena}}};
	px_dict_init(&contexts->keys, arena);
}

bool
px_otlp_describes_process(px_text key)
{
	return px_text_is(key, "container.id") ||
		   (px_text_starts_with(key, PX_TEXT("process.")) &&
			!px_text_starts_with(key, PX_TEXT("process.runtime.")));
}

static void
take_thread_id(px_context *context, px_text digits)
{
	uint64_t id;

	if (px_text_to_number(digits, &id) && id <= INT64_MAX)
		context->thread_id = (int64_t) id;
}

/* async-profiler writes "[main tid=22]". */
static void
take_thread_name(px_context *context, px_text name)
{
	px_text ending = px_text_after_last(name, ' ');

	context->thread_name = name;
	if (name.size < ending.size + 3 || name.data[0] != '[' ||
		!px_text_starts_with(ending, PX_TEXT("tid=")) || !px_text_ends_with(ending, PX_TEXT("]")))
		return;
	context->thread_name = (px_text){name.data + 1, name.size - ending.size - 2};
	take_thread_id(context, px_text_before(px_text_after_last(ending, '='), ']'));
}

static void
add_attribute(otlp_contexts *from, px_context *context, px_pair attribute)
{
	px_poll(from->labels.arena->host);
	px_spend(from->labels.arena->host, 1 + attribute.value.size, PX_PRICE_SCANNED_BYTE);
	px_take_prefix(&attribute.key, GO_LABEL_PREFIX);
	if (px_text_is(attribute.key, "thread.name") && context->thread_name.size == 0)
		take_thread_name(context, attribute.value);
	else if (px_text_is(attribute.key, "thread.id") && context->thread_id == PX_NO_THREAD)
		take_thread_id(context, attribute.value);
	else if (!px_text_starts_with(attribute.key, PX_TEXT("pprof.")))
		px_otlp_add_label(&from->labels, attribute);
}

static void
add_attributes(otlp_contexts *from, px_context *context, const otlp_numbers *indices)
{
	for (uint32_t i = 0; i < indices->count; i++)
		add_attribute(from, context,
					  px_otlp_attribute(&from->request->dictionary, indices->items[i]));
}

/* An id of all zeros is none. */
static void
add_link(otlp_contexts *from, uint64_t index)
{
	static const char *const keys[] = {"trace_id", "span_id"};
	otlp_record link;

	px_otlp_read_record(px_otlp_entry(&from->request->dictionary, OTLP_LINKS, index), &link);
	for (size_t i = 0; i < px_lengthof(keys); i++)
	{
		px_buffer *digits = &from->ids[i];
		size_t zeros = 0;

		digits->size = 0;
		px_otlp_put_hex(digits, px_otlp_bytes(&link.fields[i + 1]));
		while (zeros < digits->size && digits->data[zeros] == '0')
			zeros++;
		if (zeros < digits->size)
			px_otlp_add_label(&from->labels,
							  (px_pair){px_text_of(keys[i]), px_buffer_text(digits)});
	}
}

static uint32_t
add_context(otlp_contexts *from, const otlp_profile *profile, const otlp_sample *sample)
{
	const otlp_labels *of_resource = &from->request->resources[profile->resource].attributes;
	px_context context = {PX_NO_THREAD, PX_EMPTY_TEXT};

	from->labels.count = 0;
	add_link(from, sample->link);
	add_attributes(from, &context, sample->attributes);
	add_attributes(from, &context, &profile->attributes);
	for (uint32_t i = 0; i < profile->scope_labels.count; i++)
		add_attribute(from, &context, profile->scope_labels.items[i]);
	px_spend(from->labels.arena->host, of_resource->count, PX_PRICE_ITEM);
	for (uint32_t i = 0; i < of_resource->count; i++)
		if (from->keeps_resource || px_otlp_describes_process(of_resource->items[i].key))
			px_otlp_add_label(&from->labels, of_resource->items[i]);
	context.labels = from->labels.items;
	context.label_count = px_order_labels(from->labels.arena, context.labels, from->labels.count);
	from->builder->summary.has_threads |=
		context.thread_id != PX_NO_THREAD || context.thread_name.size > 0;
	return px_builder_context(from->builder, &context);
}

uint32_t
px_otlp_context(otlp_contexts *from, const otlp_profile *profile, const otlp_sample *sample)
{
	uint32_t fresh = from->keys.strings.count;
	uint32_t asked;

	from->key.size = 0;
	px_put_varint(&from->key, profile - from->request->profiles);
	px_put_varint(&from->key, sample->link);
	px_put(&from->key, sample->attributes->items, sample->attributes->count * sizeof(uint64_t));
	asked = px_dict_add(&from->keys, px_buffer_text(&from->key));
	if (asked == fresh)
	{
		from->answers = px_reserve(from->labels.arena, from->answers, fresh + 1, sizeof(uint32_t));
		from->answers[fresh] = add_context(from, profile, sample);
	}
	return from->answers[asked];
}
