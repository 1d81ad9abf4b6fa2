/* How large a heap dump's objects were in memory. */
#ifndef PX_HPROF_LAYOUT_H
#define PX_HPROF_LAYOUT_H

#include "formats/hprof/classes.h"

typedef struct hprof_layout
{
	uint32_t header_size;
	uint32_t array_header_size;
	uint32_t reference_size;
	uint32_t alignment; /* a power of two */
	bool is_stated;		/* the file's own sizes stand */
	bool is_dense;		/* nearly every object ends where the next one starts */
} hprof_layout;

/* Also sets each class's instance_size. */
extern hprof_layout px_hprof_find_layout(hprof_classes *classes);

/* Of an instance of a class that has varies_in_size. */
extern uint64_t px_hprof_varying_size(const hprof_layout *layout, const hprof_dump *dump,
									  const hprof_class *class, uint64_t id);

PX_INLINE uint64_t
hprof_aligned(const hprof_layout *layout, uint64_t size)
{
	return (size + layout->alignment - 1) & ~(uint64_t) (layout->alignment - 1);
}

PX_INLINE uint64_t
hprof_array_size(const hprof_layout *layout, const hprof_item *array, int id_size)
{
	uint64_t size = array->size;

	if (array->kind == HPROF_IS_OBJECT_ARRAY)
		size = size / id_size * layout->reference_size;
	return hprof_aligned(layout, layout->array_header_size + size);
}

#endif
