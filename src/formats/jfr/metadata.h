/* The types that a chunk declares.  Neither type ids nor the order of fields can be assumed. */
#ifndef PX_JFR_METADATA_H
#define PX_JFR_METADATA_H

#include "formats/jfr/chunk.h"

/* How a value is laid out.  Those before JFR_STRING are numbers. */
typedef enum jfr_shape
{
	JFR_VARINT,
	JFR_BYTE,
	JFR_FLOAT,
	JFR_DOUBLE,
	JFR_STRING,
	JFR_STRUCT,
} jfr_shape;

/* What the annotations of a field say of its number. */
typedef enum jfr_sense
{
	JFR_PLAIN,
	JFR_TIMESPAN,
	JFR_TIMESTAMP,
} jfr_sense;

typedef struct jfr_field
{
	px_text name;
	uint64_t type_id;
	const struct jfr_type *type; /* NULL if the chunk does not declare it */
	bool is_reference;			 /* an id in the type's constant pool */
	bool is_array;

	/* Set by px_jfr_annotate_fields. */
	bool is_unsigned;
	jfr_sense sense;
	int32_t unit_ns; /* of a time; 0 for ticks */
} jfr_field;

typedef struct jfr_type
{
	px_text name;
	uint64_t id;
	uint32_t number; /* its place in the chunk's types */
	jfr_shape shape;
	int bits;		/* of a signed integer; 0 for any other type */
	bool is_simple; /* it stands for its one field, as Symbol does */
	jfr_field *fields;
	uint32_t field_count;
	uint32_t leading_varints; /* how many of the first fields are one varint each */
	uint32_t first_pool; /* the offset of the count of its first entries in the chunk; 0 if none */
} jfr_type;

extern void px_jfr_read_metadata(jfr_chunk *chunk);
extern void px_jfr_annotate_fields(jfr_chunk *chunk);

/* Each returns NULL if there is none. */
extern const jfr_type *px_jfr_type(const jfr_chunk *chunk, uint64_t id);
extern const jfr_type *px_jfr_type_named(const jfr_chunk *chunk, const char *name);
extern const jfr_field *px_jfr_field(const jfr_type *type, const char *name);

/* "name" is as in today's JDKs.  Those of format 1.0 have com.oracle. before it. */
extern bool px_jfr_type_is(const jfr_type *type, const char *name);

#endif
