/* Stacks go into a tree as their numbers arrive, so a sample costs a node's number and a value. */
#include "formats/speedscope/document.h"

enum
{
	DOCUMENT = PX_JSON_TOP + 1,
	EXPORTER,
	SHARED,
	FRAMES,
	FRAME,
	FRAME_NAME,
	FRAME_FILE,
	FRAME_LINE,
	PROFILES,
	PROFILE,
	NAME,
	UNIT,
	START,
	END,
	SAMPLES,
	STACK,
	STACK_FRAME,
	WEIGHTS,
	WEIGHT,
	EVENTS,
	EVENT,
	EVENT_TYPE,
	EVENT_FRAME,
	EVENT_AT,
};

static const px_json_rule rules[] = {
	{EVENT, "type", PX_JSON_STRING, EVENT_TYPE},
	{EVENT, "frame", PX_JSON_INDEX, EVENT_FRAME},
	{EVENT, "at", PX_JSON_NUMBER, EVENT_AT},
	{STACK, NULL, PX_JSON_INDEX, STACK_FRAME},
	{PX_JSON_TOP, NULL, PX_JSON_OBJECT, DOCUMENT},
	{DOCUMENT, "exporter", PX_JSON_STRING, EXPORTER},
	{DOCUMENT, "shared", PX_JSON_OBJECT, SHARED},
	{SHARED, "frames", PX_JSON_ARRAY, FRAMES},
	{FRAMES, NULL, PX_JSON_OBJECT, FRAME},
	{FRAME, "name", PX_JSON_STRING, FRAME_NAME},
	{FRAME, "file", PX_JSON_STRING, FRAME_FILE},
	{FRAME, "line", PX_JSON_NUMBER, FRAME_LINE},
	{DOCUMENT, "profiles", PX_JSON_ARRAY, PROFILES},
	{PROFILES, NULL, PX_JSON_OBJECT, PROFILE},
	{PROFILE, "name", PX_JSON_STRING, NAME},
	{PROFILE, "unit", PX_JSON_STRING, UNIT},
	{PROFILE, "startValue", PX_JSON_NUMBER, START},
	{PROFILE, "endValue", PX_JSON_NUMBER, END},
	{PROFILE, "samples", PX_JSON_ARRAY, SAMPLES},
	{SAMPLES, NULL, PX_JSON_ARRAY, STACK},
	{PROFILE, "weights", PX_JSON_ARRAY, WEIGHTS},
	{WEIGHTS, NULL, PX_JSON_NUMBER, WEIGHT},
	{PROFILE, "events", PX_JSON_ARRAY, EVENTS},
	{EVENTS, NULL, PX_JSON_OBJECT, EVENT},
};

typedef struct event
{
	char type;
	bool has_moment;
	uint32_t frame;
	double moment;
} event;

typedef struct reader
{
	px_json_walk walk;
	speedscope_document *document;
	speedscope_frame frame; /* these three are what is being read */
	speedscope_profile profile;
	event event;
	uint32_t node;
	bool is_sampled;
	size_t stack_count;
	size_t value_count;
	uint32_t frames_needed;
} reader;

static void
add_stack(reader *from)
{
	speedscope_document *to = from->document;

	px_check_ceiling(from->walk.arena->host, "number of samples", from->stack_count + 1,
					 PX_MAX_ROWS);
	to->stacks = px_reserve(from->walk.arena, to->stacks, from->stack_count + 1, sizeof(uint32_t));
	to->stacks[from->stack_count++] = from->node;
}

static void
add_value(reader *from, double value)
{
	speedscope_document *to = from->document;

	to->values = px_reserve(from->walk.arena, to->values, from->value_count + 1, sizeof(double));
	to->values[from->value_count++] = value;
}

static void
open_frame(reader *from, uint32_t frame)
{
	if (frame >= from->frames_needed)
		from->frames_needed = frame + 1;
	from->node = px_tree_child(&from->document->calls, from->node, frame, 0);
}

static void
finish_event(reader *from)
{
	const px_node *top = &from->document->calls.nodes[from->node];
	const event *now = &from->event;
	size_t number = from->value_count - from->profile.first + 1;
	const char *fault = NULL;

	if (now->type == '\0' || now->frame == PX_NONE || !now->has_moment)
		fault = "lacks its \"frame\", its \"at\" or the \"type\" O or C";
	else if (number > 1 && now->moment < from->document->values[from->value_count - 1])
		fault = "is earlier than the one before";
	else if (now->type == 'C' && (from->node == PX_ROOT || top->frame != now->frame))
		fault = "closes a frame that is not the innermost";
	if (fault)
		px_json_fail(&from->walk, "Event %zu of profile %zu %s.", number,
					 from->document->profile_count + 1, fault);
	if (now->type == 'C')
		from->node = top->parent;
	else
		open_frame(from, now->frame);
	from->profile.is_evented = true;
	add_stack(from);
	add_value(from, now->moment);
}

