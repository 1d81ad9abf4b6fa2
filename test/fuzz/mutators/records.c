/*
 * Mutators for recordings.  Each changes one record or field and corrects the sizes around it: with
 * plain mutations, nearly every change of length is refused before a decoder sees it.
 */
#include <math.h>

#include "formats/jfr/chunk.h"
#include "wire/protobuf.h"
#include "fuzz.h"
#include "support/jfr.h"

#define REPORT_HEADER_SIZE 12
#define HPROF_HEADER_SIZE 31

/* A tag and a time, before the size. */
#define HPROF_RECORD_PREFIX 5

/* In a JFR chunk's header: its size, and the offsets of the last checkpoint and of the metadata. */
static const size_t jfr_offset_fields[] = {8, 16, 24};

/* Reads one item, and returns its content. */
typedef px_cursor (*item_reader)(px_cursor *items);

typedef struct item
{
	px_bytes whole;
	px_bytes content;
} item;

static px_bytes
bytes_of(px_cursor cursor)
{
	return (px_bytes){cursor.at, px_left(&cursor)};
}

static px_cursor
cursor_of(fuzz_case *run, px_bytes bytes)
{
	px_input *input = px_alloc(&run->test->arena, 1, sizeof(px_input));

	*input = (px_input){&run->test->host, "the framing is broken", PX_MALFORMED, bytes};
	return px_cursor_of(input);
}

/* A large item is chosen more often, but must not crowd out the small ones. */
static item
choose_item(fuzz_case *run, px_cursor items, item_reader read)
{
	item chosen = {bytes_of(items), bytes_of(items)};

	for (uint32_t weights = 0; px_left(&items) > 0;)
	{
		const uint8_t *start = items.at;
		px_bytes content = bytes_of(read(&items));
		uint32_t weight = 1 + (uint32_t) sqrt((double) content.size);

		if (test_random_below(&run->choices, weights += weight) < weight)
			chosen = (item){{start, items.at - start}, content};
	}
	return chosen;
}

/* Mostly the changed item takes the place of the old one; sometimes both stay, or neither. */
static px_bytes
replace_item(fuzz_case *run, px_bytes whole, item old, const px_buffer *changed)
{
	if (fuzz_one_in(run, 8))
		old.whole.size = 0;
	return fuzz_splice(run, whole, old.whole,
					   fuzz_one_in(run, 16) ? TEST_BYTES("") : px_buffer_bytes(changed));
}

static px_cursor
read_field(px_cursor *message)
{
	px_cursor field = *message;
	uint64_t tag = px_read_tag(message);

	message->at = px_skip_field(*message, tag, 0);
	return field;
}

/* Whether the bytes can be taken for a message.  Text and packed numbers mostly cannot. */
static bool
is_message(px_bytes bytes)
{
	fuzz_case probe = fuzz_begin(bytes, 0);
	bool failed = test_fails(probe.test, choose_item(&probe, cursor_of(&probe, bytes), read_field));

	fuzz_end(&probe);
	return bytes.size > 0 && !failed;
}

