/* Listing the tables, and turning strings and attributes into text. */
#include "formats/otlp/dictionary.h"

#include "wire/json.h"

#define DICTIONARY_FIELD 2

/* Arrays and maps that nest deeper than this are shown as null. */
#define MAX_VALUE_DEPTH 8

/* The fields of AnyValue. */
enum
{
	STRING = 1,
	BOOLEAN,
	INTEGER,
	DOUBLE,
	ARRAY,
	MAP,
	BYTES,
	STRING_INDEX
};

static const char *const entry_names[OTLP_TABLE_END] = {
	NULL, "mapping", "location", "function", "link", "string", "attribute", "stack",
};

static void put_value(otlp_dictionary *dictionary, px_buffer *out, px_cursor message, int depth);

static void
list_entries(otlp_dictionary *dictionary, px_cursor message)
{
	otlp_field field;

	while (px_otlp_next_field(&message, &field))
	{
		uint64_t table = field.number;
		px_cursor entry;

		if (table >= OTLP_TABLE_END)
			continue;
		entry = px_otlp_bytes(&field);
		dictionary->entries[table] = px_reserve(dictionary->arena, dictionary->entries[table],
												dictionary->counts[table] + 1, sizeof(px_bytes));
		dictionary->entries[table][dictionary->counts[table]++] =
			(px_bytes){entry.at, px_left(&entry)};
	}
}

void
px_otlp_read_dictionary(otlp_dictionary *dictionary, px_arena *arena, px_cursor file)
{
	px_cursor tables;

	*dictionary = (otlp_dictionary){arena, file};
	while (px_otlp_next_part(&file, DICTIONARY_FIELD, &tables))
		list_entries(dictionary, tables);
	dictionary->texts =
		px_alloc_zeroed(arena, dictionary->counts[OTLP_STRINGS] + 1, sizeof(px_text));
	dictionary->attributes =
		px_alloc_zeroed(arena, dictionary->counts[OTLP_ATTRIBUTES] + 1, sizeof(px_pair));
}

px_cursor
px_otlp_entry(const otlp_dictionary *dictionary, otlp_table table, uint64_t index)
{
	px_cursor file = dictionary->file;

	if (!px_otlp_has_entry(dictionary, table, index))
		px_malformed(file.input, file.end, "the dictionary has ended without %s %" PRId64,
					 entry_names[table], (int64_t) index);
	return px_cursor_over(file, index < dictionary->counts[table]
									? dictionary->entries[table][index]
									: (px_bytes){file.at, 0});
}

static px_text
valid_text(otlp_dictionary *dictionary, px_cursor bytes)
{
	px_spend(dictionary->arena->host, px_left(&bytes), PX_PRICE_SCANNED_BYTE);
	return px_repair(&(px_buffer){dictionary->arena},
					 (px_text){(const char *) bytes.at, px_left(&bytes)});
}

px_text
px_otlp_text(otlp_dictionary *dictionary, uint64_t index)
{
	px_cursor bytes = px_otlp_entry(dictionary, OTLP_STRINGS, index);

	if (dictionary->texts[index].data == NULL)
		dictionary->texts[index] = valid_text(dictionary, bytes);

	/* Whoever asks will look at it, and many may ask for one long string. */
	px_spend(dictionary->arena->host, dictionary->texts[index].size, PX_PRICE_SCANNED_BYTE);
	return dictionary->texts[index];
}

static px_text
indexed_text(otlp_dictionary *dictionary, const otlp_field *field)
{
	dictionary->has_indexed_text = true;
	return px_otlp_text(dictionary, px_otlp_number(field));
}

/* Of a KeyValue. */
static px_text
key_of(otlp_dictionary *dictionary, const otlp_record *pair)
{
	px_text key = valid_text(dictionary, px_otlp_bytes(&pair->fields[1]));

	return key.size == 0 && pair->fields[3].number ? indexed_text(dictionary, &pair->fields[3])
												   : key;
}

static void
put_double(px_buffer *out, uint64_t bits)
{
	double number;

	memcpy(&number, &bits, sizeof(number));
	px_spend(out->arena->host, 1, PX_PRICE_ROW);
	px_put_format(out, "%.15g", number);
}

