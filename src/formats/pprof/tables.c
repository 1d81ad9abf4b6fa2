/* The top level of a Profile message, and its table of strings. */
#include "formats/pprof/tables.h"

/* Enough that no other kind of file passes by chance. */
#define FIELDS_TO_DETECT 8
#define BYTES_TO_DETECT 1024

static bool
is_number(uint64_t field)
{
	return field > PPROF_STRINGS && field != PPROF_PERIOD_TYPE;
}

/* Comments are a list of numbers, which may be packed, so either wire type will do. */
static bool
is_skipped(uint64_t field)
{
	return field == PPROF_COMMENTS || field >= PPROF_FIELD_END;
}

static bool
is_expected(uint64_t tag)
{
	uint64_t field = tag >> 3;

	return field > 0 && !is_skipped(field) &&
		   tag == (is_number(field) ? PX_TAG(field, VARINT) : PX_TAG(field, LENGTH_PREFIXED));
}

/* The empty first string has a NUL and most records start with 0x08; text has neither. */
static bool
is_binary(px_bytes bytes)
{
	for (size_t i = 0; i < bytes.size && i < BYTES_TO_DETECT; i++)
		if (bytes.data[i] <= 0x08)
			return true;
	return false;
}

bool
px_pprof_detect(px_bytes bytes)
{
	int expected = 0;

	if (!is_binary(bytes))
		return false;
	for (int i = 0; i < FIELDS_TO_DETECT && bytes.size > 0; i++)
	{
		px_bytes content;
		uint64_t tag = px_pass_field(&bytes, &content);

		if (is_expected(tag))
			expected++;
		else if (!is_skipped(tag >> 3))
			return false;
	}
	return expected >= 2;
}

static void
read_field(pprof_tables *tables, px_cursor *file, pprof_field field)
{
	pprof_table *table = &tables->fields[field];

	if (field == PPROF_STARTED && table->count > 0)
		px_malformed(file->input, file->at,
					 "the time is given a second time, as in profiles that were joined with cat");
	if (is_number(field))
		table->number = (int64_t) px_read_varint(file);
	else
	{
		px_cursor record = px_read_delimited(file);

		table->records =
			px_reserve(tables->arena, table->records, table->count + 1, sizeof(px_bytes));
		table->records[table->count] = (px_bytes){record.at, px_left(&record)};
	}
	table->count++;
}

static void
read_comment(pprof_tables *tables, px_cursor *from)
{
	px_poll(tables->arena->host);
	tables->comments =
		px_reserve(tables->arena, tables->comments, tables->comment_count + 1, sizeof(uint64_t));
	tables->comments[tables->comment_count++] = px_read_varint(from);
}

void
px_pprof_read_tables(pprof_tables *tables, px_arena *arena, const px_input *input)
{
	const pprof_table *strings = &tables->fields[PPROF_STRINGS];
	px_cursor file = px_cursor_of(input);

	*tables = (pprof_tables){arena, file};
	while (px_left(&file) > 0)
	{
		uint64_t tag = px_read_tag(&file);

		px_poll(arena->host);
		if (is_expected(tag))
			read_field(tables, &file, tag >> 3);
		else if (tag == PX_TAG(PPROF_COMMENTS, VARINT))
			read_comment(tables, &file);
		else if (tag == PX_TAG(PPROF_COMMENTS, LENGTH_PREFIXED))
			for (px_cursor list = px_read_delimited(&file); px_left(&list) > 0;)
				read_comment(tables, &list);
		else
			file.at = px_skip_field(file, tag, is_skipped(tag >> 3) ? 0 : PPROF_FIELD_END);
	}
	if (strings->count == 0)
		px_malformed(input, file.at, "the profile ends without a table of strings");
	if (strings->records[0].size > 0)
		px_malformed(input, strings->records[0].data, "the first string is not empty");
	tables->texts = px_alloc_zeroed(arena, strings->count, sizeof(px_text));
}

px_text
px_pprof_text(pprof_tables *tables, uint64_t index, const uint8_t *record)
{
	const pprof_table *strings = &tables->fields[PPROF_STRINGS];

	if (index >= strings->count)
		px_malformed(tables->file.input, record, "string %" PRId64 " is outside the table of %u",
					 (int64_t) index, strings->count);
	if (tables->texts[index].data == NULL)
		tables->texts[index] =
			px_repair(&(px_buffer){tables->arena}, px_as_text(strings->records[index]));
	px_spend(tables->arena->host, tables->texts[index].size, PX_PRICE_BYTE);
	return tables->texts[index];
}
