/* The outline of a request.  All layouts share one name, so older ones are known by their shape. */
#include "formats/otlp/request.h"

#include "core/builder.h"

#define FIELDS_TO_DETECT 4096

/* The fields of a Profile, from 1.9 on.  In 1.8, those from 7 on are one higher. */
enum
{
	SAMPLE_TYPE = 1,
	TIME = 3,
	DURATION,
	PERIOD_TYPE,
	PERIOD,
	DROPPED_ATTRIBUTES = 8,
	PAYLOAD_FORMAT,
	PAYLOAD,
	ATTRIBUTES,
	ATTRIBUTES_IN_1_8
};

/* The number of a field that has a length, or else 0. */
static int
pass_part(px_bytes *bytes, px_bytes *part)
{
	uint64_t tag = px_pass_field(bytes, part);

	return tag <= INT32_MAX && tag == PX_TAG(tag >> 3, LENGTH_PREFIXED) ? (int) (tag >> 3) : 0;
}

static bool
has_part(px_bytes message, int least_number, int greatest_number)
{
	px_bytes part;
	int number = 1;

	for (int i = 0; i < FIELDS_TO_DETECT && number > 0 && number <= greatest_number; i++)
		if ((number = pass_part(&message, &part)) >= least_number && number <= greatest_number)
			return true;
	return false;
}

/* In a pprof, field 1 holds only numbers, and field 2 nothing past its field 3. */
bool
px_otlp_detect(px_bytes bytes)
{
	px_bytes part;

	for (int i = 0, number; i < 8 && (number = pass_part(&bytes, &part)) > 0 && number <= 2; i++)
		if (number == 1 ? has_part(part, 2, 2) : has_part(part, OTLP_LINKS, OTLP_STACKS))
			return true;
	return false;
}

static PX_NORETURN void
refuse_layout(px_host *host, const char *message, const char *sign)
{
	px_fail(host, PX_UNSUPPORTED, message, OTLP_UPGRADE_HINT, "%s", sign);
}

/* Returns whether there is a dictionary. */
static bool
check_top_level(px_cursor file)
{
	uint32_t dictionaries = 0;
	otlp_field field;

	while (px_otlp_next_field(&file, &field))
	{
		if (field.number >= 5 && field.number <= 8)
			refuse_layout(file.input->host, "OTLP layout 1.6 is not supported",
						  "The tables are fields of the request itself.");
		dictionaries += field.number == 2;
	}

	/* Protobuf would join their tables, and the later profiles would point into the first. */
	if (dictionaries > 1)
		px_fail(file.input->host, PX_UNSUPPORTED, "OTLP with several dictionaries is not supported",
				"Give each request by itself, in a layout from 1.8 on.",
				"It is several requests joined end to end, or has the layout 1.6.");
	return dictionaries > 0;
}

static px_pair
read_type(otlp_request *request, const otlp_field *field, px_counting *counting)
{
	otlp_record type;
	uint64_t temporality;

	px_otlp_read_record(px_otlp_bytes(field), &type);
	temporality = px_otlp_number(&type.fields[3]);
	request->has_fields_of_1_8 |= temporality != 0;
	if (counting && (temporality == 1 || temporality == 2))
		*counting = temporality == 1 ? PX_SINCE_LAST_UPLOAD : PX_SINCE_PROCESS_START;
	return (px_pair){px_otlp_text(&request->dictionary, px_otlp_number(&type.fields[1])),
					 px_otlp_text(&request->dictionary, px_otlp_number(&type.fields[2]))};
}

static bool
is_varint(const otlp_field *field)
{
	return field->number != 0 && field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT;
}

static bool
has_fields_of_1_8(const otlp_field *fields)
{
	return px_otlp_has_bytes(&fields[DROPPED_ATTRIBUTES]) || is_varint(&fields[PAYLOAD_FORMAT]) ||
		   fields[ATTRIBUTES_IN_1_8].number != 0 ||
		   (fields[PAYLOAD].number != 0 && fields[PAYLOAD_FORMAT].number == 0 &&
			fields[ATTRIBUTES].number != 0);
}