static void
finish_profile(reader *from)
{
	speedscope_document *to = from->document;
	size_t number = to->profile_count + 1;

	from->profile.count = from->stack_count - from->profile.first;
	if (from->is_sampled && from->profile.is_evented)
		px_json_fail(&from->walk, "Profile %zu has both samples and events.", number);
	if (from->value_count != from->stack_count)
		px_json_fail(&from->walk, "Profile %zu has %zu \"samples\" and %zu \"weights\".", number,
					 from->profile.count, from->value_count - from->profile.first);
	to->profiles = px_reserve(from->walk.arena, to->profiles, number, sizeof(speedscope_profile));
	to->profiles[to->profile_count++] = from->profile;
}

static void
finish(px_json_walk *walk, int place)
{
	reader *from = (reader *) walk;
	speedscope_document *to = from->document;

	if (place == STACK)
		add_stack(from);
	else if (place == EVENT)
		finish_event(from);
	else if (place == PROFILE)
		finish_profile(from);
	else if (place == FRAME)
	{
		px_check_ceiling(walk->arena->host, "number of frames", to->frame_count + 1,
						 PX_MAX_STRINGS);
		to->frames =
			px_reserve(walk->arena, to->frames, to->frame_count + 1, sizeof(speedscope_frame));
		to->frames[to->frame_count++] = from->frame;
	}
}

static void
take(px_json_walk *walk, const px_json_value *value)
{
	reader *from = (reader *) walk;
	px_dict *texts = &from->document->texts;

	switch (value->place)
	{
		case EXPORTER:
			from->document->exporter = px_dict_add(texts, value->text);
			break;
		case FRAME:
			from->frame = (speedscope_frame){0};
			break;
		case FRAME_NAME:
			from->frame.name = px_dict_add(texts, value->text);
			break;
		case FRAME_FILE:
			from->frame.file = px_dict_add(texts, value->text);
			break;
		case FRAME_LINE:
			if (value->number > 0 && value->number <= INT32_MAX)
				from->frame.line = (uint32_t) value->number;
			break;
		case PROFILE:
			from->profile = (speedscope_profile){.first = from->stack_count};
			from->node = PX_ROOT;
			from->is_sampled = false;
			break;
		case NAME:
			from->profile.name = px_dict_add(texts, value->text);
			break;
		case UNIT:
			from->profile.unit = px_dict_add(texts, value->text);
			break;
		case START:
			from->profile.start = value->number;
			break;
		case END:
			from->profile.end = value->number;
			break;
		case STACK:
			from->node = PX_ROOT;
			from->is_sampled = true;
			break;
		case STACK_FRAME:
			open_frame(from, value->index);
			break;
		case WEIGHT:
			if (value->number < 0)
				px_json_fail(walk, "A weight of profile %zu is negative.",
							 from->document->profile_count + 1);
			from->is_sampled = true;
			add_value(from, value->number);
			break;
		case EVENT:
			from->event = (event){.frame = PX_NONE};
			break;
		case EVENT_TYPE:
			if (px_text_is(value->text, "O") || px_text_is(value->text, "C"))
				from->event.type = value->text.data[0];
			break;
		case EVENT_FRAME:
			from->event.frame = value->index;
			break;
		case EVENT_AT:
			from->event.has_moment = true;
			from->event.moment = value->number;
			break;
		default:
			break;
	}
}

void
px_speedscope_read(speedscope_document *document, px_arena *arena, px_bytes bytes)
{
	reader from = {{arena, "malformed speedscope file", rules, px_lengthof(rules), take, finish},
				   document};

	*document = (speedscope_document){{from.walk}};
	px_dict_init(&document->texts, arena);
	px_dict_add(&document->texts, PX_EMPTY_TEXT);
	px_tree_init(&document->calls, arena);
	px_walk_json(&from.walk, bytes);
	if (document->profile_count == 0)
		px_json_fail(&from.walk, "It has no \"profiles\".");
	if (from.frames_needed > document->frame_count)
		px_json_fail(&from.walk, "A stack has the frame %u, but there are only %u.",
					 from.frames_needed - 1, document->frame_count);
}
