/* Naming classes, and laying out their fields. */
#include "formats/hprof/classes.h"

#include "formats/java_name.h"
#include "formats/java_text.h"

#define CLASS_OBJECT_PREFIX PX_TEXT("java.lang.Class<")

/* Stand in inherited_offset until a class is linked to its superclasses. */
#define NOT_LINKED UINT64_MAX
#define BEING_LINKED (UINT64_MAX - 1)

static const char *const array_names[HPROF_TYPE_COUNT] = {
	[HPROF_BOOLEAN] = "boolean[]", [HPROF_CHAR] = "char[]", [HPROF_FLOAT] = "float[]",
	[HPROF_DOUBLE] = "double[]",   [HPROF_BYTE] = "byte[]", [HPROF_SHORT] = "short[]",
	[HPROF_INT] = "int[]",		   [HPROF_LONG] = "long[]",
};

/*
 * Equal names give equal frames.  These are not of the type PX_FRAME_CLASS, which marks a leaf that
 * the granularities "site" and "module" leave out: they would leave nothing.
 */
static uint32_t
named_frame(hprof_classes *classes, px_text name)
{
	px_text type = name;

	/* Static fields count for the package of their class. */
	if (px_text_starts_with(name, CLASS_OBJECT_PREFIX) && px_text_ends_with(name, PX_TEXT(">")))
		type = px_text_from((px_text){name.data, name.size - 1}, CLASS_OBJECT_PREFIX.size);
	return px_builder_named_frame(classes->builder, name, px_java_type_package(type),
								  PX_FRAME_MANAGED);
}

/* The number of the string that names a class; one past the last if there is none. */
static uint32_t
name_of(const hprof_dump *dump, uint64_t class_id)
{
	uint32_t loaded = px_map_get(&dump->class_name_numbers, class_id, 0);
	uint32_t string = loaded == PX_NONE
						  ? PX_NONE
						  : px_map_get(&dump->string_numbers, dump->class_name_ids[loaded], 0);

	return string == PX_NONE ? dump->string_numbers.count : string;
}

static void
put_class_name(hprof_classes *classes, uint32_t string)
{
	size_t start = classes->name.size;

	classes->decoded.size = 0;
	if (string < classes->dump->string_numbers.count)
	{
		px_text text = classes->dump->strings[string];

		px_spend(classes->dump->arena->host, text.size, PX_PRICE_ITEM);
		px_put_modified_utf8(&classes->decoded, text);
	}
	px_put_exact_java_class(&classes->name, px_buffer_text(&classes->decoded));
	if (classes->name.size == start)
		px_put_text(&classes->name, PX_UNKNOWN_CLASS);
}

uint32_t
px_hprof_instance_frame(hprof_classes *classes, uint64_t class_id)
{
	uint32_t string = name_of(classes->dump, class_id);

	if (classes->instance_frames[string] == PX_NONE)
	{
		classes->name.size = 0;
		put_class_name(classes, string);
		classes->instance_frames[string] = named_frame(classes, px_buffer_text(&classes->name));
	}
	return classes->instance_frames[string];
}

uint32_t
px_hprof_class_frame(hprof_classes *classes, uint64_t class_id)
{
	uint32_t string = name_of(classes->dump, class_id);

	if (classes->class_frames[string] == PX_NONE)
	{
		classes->name.size = 0;
		px_put_text(&classes->name, CLASS_OBJECT_PREFIX);
		put_class_name(classes, string);
		px_put_byte(&classes->name, '>');
		classes->class_frames[string] = named_frame(classes, px_buffer_text(&classes->name));
	}
	return classes->class_frames[string];
}

/* Soft, weak, phantom and finalizer references all keep their object in Reference.referent. */
static void
find_references(hprof_classes *classes, hprof_class *class, bool is_reference_class)
{
	const hprof_dump *dump = classes->dump;
	const hprof_fields *declared = &class->record.fields;
	px_cursor fields = px_cursor_over(dump->file, declared->bytes);
	hprof_reference_field *references =
		px_alloc(dump->arena, declared->reference_count, sizeof(hprof_reference_field));
	bool is_folded = px_hprof_is_collection_node(&classes->steps, class->frame);
	uint32_t offset = 0;

	while (px_left(&fields) > 0)
	{
		px_text name = hprof_string(dump, hprof_read_id(&fields, dump->id_size));
		hprof_type type = hprof_read_type(&fields, true);

		if (type == HPROF_REFERENCE && !(is_reference_class && px_text_is(name, "referent")))
			references[class->reference_count++] = (hprof_reference_field){
				offset,
				is_folded ? HPROF_NO_STEP : px_hprof_add_step(&classes->steps, class->frame, name)};
		offset += hprof_width(type, dump->id_size);
	}
	class->references = references;
	class->reference_field_count = declared->reference_count;
	class->primitive_size = declared->value_size - class->reference_field_count * dump->id_size;
}