static void
put_string(px_buffer *out, px_text text, int depth)
{
	(depth > 0 ? px_put_json_string : px_put_text)(out, text);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_VALUE_DEPTH */
static void
put_collection(otlp_dictionary *dictionary, px_buffer *out, const otlp_field *field, int depth)
{
	px_cursor items = px_otlp_bytes(field);
	px_cursor item;

	px_put_byte(out, field->number == MAP ? '{' : '[');
	for (bool is_first = true; px_otlp_next_part(&items, 1, &item); is_first = false)
	{
		if (!is_first)
			px_put_byte(out, ',');
		if (field->number == MAP)
		{
			otlp_record pair;

			px_otlp_read_record(item, &pair);
			px_put_json_string(out, key_of(dictionary, &pair));
			px_put_byte(out, ':');
			item = px_otlp_bytes(&pair.fields[2]);
		}
		put_value(dictionary, out, item, depth + 1);
	}
	px_put_byte(out, field->number == MAP ? '}' : ']');
}

/* An AnyValue.  Arrays and maps are written as JSON, and bytes in hex. */
static void
put_value(otlp_dictionary *dictionary, px_buffer *out, px_cursor message, int depth)
{
	otlp_field chosen = {0};
	otlp_field field;

	while (depth <= MAX_VALUE_DEPTH && px_otlp_next_field(&message, &field))
		if (field.number <= STRING_INDEX)
			chosen = field;
	switch (chosen.number)
	{
		case STRING:
			put_string(out, valid_text(dictionary, px_otlp_bytes(&chosen)), depth);
			break;
		case STRING_INDEX:
			put_string(out, indexed_text(dictionary, &chosen), depth);
			break;
		case BOOLEAN:
			px_put_text(out, px_text_of(px_otlp_number(&chosen) ? "true" : "false"));
			break;
		case INTEGER:
			px_spend(out->arena->host, 1, PX_PRICE_ENTRY);
			px_put_format(out, "%" PRId64, (int64_t) px_otlp_number(&chosen));
			break;
		case DOUBLE:
			put_double(out, px_otlp_number(&chosen));
			break;
		case BYTES:
			px_otlp_put_hex(out, px_otlp_bytes(&chosen));
			break;
		case ARRAY:
		case MAP:
			put_collection(dictionary, out, &chosen, depth);
			break;
		default:
			px_put_text(out, depth > 0 ? PX_TEXT("null") : PX_EMPTY_TEXT);
	}
}
/* NOLINTEND(misc-no-recursion) */

static px_text
value_of(otlp_dictionary *dictionary, const otlp_record *pair)
{
	px_buffer text = {dictionary->arena};

	put_value(dictionary, &text, px_otlp_bytes(&pair->fields[2]), 0);
	return px_buffer_text(&text);
}

px_pair
px_otlp_attribute(otlp_dictionary *dictionary, uint64_t index)
{
	px_cursor bytes = px_otlp_entry(dictionary, OTLP_ATTRIBUTES, index);
	px_pair *known = &dictionary->attributes[index];

	if (known->key.data == NULL)
	{
		otlp_record pair;

		px_otlp_read_record(bytes, &pair);
		known->key = px_otlp_text(dictionary, px_otlp_number(&pair.fields[1]));
		known->value = value_of(dictionary, &pair);
	}
	return *known;
}

void
px_otlp_add_key_values(otlp_dictionary *dictionary, otlp_labels *labels, px_cursor message,
					   uint64_t number)
{
	px_cursor bytes;

	while (px_otlp_next_part(&message, number, &bytes))
	{
		otlp_record pair;

		px_otlp_read_record(bytes, &pair);
		px_otlp_add_label(labels,
						  (px_pair){key_of(dictionary, &pair), value_of(dictionary, &pair)});
	}
}

void
px_otlp_add_label(otlp_labels *labels, px_pair label)
{
	px_poll(labels->arena->host);
	px_spend(labels->arena->host, 1, PX_PRICE_LOOKUP);
	px_spend(labels->arena->host, label.key.size + label.value.size, PX_PRICE_SCANNED_BYTE);
	if (label.key.size == 0 || label.value.size == 0)
		return;
	labels->items = px_reserve(labels->arena, labels->items, labels->count + 1, sizeof(px_pair));
	labels->items[labels->count++] = label;
}
