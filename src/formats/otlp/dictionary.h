/*
 * The tables that all profiles of a request share.  Entries are listed once, and decoded when they
 * are used, so a profile costs what it uses and not what the dictionary holds.
 */
#ifndef PX_OTLP_DICTIONARY_H
#define PX_OTLP_DICTIONARY_H

#include "core/model.h"
#include "formats/otlp/fields.h"

/* The numbers are those of the fields. */
typedef enum otlp_table
{
	OTLP_MAPPINGS = 1,
	OTLP_LOCATIONS,
	OTLP_FUNCTIONS,
	OTLP_LINKS,
	OTLP_STRINGS,
	OTLP_ATTRIBUTES,
	OTLP_STACKS,
	OTLP_TABLE_END
} otlp_table;

typedef struct otlp_dictionary
{
	px_arena *arena;
	px_cursor file;
	px_bytes *entries[OTLP_TABLE_END];
	uint32_t counts[OTLP_TABLE_END];
	px_text *texts; /* these two by index, with NULL data until they are used */
	px_pair *attributes;
	bool has_indexed_text; /* an attribute had an index for a string, as only 1.10 and later can */
} otlp_dictionary;

/* Starts as {arena}. */
typedef struct otlp_labels
{
	px_arena *arena;
	px_pair *items;
	uint32_t count;
} otlp_labels;

extern void px_otlp_read_dictionary(otlp_dictionary *dictionary, px_arena *arena, px_cursor file);

/* These fail if there is no such entry.  All text is valid. */
extern px_cursor px_otlp_entry(const otlp_dictionary *dictionary, otlp_table table, uint64_t index);
extern px_text px_otlp_text(otlp_dictionary *dictionary, uint64_t index);
extern px_pair px_otlp_attribute(otlp_dictionary *dictionary, uint64_t index);

/* Adds the KeyValue messages that are this field of a message. */
extern void px_otlp_add_key_values(otlp_dictionary *dictionary, otlp_labels *labels,
								   px_cursor message, uint64_t number);

/* One with an empty key or value is no label. */
extern void px_otlp_add_label(otlp_labels *labels, px_pair label);

/* Entry 0 means none, and early senders left it out of a table that has no other. */
PX_INLINE bool
px_otlp_has_entry(const otlp_dictionary *dictionary, otlp_table table, uint64_t index)
{
	return index == 0 || index < dictionary->counts[table];
}

#endif
