/*
 * The labels of an event are its thread state, the span, trace and context ids that Pyroscope's and
 * Datadog's forks of async-profiler append, and Datadog's attributes.  An id of 0 is no label.
 * I/O has its path or its host; for a host without a name, the address.
 */
#include "formats/jfr/contexts.h"

static bool
is_label(const jfr_field *field)
{
	static const char *const names[] = {"state",		   "spanId",	"spanName", "contextId",
										"localRootSpanId", "traceIdHi", "traceIdLo"};

	if (field->type && field->type->shape == JFR_STRING &&
		(px_text_is(field->name, "host") || px_text_is(field->name, "address") ||
		 px_text_is(field->name, "path")))
		return true;
	for (size_t i = 0; i < px_lengthof(names); i++)
		if (px_text_is(field->name, names[i]))
			return true;
	return field->type && px_jfr_type_is(field->type, "profiler.types.AttributeValue");
}

jfr_slot
px_jfr_thread_slot(jfr_layout *event)
{
	const jfr_field *thread = px_jfr_field(event->type, "sampledThread");

	return px_jfr_field_slot(event, thread ? thread : px_jfr_field(event->type, "eventThread"));
}

void
px_jfr_plan_contexts(jfr_contexts *contexts, const jfr_chunk *chunk, jfr_layout *event,
					 px_builder *builder, const jfr_label_file *label_file)
{
	const jfr_type *type = event->type;

	px_jfr_spend(chunk, type->field_count * sizeof(jfr_slot));
	*contexts = (jfr_contexts){
		.slots = px_alloc(chunk->arena, type->field_count + 1, sizeof(jfr_slot)),
		.latest = PX_NONE,
		.chunk = chunk,
		.builder = builder,
		.label_file = label_file,
	};
	contexts->slots[contexts->slot_count++] = px_jfr_thread_slot(event);
	for (uint32_t i = 0; i < type->field_count; i++)
		if (is_label(&type->fields[i]))
			contexts->slots[contexts->slot_count++] = px_jfr_field_slot(event, &type->fields[i]);
	contexts->latest_raw = px_alloc_zeroed(chunk->arena, contexts->slot_count, sizeof(uint64_t));
	px_dict_init(&contexts->seen, chunk->arena);
}

/* With a buffer of its own, so that several texts can be held at once. */
static px_text
text_in(px_arena *arena, const jfr_chunk *chunk, jfr_value value)
{
	px_buffer scratch = {arena};

	return px_jfr_text(chunk, value, &scratch);
}

px_text
px_jfr_thread_name(px_arena *arena, const jfr_chunk *chunk, jfr_value thread)
{
	px_text name = text_in(arena, chunk, px_jfr_member(chunk, thread, "javaName"));

	if (name.size == 0)
		name = text_in(arena, chunk, px_jfr_member(chunk, thread, "osName"));
	if (name.size > 0)
		return name;
	return px_jfr_number(chunk, px_jfr_member(chunk, thread, "virtual")) ? PX_TEXT("[virtual]")
																		 : PX_TEXT("[unknown]");
}

/* A virtual thread has no thread of the system, and goes by its Java id. */
static void
describe_thread(px_arena *arena, const jfr_chunk *chunk, jfr_value thread, px_context *context)
{
	uint64_t id = px_jfr_number(chunk, px_jfr_member(chunk, thread, "osThreadId"));

	if (id == 0)
		id = px_jfr_number(chunk, px_jfr_member(chunk, thread, "javaThreadId"));
	context->thread_id = id == 0 ? PX_NO_THREAD : (int64_t) id;
	context->thread_name = px_jfr_thread_name(arena, chunk, thread);
}

static void
add_label(px_arena *arena, const jfr_chunk *chunk, px_context *context, px_pair label)
{
	px_jfr_spend(chunk, sizeof(px_pair) + label.key.size + label.value.size);
	if (label.value.size == 0)
		return;
	context->labels = px_reserve(arena, context->labels, context->label_count + 1, sizeof(px_pair));
	context->labels[context->label_count++] = label;
}