static void
inherit(hprof_class *class, const hprof_class *superclass)
{
	class->inherited = superclass;
	class->inherited_offset = class->record.fields.value_size;
	if (superclass == NULL)
		return;
	class->primitive_size += superclass->primitive_size;
	class->reference_field_count += superclass->reference_field_count;
	if (superclass->reference_count == 0)
	{
		class->inherited = superclass->inherited;
		class->inherited_offset += superclass->inherited_offset;
	}
}

/* Climbs from each class to one that is linked, and links those between on the way back. */
static void
link_superclasses(hprof_classes *classes)
{
	const hprof_dump *dump = classes->dump;
	uint32_t *chain = px_alloc(dump->arena, dump->class_count, sizeof(uint32_t));

	for (uint32_t i = 0; i < dump->class_count; i++)
	{
		hprof_class *class = &classes->classes[i];
		uint32_t length = 0;

		px_poll(dump->arena->host);
		for (; class && class->inherited_offset == NOT_LINKED;
			 class = hprof_find_class(classes, class->record.superclass_id))
		{
			px_poll(dump->arena->host);
			class->inherited_offset = BEING_LINKED;
			chain[length++] = class - classes->classes;
		}
		if (class && class->inherited_offset == BEING_LINKED)
			px_malformed(dump->file.input, dump->classes[class - classes->classes].body.data,
						 "a class is among its own superclasses");
		while (length > 0)
		{
			hprof_class *subclass = &classes->classes[chain[--length]];

			px_poll(dump->arena->host);
			inherit(subclass, class);
			class = subclass;
		}
	}
	px_free(dump->arena, chain);
}

hprof_classes *
px_hprof_resolve_classes(const hprof_dump *dump, px_builder *builder)
{
	px_arena *arena = dump->arena;
	hprof_classes *classes = px_alloc(arena, 1, sizeof(hprof_classes));
	uint32_t reference_frame;
	uint32_t object_frame;
	uint32_t stack_chunk_frame;

	*classes = (hprof_classes){dump, builder, .decoded = {arena}, .name = {arena}};
	classes->steps = (hprof_steps){builder, .name = {arena}};
	classes->classes = px_alloc(arena, dump->class_count, sizeof(hprof_class));
	classes->instance_frames = px_alloc_unset(arena, dump->string_numbers.count + 1);
	classes->class_frames = px_alloc_unset(arena, dump->string_numbers.count + 1);
	px_map_init(&classes->numbers, arena);
	for (hprof_type type = HPROF_BOOLEAN; type < HPROF_TYPE_COUNT; type++)
		classes->array_frames[type] = named_frame(classes, px_text_of(array_names[type]));
	classes->java_lang_class_frame = named_frame(classes, PX_TEXT("java.lang.Class"));
	reference_frame = named_frame(classes, PX_TEXT("java.lang.ref.Reference"));
	object_frame = named_frame(classes, PX_TEXT("java.lang.Object"));
	stack_chunk_frame = named_frame(classes, PX_TEXT("jdk.internal.vm.StackChunk"));

	for (uint32_t i = 0; i < dump->class_count; i++)
	{
		const hprof_class_place *place = &dump->classes[i];
		hprof_class *class = &classes->classes[i];

		px_poll(arena->host);
		px_map_add(&classes->numbers, place->id, 0, i);
		*class = (hprof_class){
			.record = px_hprof_read_class(px_cursor_over(dump->file, place->body), dump->id_size),
			.object = hprof_number_of(&dump->ids, place->id),
			.frame = px_hprof_instance_frame(classes, place->id),
			.inherited_offset = NOT_LINKED,
		};
		class->instance_size = class->record.instance_size;
		class->hidden_steps = px_hprof_add_hidden_steps(&classes->steps, class->frame);
		find_references(classes, class, class->frame == reference_frame);

		/* The frames of a virtual thread follow the fields of its stack chunk. */
		class->varies_in_size = class->frame == stack_chunk_frame;
		if (class->frame == classes->java_lang_class_frame && classes->java_lang_class == NULL)
			classes->java_lang_class = class;
		if (class->frame == object_frame && classes->java_lang_object == NULL)
			classes->java_lang_object = class;
	}
	link_superclasses(classes);
	return classes;
}
