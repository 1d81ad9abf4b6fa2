/* The sub-record of a class, which is the only one with parts of varying size. */
#include "formats/hprof/records.h"

static hprof_fields
read_fields(px_cursor *cursor, int id_size, size_t name_size, bool has_values)
{
	uint32_t count = px_read_big_endian(cursor, 2);
	hprof_fields fields = {{cursor->at}};

	for (uint32_t i = 0; i < count; i++)
	{
		hprof_type type;
		uint64_t width;

		px_read_bytes(cursor, name_size);
		type = hprof_read_type(cursor, true);
		width = hprof_width(type, id_size);
		fields.reference_count += type == HPROF_REFERENCE;
		px_read_bytes(cursor, has_values ? width : 0);
		fields.value_size += width;
	}
	fields.bytes.size = cursor->at - fields.bytes.data;
	return fields;
}

hprof_class_record
px_hprof_read_class(px_cursor cursor, int id_size)
{
	hprof_class_record record;

	hprof_read_u4(&cursor);
	record.superclass_id = hprof_read_id(&cursor, id_size);
	record.loader_id = hprof_read_id(&cursor, id_size);
	px_read_bytes(&cursor, 4 * id_size); /* signers, protection domain, and two reserved */
	record.instance_size = hprof_read_u4(&cursor);
	read_fields(&cursor, id_size, 2, true); /* the constant pool, which has indexes for names */
	record.statics = read_fields(&cursor, id_size, id_size, true);
	record.fields = read_fields(&cursor, id_size, id_size, false);
	record.end = cursor.at;
	return record;
}
