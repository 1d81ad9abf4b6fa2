#include "support/show.h"

#include "core/digest.h"
#include "core/views/samples.h"
#include "formats/parse.h"
#include "support/bytes.h"

px_profile *
test_open(test_host *test, px_bytes value)
{
	px_source source = px_source_of(test_exact_copy(test, value));
	px_profile *profile = px_profile_open(&test->arena, &source);

	px_profile_validate(profile);
	return profile;
}

px_profile *
test_parse(test_host *test, px_bytes recording)
{
	return test_open(
		test, px_parse(&test->arena, test_exact_copy(test, recording), &(px_parse_options){0}));
}

px_selection
test_select(px_profile *profile, const char *event, px_measure measure)
{
	px_text name = px_text_of(event ? event : "");

	return px_select(profile, event ? &name : NULL, measure);
}

static const char *
finish(px_buffer *out)
{
	px_put_byte(out, '\0');
	return (const char *) out->data;
}

static void
put_path(px_buffer *out, const px_view *view, uint32_t node)
{
	uint32_t parent = view->tree.nodes[node].parent;

	if (node != PX_ROOT && parent != PX_ROOT)
	{
		put_path(out, view, parent);
		px_put_byte(out, ';');
	}
	px_put_text(out, px_view_signature(view, node));
}

const char *
test_show_stacks_by(px_profile *profile, const char *event, px_measure measure,
					px_granularity granularity)
{
	px_selection selection = test_select(profile, event, measure);
	px_view *view = px_view_create(profile->arena);
	px_placed_stacks stacks =
		px_view_distinct_stacks(view, px_view_add(view, &selection, granularity));
	px_buffer out = {profile->arena};

	for (size_t i = 0; i < stacks.count; i++)
	{
		put_path(&out, view, stacks.items[i].node);
		px_put_format(&out, " %" PRId64 "\n", stacks.items[i].value);
	}
	return finish(&out);
}

const char *
test_show_stacks(px_profile *profile, const char *event)
{
	return test_show_stacks_by(profile, event, PX_MEASURE_WEIGHT, PX_BY_FUNCTION);
}

const char *
test_show_events(px_profile *profile)
{
	uint32_t count;
	const px_series *events = px_list_events(profile, &count);
	px_buffer out = {profile->arena};

	for (uint32_t i = 0; i < count; i++)
	{
		px_put_text(&out, events[i].event);
		px_put_format(&out, " %s ", px_kind_name(events[i].kind));
		px_put_text(&out, events[i].unit);
		px_put_format(&out, " %" PRId64 " %" PRId64 "\n", events[i].samples, events[i].weight);
	}
	return finish(&out);
}

static void
put_context(px_buffer *out, const px_context *context)
{
	px_put_format(out, "%" PRId64 "/", context->thread_id);
	px_put_text(out, context->thread_name);
	for (uint32_t i = 0; i < context->label_count; i++)
	{
		px_put_byte(out, ' ');
		px_put_text(out, context->labels[i].key);
		px_put_byte(out, '=');
		px_put_text(out, context->labels[i].value);
	}
}

const char *
test_show_samples(px_profile *profile, const char *event)
{
	px_selection selection = test_select(profile, event, PX_MEASURE_AS_STORED);
	px_view *view = px_view_create(profile->arena);
	px_sample_list list = px_list_samples(view, &selection);
	int64_t started_us = profile->summary.started_us;
	px_buffer out = {profile->arena};

	for (uint32_t i = 0; i < list.count; i++)
	{
		const px_sample *sample = &list.items[list.order[i]].sample;

		px_put_format(&out, "%" PRId64 " ",
					  sample->time_us - (started_us == PX_NO_TIME ? 0 : started_us));
		put_context(&out, &px_profile_contexts(profile)->items[sample->context]);
		px_put_byte(&out, ' ');
		put_path(&out, view, sample->stack);
		px_put_format(&out, " %" PRId64 " %" PRId64 "\n", sample->samples, sample->weight);
	}
	return finish(&out);
}

const char *
test_show_digest(px_profile *profile)
{
	uint8_t digest[PX_DIGEST_SIZE];
	px_buffer out = {profile->arena};

	px_digest(profile, digest);
	for (int i = 0; i < PX_DIGEST_SIZE; i++)
		px_put_format(&out, "%02x", digest[i]);
	return finish(&out);
}

const char *
test_show_build_ids(px_profile *profile)
{
	const px_strings *names = px_profile_names(profile);
	const px_frames *frames = px_profile_frames(profile);
	px_buffer out = {profile->arena};

	for (const px_frame *frame = frames->items; frame < frames->items + frames->count; frame++)
	{
		if (frame->build_id == 0)
			continue;
		px_put_text(&out, px_string(names, frame->name));
		px_put_byte(&out, ' ');
		px_put_text(&out, px_string(names, frame->build_id));
		px_put_format(&out, " %" PRIx64 "\n", frame->offset);
	}
	px_put_byte(&out, 0);
	return (const char *) out.data;
}
