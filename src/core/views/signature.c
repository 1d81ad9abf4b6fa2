/* Signatures are made on first use, so that their cost follows the tree that is read. */
#include "core/views/signature.h"

void
px_signer_init(px_signer *signer, px_dict *signatures, px_profile *profile,
			   px_granularity granularity)
{
	*signer = (px_signer){
		.signatures = signatures,
		.profile = profile,
		.granularity = granularity,
		.by_frame = px_alloc_unset(profile->arena, px_profile_frames(profile)->count),
		.by_name = px_alloc_unset(profile->arena, px_profile_names(profile)->count),
		.scratch = {profile->arena},
	};
	px_map_init(&signer->by_place, profile->arena);
}

void
px_leave_out_marker(px_signer *signer, px_text name)
{
	const px_frames *frames = px_profile_frames(signer->profile);
	const px_strings *names = px_profile_names(signer->profile);

	for (uint32_t i = 0; i < frames->count; i++)
		if (frames->items[i].type == PX_FRAME_MARKER &&
			px_text_equal(px_string(names, frames->items[i].name), name))
			signer->by_frame[i] = PX_LEFT_OUT;
}

/* A marker such as [no stack] is its own module. */
static uint32_t
module_of(const px_frame *frame)
{
	return frame->type == PX_FRAME_MARKER ? frame->name : frame->module;
}

static px_text
module_signature(px_profile *profile, const px_frame *frame)
{
	px_text module = px_string(px_profile_names(profile), module_of(frame));

	return module.size > 0 ? module : PX_TEXT("[unknown]");
}

static uint32_t
sign_frame(px_signer *signer, const px_frame *frame)
{
	px_granularity granularity = signer->granularity;
	uint32_t *known =
		&signer->by_name[granularity == PX_BY_MODULE ? module_of(frame) : frame->name];

	if (frame->type == PX_FRAME_CLASS && (granularity == PX_BY_SITE || granularity == PX_BY_MODULE))
		return PX_LEFT_OUT;
	if (*known == PX_NONE)
		*known = px_dict_add(signer->signatures,
							 granularity == PX_BY_MODULE
								 ? module_signature(signer->profile, frame)
								 : px_string(px_profile_names(signer->profile), frame->name));
	return *known;
}

static uint32_t
sign_line(px_signer *signer, const px_frame *frame, uint32_t line)
{
	uint32_t known = px_map_get(&signer->by_place, frame->name, line);

	if (known != PX_NONE)
		return known;
	signer->scratch.size = 0;
	px_put_text(&signer->scratch, px_string(px_profile_names(signer->profile), frame->name));
	px_put_format(&signer->scratch, ":%u", line);
	return px_map_add(&signer->by_place, frame->name, line,
					  px_dict_add(signer->signatures, px_buffer_text(&signer->scratch)));
}

static uint32_t
sign_file(px_signer *signer, const px_frame *frame)
{
	const px_strings *names = px_profile_names(signer->profile);
	uint32_t known = px_map_get(&signer->by_place, frame->name, frame->file);

	if (known != PX_NONE)
		return known;
	signer->scratch.size = 0;
	px_put_text(&signer->scratch, px_string(names, frame->name));
	px_put_text(&signer->scratch, PX_TEXT(" ("));
	px_put_text(&signer->scratch, px_string(names, frame->file));
	px_put_byte(&signer->scratch, ')');
	return px_map_add(&signer->by_place, frame->name, frame->file,
					  px_dict_add(signer->signatures, px_buffer_text(&signer->scratch)));
}

uint32_t
px_sign(px_signer *signer, uint32_t frame, uint32_t line)
{
	const px_frame *content = &px_profile_frames(signer->profile)->items[frame];

	if (signer->granularity == PX_BY_LINE && line != 0)
		return sign_line(signer, content, line);
	if (signer->granularity == PX_BY_FILE &&
		px_string(px_profile_names(signer->profile), content->file).size > 0)
		signer->by_frame[frame] = sign_file(signer, content);
	else
		signer->by_frame[frame] = sign_frame(signer, content);
	return signer->by_frame[frame];
}

uint32_t
px_sign_no_stack(px_signer *signer)
{
	return px_dict_add(signer->signatures, PX_NO_STACK_NAME);
}

static bool *
match_frames(px_profile *profile, const px_pattern *pattern, bool by_module)
{
	const px_frames *frames = px_profile_frames(profile);
	const px_strings *names = px_profile_names(profile);
	uint32_t *by_name = px_alloc_unset(profile->arena, names->count);
	bool *matches = px_alloc(profile->arena, frames->count, sizeof(bool));

	for (uint32_t i = 0; i < frames->count; i++)
	{
		const px_frame *frame = &frames->items[i];
		uint32_t *verdict = &by_name[by_module ? module_of(frame) : frame->name];

		px_poll(profile->arena->host);
		if (*verdict == PX_NONE)
			*verdict = pattern->matches(pattern, by_module ? module_signature(profile, frame)
														   : px_string(names, frame->name));
		matches[i] = *verdict && !(by_module && frame->type == PX_FRAME_CLASS);
	}
	px_free(profile->arena, by_name);
	return matches;
}

bool *
px_match_functions(px_profile *profile, const px_pattern *pattern)
{
	return match_frames(profile, pattern, false);
}

bool *
px_match_modules(px_profile *profile, const px_pattern *pattern)
{
	return match_frames(profile, pattern, true);
}