static px_text
id_label(px_arena *arena, const jfr_contexts *contexts, px_text key, uint64_t id)
{
	const px_text *name =
		px_text_is(key, "spanName") ? px_jfr_label_text(contexts->label_file, id) : NULL;
	px_buffer decimal = {arena};

	if (id == 0)
		return PX_EMPTY_TEXT;
	if (name)
		return *name;
	px_put_format(&decimal, "%" PRIu64, id);
	return px_buffer_text(&decimal);
}

/* Pyroscope's Java agent writes it in halves.  It is given as tracers show it. */
static px_text
trace_label(px_arena *arena, uint64_t high, uint64_t low)
{
	px_buffer digits = {arena};

	if (high != 0 || low != 0)
		px_put_format(&digits, "%016" PRIx64 "%016" PRIx64, high, low);
	return px_buffer_text(&digits);
}

static void
describe_labels(px_arena *arena, const jfr_contexts *contexts, const jfr_layout *event,
				px_context *context)
{
	const jfr_chunk *chunk = contexts->chunk;
	const px_pair *from_file = NULL;
	uint32_t from_file_count = 0;
	uint64_t trace_high = 0;
	uint64_t trace_low = 0;

	for (uint32_t i = 1; i < contexts->slot_count; i++)
	{
		jfr_slot slot = contexts->slots[i];
		px_pair label = {px_text_is(slot.field->name, "address") ? PX_TEXT("host")
																 : slot.field->name};

		if (jfr_is_number(slot.field) && px_text_is(label.key, "traceIdHi"))
			trace_high = jfr_raw(event, slot);
		else if (jfr_is_number(slot.field) && px_text_is(label.key, "traceIdLo"))
			trace_low = jfr_raw(event, slot);
		else if (jfr_is_number(slot.field))
			label.value = id_label(arena, contexts, label.key, jfr_raw(event, slot));
		else
			label.value = text_in(arena, chunk, px_jfr_slot_value(chunk, event, slot));
		add_label(arena, chunk, context, label);
		if (px_text_is(label.key, "contextId"))
			from_file =
				px_jfr_context_labels(contexts->label_file, jfr_raw(event, slot), &from_file_count);
	}
	add_label(arena, chunk, context,
			  (px_pair){PX_TEXT("traceId"), trace_label(arena, trace_high, trace_low)});
	for (uint32_t i = 0; i < from_file_count; i++)
		add_label(arena, chunk, context, from_file[i]);
	context->label_count = px_order_labels(arena, context->labels, context->label_count);
}

static uint32_t
add_context(const jfr_contexts *contexts, const jfr_layout *event)
{
	const jfr_chunk *chunk = contexts->chunk;
	px_arena arena = {chunk->arena->host};
	px_context context = {0};
	uint32_t id;

	describe_thread(&arena, chunk, px_jfr_slot_value(chunk, event, contexts->slots[0]), &context);
	describe_labels(&arena, contexts, event, &context);
	id = px_builder_context(contexts->builder, &context);
	px_arena_reset(&arena);
	return id;
}

uint32_t
px_jfr_resolve_context(jfr_contexts *contexts, const jfr_layout *event)
{
	uint32_t fresh = contexts->seen.strings.count;
	uint32_t seen;

	for (uint32_t i = 0; i < contexts->slot_count; i++)
		contexts->latest_raw[i] = jfr_raw(event, contexts->slots[i]);
	seen = px_dict_add_record(&contexts->seen, contexts->latest_raw,
							  contexts->slot_count * sizeof(uint64_t));
	if (seen == fresh)
	{
		contexts->context_of_seen = px_reserve(contexts->chunk->arena, contexts->context_of_seen,
											   fresh + 1, sizeof(uint32_t));
		contexts->context_of_seen[fresh] = add_context(contexts, event);
	}
	contexts->latest = contexts->context_of_seen[seen];
	return contexts->latest;
}
