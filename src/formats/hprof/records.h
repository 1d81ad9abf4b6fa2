/* The sub-records of a heap dump: its objects and its roots.  All numbers are big-endian. */
#ifndef PX_HPROF_RECORDS_H
#define PX_HPROF_RECORDS_H

#include "core/base/cursor.h"

typedef enum hprof_tag
{
	HPROF_ROOT_JNI_GLOBAL = 0x01,
	HPROF_ROOT_JNI_LOCAL = 0x02,
	HPROF_ROOT_JAVA_FRAME = 0x03,
	HPROF_ROOT_NATIVE_STACK = 0x04,
	HPROF_ROOT_STICKY_CLASS = 0x05,
	HPROF_ROOT_THREAD_BLOCK = 0x06,
	HPROF_ROOT_MONITOR = 0x07,
	HPROF_ROOT_THREAD = 0x08,
	HPROF_CLASS = 0x20,
	HPROF_INSTANCE = 0x21,
	HPROF_OBJECT_ARRAY = 0x22,
	HPROF_PRIMITIVE_ARRAY = 0x23,
	HPROF_ROOT_UNKNOWN = 0xFF,

	/* Only Android writes these. */
	HPROF_ROOT_INTERNED_STRING = 0x89,
	HPROF_ROOT_FINALIZING = 0x8A,
	HPROF_ROOT_DEBUGGER = 0x8B,
	HPROF_ROOT_REFERENCE_CLEANUP = 0x8C,
	HPROF_ROOT_VM_INTERNAL = 0x8D,
	HPROF_ROOT_JNI_MONITOR = 0x8E,
	HPROF_UNREACHABLE = 0x90,
	HPROF_ARRAY_WITHOUT_DATA = 0xC3,
	HPROF_HEAP_NAME = 0xFE,
} hprof_tag;

typedef enum hprof_type
{
	HPROF_REFERENCE = 2,
	HPROF_BOOLEAN = 4,
	HPROF_CHAR,
	HPROF_FLOAT,
	HPROF_DOUBLE,
	HPROF_BYTE,
	HPROF_SHORT,
	HPROF_INT,
	HPROF_LONG,
} hprof_type;

#define HPROF_TYPE_COUNT (HPROF_LONG + 1)

typedef enum hprof_item_kind
{
	HPROF_IS_MARKER,
	HPROF_IS_ROOT,
	HPROF_IS_CLASS, /* this and what follows are objects */
	HPROF_IS_INSTANCE,
	HPROF_IS_OBJECT_ARRAY,
	HPROF_IS_PRIMITIVE_ARRAY,
} hprof_item_kind;

/* A sub-record. */
typedef struct hprof_item
{
	hprof_item_kind kind;
	hprof_tag tag;
	uint64_t id;
	uint64_t class_id;		 /* of an instance or an object array */
	hprof_type element_type; /* of a primitive array */
	uint64_t size;			 /* of the fields or the elements, even if those were left out */
	px_bytes body;			 /* the fields, the elements, or what px_hprof_read_class reads */
} hprof_item;

/* A run of fields, each an id for its name, a type, and in a static one the value. */
typedef struct hprof_fields
{
	px_bytes bytes;
	uint64_t value_size; /* of all together */
	uint32_t reference_count;
} hprof_fields;

typedef struct hprof_class_record
{
	uint64_t superclass_id;
	uint64_t loader_id;
	uint32_t instance_size;
	hprof_fields statics;
	hprof_fields fields;
	const uint8_t *end;
} hprof_class_record;

/* Starts after the class's id. */
extern hprof_class_record px_hprof_read_class(px_cursor cursor, int id_size);