static void
read_profile(otlp_request *request, px_cursor bytes, otlp_labels scope_labels)
{
	px_arena *arena = request->arena;
	otlp_profile profile = {bytes, request->resource_count, scope_labels, {arena}};
	otlp_record record;
	const otlp_field *fields = record.fields;
	bool is_1_8;

	px_otlp_read_record(bytes, &record);
	if (px_otlp_has_bytes(&fields[TIME]) || is_varint(&fields[TIME]) ||
		is_varint(&fields[PERIOD_TYPE]) || px_otlp_has_bytes(&fields[PERIOD]))
		refuse_layout(arena->host, "OTLP layout 1.7 is not supported",
					  "A profile lists its own locations, and there is no table of stacks.");
	is_1_8 = has_fields_of_1_8(fields);
	request->has_fields_of_1_8 |= is_1_8;
	px_otlp_collect(&profile.attributes, bytes, is_1_8 ? ATTRIBUTES_IN_1_8 : ATTRIBUTES);
	profile.type = read_type(request, &fields[SAMPLE_TYPE], &profile.counting);
	profile.period_type = read_type(request, &fields[PERIOD_TYPE], NULL);
	profile.period = (int64_t) px_otlp_number(&fields[PERIOD]);
	profile.started_us = (int64_t) (px_otlp_number(&fields[TIME]) / 1000);

	/* One that does not fit 63 bits was negative. */
	if (px_otlp_number(&fields[DURATION]) <= INT64_MAX)
		profile.duration_us = (int64_t) (fields[DURATION].value / 1000);
	request->profiles =
		px_reserve(arena, request->profiles, request->profile_count + 1, sizeof(otlp_profile));
	request->profiles[request->profile_count++] = profile;
}

/* "holder" has a resource or a scope as its field 1. */
static otlp_labels
read_attributes(otlp_request *request, px_cursor holder, uint64_t number)
{
	otlp_labels labels = {request->arena};
	px_cursor owner;

	while (px_otlp_next_part(&holder, 1, &owner))
		px_otlp_add_key_values(&request->dictionary, &labels, owner, number);
	labels.count = px_order_labels(request->arena, labels.items, labels.count);
	return labels;
}

static void
read_resource(otlp_request *request, px_cursor bytes, bool has_dictionary)
{
	otlp_resource resource = {read_attributes(request, bytes, 1), request->profile_count};
	px_cursor scope;
	px_cursor profile;

	while (px_otlp_next_part(&bytes, 2, &scope))
	{
		otlp_labels scope_labels = read_attributes(request, scope, 3);

		while (px_otlp_next_part(&scope, 2, &profile))
		{
			if (!has_dictionary)
				refuse_layout(request->arena->host, "OTLP layout 1.5 or older is not supported",
							  "There are profiles, but no dictionary.");
			read_profile(request, profile, scope_labels);
		}
	}
	resource.profile_count = request->profile_count - resource.first_profile;
	request->resources = px_reserve(request->arena, request->resources, request->resource_count + 1,
									sizeof(otlp_resource));
	request->resources[request->resource_count++] = resource;
}

void
px_otlp_read_request(otlp_request *request, px_arena *arena, const px_input *input)
{
	px_cursor file = px_cursor_of(input);
	bool has_dictionary = check_top_level(file);
	px_cursor resource;

	*request = (otlp_request){arena};
	px_otlp_read_dictionary(&request->dictionary, arena, file);
	while (px_otlp_next_part(&file, 1, &resource))
		read_resource(request, resource, has_dictionary);
}

px_text
px_otlp_resource_value(const otlp_resource *resource, const char *key)
{
	for (uint32_t i = 0; i < resource->attributes.count; i++)
		if (px_text_is(resource->attributes.items[i].key, key))
			return resource->attributes.items[i].value;
	return PX_EMPTY_TEXT;
}
