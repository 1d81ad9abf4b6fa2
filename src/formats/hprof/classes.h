/* What the classes of a dump say about their objects: frames, sizes, and where references lie. */
#ifndef PX_HPROF_CLASSES_H
#define PX_HPROF_CLASSES_H

#include "formats/hprof/steps.h"

typedef struct hprof_class hprof_class;

typedef struct hprof_reference_field
{
	uint32_t offset;
	uint32_t step;
} hprof_reference_field;

struct hprof_class
{
	hprof_class_record record;
	uint32_t object; /* its own number */
	uint32_t frame;	 /* of its instances */

	uint32_t hidden_steps; /* the first of them */

	/* With those of its superclasses. */
	uint64_t primitive_size;
	uint64_t reference_field_count;

	uint64_t instance_size; /* as stated, until px_hprof_find_layout knows better */
	bool varies_in_size;

	/* The fields that it declares and that keep an object alive, in rising order. */
	const hprof_reference_field *references;
	uint32_t reference_count;

	/*
	 * The nearest superclass that has such fields, and how far after this class's its fields start.
	 * The classes between are passed over, so an instance costs no more steps than it has bytes.
	 */
	const hprof_class *inherited;
	uint64_t inherited_offset;
};

typedef struct hprof_classes
{
	const hprof_dump *dump;
	px_builder *builder;
	hprof_class *classes;
	px_map numbers;

	/* By string, so that a name is spelled once however many classes have it. */
	uint32_t *instance_frames;
	uint32_t *class_frames;
	px_buffer decoded;
	px_buffer name;

	uint32_t array_frames[HPROF_TYPE_COUNT];
	uint32_t java_lang_class_frame;
	const hprof_class *java_lang_class; /* these may be NULL */
	const hprof_class *java_lang_object;
	hprof_steps steps;
} hprof_classes;

extern hprof_classes *px_hprof_resolve_classes(const hprof_dump *dump, px_builder *builder);

/* "shop.Cart" and "java.lang.Class<shop.Cart>".  The class need not have a sub-record. */
extern uint32_t px_hprof_instance_frame(hprof_classes *classes, uint64_t class_id);
extern uint32_t px_hprof_class_frame(hprof_classes *classes, uint64_t class_id);

/* NULL if the class has no sub-record. */
PX_INLINE hprof_class *
hprof_find_class(const hprof_classes *classes, uint64_t id)
{
	uint32_t number = px_map_get(&classes->numbers, id, 0);

	return number == PX_NONE ? NULL : &classes->classes[number];
}

#endif