PX_INLINE uint32_t
hprof_load_u4(const uint8_t *bytes)
{
	return (uint32_t) bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

PX_INLINE uint64_t
hprof_load_id(const uint8_t *bytes, int id_size)
{
	return id_size == 8 ? __builtin_bswap64(px_load_word(bytes)) : hprof_load_u4(bytes);
}

PX_INLINE uint32_t
hprof_read_u4(px_cursor *cursor)
{
	return hprof_load_u4(px_read_bytes(cursor, 4).data);
}

PX_INLINE uint64_t
hprof_read_id(px_cursor *cursor, int id_size)
{
	return hprof_load_id(px_read_bytes(cursor, id_size).data, id_size);
}

PX_INLINE hprof_type
hprof_read_type(px_cursor *cursor, bool may_be_reference)
{
	uint8_t type = px_read_byte(cursor);

	if (px_unlikely(type < HPROF_BOOLEAN || type > HPROF_LONG) &&
		!(may_be_reference && type == HPROF_REFERENCE))
		px_malformed(cursor->input, cursor->at - 1, "a value has the unknown type %d", type);
	return type;
}

/* The low two bits of a primitive type are the logarithm of its width. */
PX_INLINE uint64_t
hprof_width(hprof_type type, int id_size)
{
	return type == HPROF_REFERENCE ? id_size : 1 << (type & 3);
}

/* What follows the id in a root. */
PX_INLINE size_t
hprof_root_detail_size(const px_cursor *cursor, uint8_t tag, int id_size)
{
	switch (tag)
	{
		case HPROF_ROOT_UNKNOWN:
		case HPROF_ROOT_STICKY_CLASS:
		case HPROF_ROOT_MONITOR:
		case HPROF_ROOT_INTERNED_STRING:
		case HPROF_ROOT_FINALIZING:
		case HPROF_ROOT_DEBUGGER:
		case HPROF_ROOT_REFERENCE_CLEANUP:
		case HPROF_ROOT_VM_INTERNAL:
			return 0;
		case HPROF_ROOT_JNI_GLOBAL:
			return id_size;
		case HPROF_ROOT_NATIVE_STACK:
		case HPROF_ROOT_THREAD_BLOCK:
			return 4;
		case HPROF_ROOT_JNI_LOCAL:
		case HPROF_ROOT_JAVA_FRAME:
		case HPROF_ROOT_THREAD:
		case HPROF_ROOT_JNI_MONITOR:
			return 8;
		default:
			/* A sub-record has no length, so an unknown one cannot be skipped. */
			px_malformed(cursor->input, cursor->at - 1, "a sub-record has the unknown tag 0x%02X",
						 tag);
	}
}

PX_INLINE hprof_item
hprof_read_item(px_cursor *cursor, int id_size)
{
	uint8_t tag = px_read_byte(cursor);
	hprof_item item = {HPROF_IS_MARKER, tag};

	px_prefetch(cursor->at, PX_PREFETCH_BYTES);
	if (tag == HPROF_INSTANCE)
	{
		item.kind = HPROF_IS_INSTANCE;
		item.id = hprof_read_id(cursor, id_size);
		hprof_read_u4(cursor); /* here and below, the trace of the allocation */
		item.class_id = hprof_read_id(cursor, id_size);
		item.size = hprof_read_u4(cursor);
		item.body = px_read_bytes(cursor, item.size);
	}
	else if (tag == HPROF_PRIMITIVE_ARRAY || tag == HPROF_ARRAY_WITHOUT_DATA)
	{
		item.kind = HPROF_IS_PRIMITIVE_ARRAY;
		item.id = hprof_read_id(cursor, id_size);
		hprof_read_u4(cursor);
		item.size = hprof_read_u4(cursor);
		item.element_type = hprof_read_type(cursor, false);
		item.size *= hprof_width(item.element_type, id_size);
		item.body = px_read_bytes(cursor, tag == HPROF_PRIMITIVE_ARRAY ? item.size : 0);
	}
	else if (tag == HPROF_OBJECT_ARRAY)
	{
		item.kind = HPROF_IS_OBJECT_ARRAY;
		item.id = hprof_read_id(cursor, id_size);
		hprof_read_u4(cursor);
		item.size = (uint64_t) hprof_read_u4(cursor) * id_size;
		item.class_id = hprof_read_id(cursor, id_size);
		item.body = px_read_bytes(cursor, item.size);
	}
	else if (tag == HPROF_CLASS)
	{
		item.kind = HPROF_IS_CLASS;
		item.id = hprof_read_id(cursor, id_size);
		item.body = px_read_bytes(cursor, px_hprof_read_class(*cursor, id_size).end - cursor->at);
	}
	else if (tag == HPROF_HEAP_NAME || tag == HPROF_UNREACHABLE)
		px_read_bytes(cursor, id_size + (tag == HPROF_HEAP_NAME ? 4 : 0));
	else
	{
		size_t detail_size = hprof_root_detail_size(cursor, tag, id_size);

		item.kind = HPROF_IS_ROOT;
		item.id = hprof_read_id(cursor, id_size);
		px_read_bytes(cursor, detail_size);
	}
	return item;
}

PX_INLINE bool
hprof_is_object(const hprof_item *item)
{
	return item->kind >= HPROF_IS_CLASS && item->id != 0;
}

#endif
