/*
 * Telling 1.9 from 1.10.  Read as the other, a sample's values pass for its attributes, and the
 * result is wrong with no error.  Each sample is therefore tried in both ways.
 *
 *		field	1.9			1.10
 *		2		values		attributes
 *		3		attributes	link
 *		4		link		values
 */
#include "formats/otlp/layout.h"

#define STACK_FIELD 1
#define TIMES_FIELD 5
#define TIMES_FIELD_IN_1_7 6

static const struct
{
	int values;
	int attributes;
	int link;
} places[] = {[OTLP_1_9] = {2, 3, 4}, [OTLP_1_10] = {4, 2, 3}};

/* What speaks for and against one layout. */
typedef struct evidence
{
	bool is_proven;	  /* there is a list where the other has its link */
	bool has_link;	  /* a number in its place for links */
	uint64_t misfits; /* samples that would be invalid, or most unlikely */
} evidence;

void
px_otlp_sample_reader_init(otlp_sample_reader *reader, px_arena *arena)
{
	for (size_t i = 0; i < px_lengthof(reader->lists); i++)
		reader->lists[i] = (otlp_numbers){arena};
}

static void
read_lists(otlp_sample_reader *reader, px_cursor bytes)
{
	otlp_field field;

	for (size_t i = 0; i < px_lengthof(reader->lists); i++)
	{
		reader->lists[i].count = 0;
		reader->is_packed[i] = false;
	}
	while (px_otlp_next_field(&bytes, &field))
	{
		if (field.number == TIMES_FIELD_IN_1_7)
			px_fail(bytes.input->host, PX_UNSUPPORTED, "OTLP layout 1.7 is not supported",
					OTLP_UPGRADE_HINT, "A sample has its times in field 6.");
		if (field.number > TIMES_FIELD)
			continue;
		reader->is_packed[field.number] |= px_otlp_has_bytes(&field);
		px_otlp_add_numbers(&reader->lists[field.number], &field, field.number == TIMES_FIELD);
	}
}

static uint64_t
last_of(const otlp_numbers *list)
{
	return list->count > 0 ? list->items[list->count - 1] : 0;
}

static otlp_sample
sample_in(const otlp_sample_reader *reader, otlp_layout layout)
{
	const otlp_numbers *lists = reader->lists;

	return (otlp_sample){last_of(&lists[STACK_FIELD]), last_of(&lists[places[layout].link]),
						 &lists[places[layout].attributes], &lists[places[layout].values],
						 &lists[TIMES_FIELD]};
}

otlp_sample
px_otlp_read_sample(otlp_sample_reader *reader, px_cursor bytes, otlp_layout layout)
{
	read_lists(reader, bytes);
	return sample_in(reader, layout);
}

static bool
has_attributes(const otlp_dictionary *dictionary, const otlp_numbers *indices)
{
	for (uint32_t i = 0; i < indices->count; i++)
		if (!px_otlp_has_entry(dictionary, OTLP_ATTRIBUTES, indices->items[i]))
			return false;
	return true;
}

/* Completes "At byte N, ...".  NULL if there is none. */
static const char *
fault_of(const otlp_dictionary *dictionary, const otlp_sample *sample)
{
	uint32_t values = sample->values->count;
	uint32_t times = sample->times_ns->count;

	if (values == 0 && times == 0)
		return "a sample has neither values nor timestamps";
	if (values > 0 && times > 0 && values != times)
		return "a sample has unequal numbers of values and timestamps";
	if (!px_otlp_has_entry(dictionary, OTLP_STACKS, sample->stack))
		return "a sample's stack is not in the dictionary";
	if (!px_otlp_has_entry(dictionary, OTLP_LINKS, sample->link))
		return "a sample's link is not in the dictionary";
	if (!has_attributes(dictionary, sample->attributes))
		return "a sample's attribute is not in the dictionary";
	return NULL;
}