static px_bytes
mutate_message(fuzz_case *run, px_bytes message)
{
	px_buffer changed = {&run->test->arena};
	item field;
	px_cursor cursor;
	uint64_t tag;

	if (fuzz_one_in(run, 8) || !is_message(message))
		return fuzz_mutate_bytes(run, message);
	field = choose_item(run, cursor_of(run, message), read_field);
	cursor = cursor_of(run, field.whole);
	tag = px_read_tag(&cursor);
	px_put_varint(&changed, fuzz_one_in(run, 8)
								? (1 + test_random_below(&run->choices, 15)) << 3 | tag % 8
								: tag);
	if (tag % 8 == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
		px_put_sized(&changed,
					 px_as_text(mutate_message(run, bytes_of(px_read_delimited(&cursor)))));
	else if (tag % 8 == PROTOBUF_C_WIRE_TYPE_VARINT)
		px_put_varint(&changed, fuzz_mutate_number(run, px_read_varint(&cursor)));
	else
		px_put_fixed(&changed, fuzz_mutate_number(run, 0), px_left(&cursor));
	return replace_item(run, message, field, &changed);
}

px_bytes
fuzz_mutate_protobuf(fuzz_case *run)
{
	return mutate_message(run, run->input);
}

static px_cursor
read_report_record(px_cursor *records)
{
	return px_read_part(records, px_read_little_endian(records, 4));
}

px_bytes
fuzz_mutate_report(fuzz_case *run)
{
	px_cursor records = cursor_of(run, run->input);
	px_buffer changed = {&run->test->arena};
	px_bytes message;
	item record;

	px_read_bytes(&records, REPORT_HEADER_SIZE);
	record = choose_item(run, records, read_report_record);
	message = mutate_message(run, record.content);
	px_put_fixed(&changed, message.size, 4);
	px_put(&changed, message.data, message.size);
	return replace_item(run, run->input, record, &changed);
}

static void
store_big_endian(uint8_t *place, uint64_t value, int width)
{
	for (int i = 0; i < width; i++)
		place[i] = value >> 8 * (width - 1 - i);
}

static px_cursor
read_hprof_record(px_cursor *records)
{
	px_read_bytes(records, HPROF_RECORD_PREFIX);
	return px_read_part(records, px_read_big_endian(records, 4));
}

px_bytes
fuzz_mutate_hprof(fuzz_case *run)
{
	px_cursor records = cursor_of(run, run->input);
	px_buffer changed = {&run->test->arena};
	px_bytes content;
	item record;

	px_read_bytes(&records, HPROF_HEADER_SIZE);
	record = choose_item(run, records, read_hprof_record);
	content = fuzz_mutate_bytes(run, record.content);
	px_put(&changed, record.whole.data, HPROF_RECORD_PREFIX + 4);
	store_big_endian(changed.data + HPROF_RECORD_PREFIX, content.size, 4);
	px_put(&changed, content.data, content.size);
	return replace_item(run, run->input, record, &changed);
}

/* A JFR record's size counts itself. */
static px_cursor
read_jfr_record(px_cursor *records)
{
	const uint8_t *start = records->at;
	uint64_t size = px_read_varint(records);

	return px_read_part(records, size - (records->at - start));
}

/* Changes the integer that starts, or else the one that ends, at some byte. */
static px_bytes
mutate_jfr_integer(fuzz_case *run, px_bytes content)
{
	px_bytes old = {content.data + test_random_below(&run->choices, content.size), 1};
	px_buffer changed = {&run->test->arena};

	while (old.data + old.size < content.data + content.size && old.data[old.size - 1] >= 0x80)
		old.size++;
	test_jfr_put_varint(&changed, fuzz_mutate_number(run, old.data[0]));
	return fuzz_splice(run, content, old, px_buffer_bytes(&changed));
}

static void
shift_jfr_offsets(fuzz_case *run, px_bytes chunk, size_t changed_at, int64_t growth)
{
	for (size_t i = 0; i < px_lengthof(jfr_offset_fields); i++)
	{
		uint8_t *field = (uint8_t *) chunk.data + jfr_offset_fields[i];
		px_cursor cursor = cursor_of(run, (px_bytes){field, 8});
		uint64_t offset = px_read_big_endian(&cursor, 8);

		if (offset > changed_at)
			store_big_endian(field, offset + growth, 8);
	}
}

static px_bytes
mutate_first_chunk(fuzz_case *run)
{
	px_cursor header = cursor_of(run, run->input);
	px_cursor records = header;
	px_buffer changed = {&run->test->arena};
	px_bytes content;
	px_bytes mutated;
	item record;

	px_read_bytes(&header, jfr_offset_fields[0]);
	records = px_read_part(&records, px_read_big_endian(&header, 8));
	px_read_bytes(&records, JFR_HEADER_SIZE);
	record = choose_item(run, records, read_jfr_record);
	content = record.content.size > 0 && fuzz_one_in(run, 2)
				  ? mutate_jfr_integer(run, record.content)
				  : fuzz_mutate_bytes(run, record.content);

	/* The size, padded to three bytes as the JDK pads it to four. */
	for (int shift = 0; shift <= 14; shift += 7)
		px_put_byte(&changed, ((content.size + 3) >> shift & 0x7F) | (shift < 14 ? 0x80 : 0));
	px_put(&changed, content.data, content.size);
	mutated = replace_item(run, run->input, record, &changed);
	shift_jfr_offsets(run, mutated, record.whole.data - run->input.data,
					  (int64_t) mutated.size - (int64_t) run->input.size);
	return mutated;
}

px_bytes
fuzz_mutate_jfr(fuzz_case *run)
{
	px_bytes labels = run->input;

	fuzz_take_until(&labels, FUZZ_LABELS_MARK);
	if (labels.size > 0 && fuzz_one_in(run, 2))
		return fuzz_splice(run, run->input, labels, mutate_message(run, labels));
	return mutate_first_chunk(run);
}