/* Values that are taken for attributes give none, a key twice in a row, or those of code. */
static bool
has_odd_attributes(otlp_dictionary *dictionary, const otlp_numbers *indices)
{
	px_text last_key = PX_EMPTY_TEXT;

	for (uint32_t i = 0; i < indices->count; i++)
	{
		px_text key = px_otlp_attribute(dictionary, indices->items[i]).key;

		px_poll(dictionary->arena->host);
		px_spend(dictionary->arena->host, key.size, PX_PRICE_BYTE);
		if (key.size == 0 || px_text_equal(key, last_key) ||
			px_text_is(key, "profile.frame.type") ||
			px_text_starts_with(key, PX_TEXT("process.executable.build_id.")))
			return true;
		last_key = key;
	}
	return false;
}

static void
weigh_sample(otlp_dictionary *dictionary, const otlp_sample_reader *reader, evidence *found)
{
	for (otlp_layout layout = OTLP_1_9; layout <= OTLP_1_10; layout++)
	{
		otlp_sample sample = sample_in(reader, layout);
		int others_link = places[!layout].link;

		found[layout].is_proven |=
			reader->is_packed[others_link] || reader->lists[others_link].count > 1;
		found[layout].has_link |= sample.link != 0;
		found[layout].misfits +=
			fault_of(dictionary, &sample) || has_odd_attributes(dictionary, sample.attributes);
	}
}

static otlp_layout
choose(px_host *host, evidence older, evidence newer)
{
	bool both_fit = older.misfits == 0 && newer.misfits == 0;

	if (older.is_proven != newer.is_proven)
		return older.is_proven ? OTLP_1_9 : OTLP_1_10;
	if (!older.is_proven && older.misfits != newer.misfits)
		return older.misfits < newer.misfits ? OTLP_1_9 : OTLP_1_10;

	/* The table of links has these entries for a reason. */
	if (!older.is_proven && both_fit && older.has_link != newer.has_link)
		return older.has_link ? OTLP_1_9 : OTLP_1_10;

	/* So has the table of attributes, where 1.9 would use none. */
	if (!older.is_proven && !older.has_link && !newer.has_link)
		return OTLP_1_10;
	px_fail(host, PX_UNSUPPORTED, "OTLP layout could be 1.9 or 1.10", OTLP_UPGRADE_HINT,
			"The two number a sample's fields differently, and this request %s.",
			older.is_proven ? "has signs of both" : "fits one as well as the other");
}

static void
check_profile(otlp_request *request, otlp_profile *profile, otlp_sample_reader *reader,
			  otlp_layout layout)
{
	px_cursor samples = profile->bytes;
	px_cursor bytes;

	profile->fault_at = samples.at;
	if (!has_attributes(&request->dictionary, &profile->attributes))
		profile->fault = "a profile's attribute is not in the dictionary";
	while (profile->fault == NULL && px_otlp_next_part(&samples, OTLP_SAMPLES_FIELD, &bytes))
	{
		otlp_sample sample = px_otlp_read_sample(reader, bytes, layout);

		profile->has_times |= sample.times_ns->count > 0;
		profile->fault = fault_of(&request->dictionary, &sample);
		profile->fault_at = bytes.at;
	}
}

otlp_layout
px_otlp_check_profiles(otlp_request *request)
{
	evidence found[2] = {0};
	otlp_sample_reader reader;
	otlp_layout layout;

	px_otlp_sample_reader_init(&reader, request->arena);
	for (uint32_t i = 0; i < request->profile_count; i++)
	{
		px_cursor samples = request->profiles[i].bytes;
		px_cursor bytes;

		while (px_otlp_next_part(&samples, OTLP_SAMPLES_FIELD, &bytes))
		{
			read_lists(&reader, bytes);
			weigh_sample(&request->dictionary, &reader, found);
		}
	}
	found[OTLP_1_10].is_proven |= request->dictionary.has_indexed_text;
	found[OTLP_1_9].is_proven |= request->has_fields_of_1_8 && !found[OTLP_1_10].is_proven;
	layout = choose(request->arena->host, found[OTLP_1_9], found[OTLP_1_10]);
	for (uint32_t i = 0; i < request->profile_count; i++)
		check_profile(request, &request->profiles[i], &reader, layout);
	return layout;
}
