/*
 * Android states each instance's true size, and its sizes are left as Android Studio has them.  A
 * JDK states only the bytes of the fields, with references as wide as ids.  But its ids are
 * addresses, so the distance from an object to the next tells the rest.  Each layout that HotSpot
 * can have is tried on the dump's specimens, and the one that explains most distances wins.
 */
#include "formats/hprof/layout.h"

#define MAX_ALIGNMENT 256

/* Larger specimens tell nothing more. */
#define MAX_SPECIMEN_SIZE 2048

/* What HotSpot may add to a class: fields of its own, and 128 bytes around each @Contended group.
 */
#define MAX_HIDDEN_SIZE 512

#define MAX_STACK_CHUNK_SIZE (1 << 20)

/* The first is the default of a 64-bit JDK, and so wins a tie. */
static const hprof_layout hotspot_layouts[] = {
	{12, 16, 4}, {12, 16, 8}, /* compressed class pointers */
	{8, 12, 4},	 {8, 12, 8},  /* compact headers, or 32 bits */
	{16, 24, 4}, {16, 24, 8}, /* neither */
	{16, 20, 4}, {16, 20, 8}, /* the same, from JDK 23 on */
};

/* 0 if no object starts within that many bytes. */
static uint64_t
distance_to_next(const hprof_dump *dump, uint64_t id, uint64_t most)
{
	for (uint64_t distance = HPROF_ALIGNMENT; distance <= most; distance += HPROF_ALIGNMENT)
	{
		px_poll(dump->arena->host);
		px_spend(dump->arena->host, 1, PX_PRICE_SCANNED_BYTE);
		if (hprof_number_of(&dump->ids, id + distance) != PX_NONE)
			return distance;
	}
	return 0;
}

static uint64_t
size_of_fields(const hprof_layout *layout, const hprof_class *class)
{
	return hprof_aligned(layout, layout->header_size + class->primitive_size +
									 class->reference_field_count * layout->reference_size);
}

/* UINT64_MAX if its class is unknown. */
static uint64_t
size_of_specimen(const hprof_layout *layout, const hprof_classes *classes, const hprof_item *item)
{
	const hprof_class *class;

	if (item->kind != HPROF_IS_INSTANCE)
		return hprof_array_size(layout, item, classes->dump->id_size);
	class = hprof_find_class(classes, item->class_id);
	return class ? size_of_fields(layout, class) : UINT64_MAX;
}

static hprof_layout
choose_layout(const hprof_classes *classes, const uint64_t *distances)
{
	const hprof_dump *dump = classes->dump;
	uint64_t id_bits = MAX_ALIGNMENT;
	hprof_layout best = {0};
	uint32_t best_count = 0;
	uint32_t small_count = 0;

	for (uint32_t i = 0; i < dump->specimen_count; i++)
	{
		id_bits |= dump->specimens[i].id & ~(uint64_t) (HPROF_ALIGNMENT - 1);
		small_count += dump->specimens[i].size <= MAX_SPECIMEN_SIZE;
	}
	for (size_t choice = 0; choice < px_lengthof(hotspot_layouts); choice++)
	{
		hprof_layout layout = hotspot_layouts[choice];
		uint32_t count = 0;

		layout.alignment = id_bits & -id_bits;
		px_spend(dump->arena->host, dump->specimen_count, PX_PRICE_ITEM);
		for (uint32_t i = 0; i < dump->specimen_count; i++)
		{
			px_poll(dump->arena->host);
			count += size_of_specimen(&layout, classes, &dump->specimens[i]) == distances[i];
		}
		if (choice == 0 || count > best_count)
		{
			best = layout;
			best_count = count;
		}
	}
	best.is_dense = best_count > small_count * UINT64_C(3) / 4;
	return best;
}

/*
 * The least distance after a class's specimens is their size, if two of them agree on it.  One
 * alone may lie before a hole, and is believed only for the JDK's own classes.
 */
static void
add_hidden_sizes(hprof_classes *classes, const uint64_t *distances)
{
	const hprof_dump *dump = classes->dump;
	struct measure
	{
		uint64_t least;
		uint32_t count;
	} *measures = px_alloc_zeroed(dump->arena, dump->class_count, sizeof(struct measure));

	for (uint32_t i = 0; i < dump->specimen_count; i++)
	{
		const hprof_item *item = &dump->specimens[i];
		const hprof_class *class = hprof_find_class(classes, item->class_id);
		struct measure *measure;

		px_poll(dump->arena->host);
		if (item->kind != HPROF_IS_INSTANCE || class == NULL || class->varies_in_size ||
			distances[i] < class->instance_size ||
			distances[i] > class->instance_size + MAX_HIDDEN_SIZE)
			continue;
		measure = &measures[class - classes->classes];
		if (measure->count == 0 || distances[i] < measure->least)
			*measure = (struct measure){distances[i]};
		measure->count += distances[i] == measure->least;
	}
	for (uint32_t i = 0; i < dump->class_count; i++)
	{
		hprof_class *class = &classes->classes[i];

		px_poll(dump->arena->host);
		if (measures[i].count >= (class->record.loader_id == 0 ? 1 : 2))
			class->instance_size = measures[i].least;
	}
	px_free(dump->arena, measures);
}

hprof_layout
px_hprof_find_layout(hprof_classes *classes)
{
	const hprof_dump *dump = classes->dump;
	uint64_t *distances;
	hprof_layout layout;

	/* The version does not tell, since hprof-conv gives Android's dumps that of a JDK. */
	if (classes->java_lang_object == NULL || classes->java_lang_object->record.instance_size > 0)
		return (hprof_layout){.reference_size = dump->id_size, .alignment = 1, .is_stated = true};

	distances = px_alloc_zeroed(dump->arena, dump->specimen_count, sizeof(uint64_t));
	for (uint32_t i = 0; i < dump->specimen_count; i++)
		if (dump->specimens[i].size <= MAX_SPECIMEN_SIZE)
			distances[i] = distance_to_next(dump, dump->specimens[i].id,
											2 * dump->specimens[i].size + MAX_HIDDEN_SIZE);
	layout = choose_layout(classes, distances);
	for (uint32_t i = 0; i < dump->class_count; i++)
	{
		px_poll(dump->arena->host);
		classes->classes[i].instance_size = size_of_fields(&layout, &classes->classes[i]);
	}
	if (layout.is_dense)
		add_hidden_sizes(classes, distances);
	px_free(dump->arena, distances);
	return layout;
}

uint64_t
px_hprof_varying_size(const hprof_layout *layout, const hprof_dump *dump, const hprof_class *class,
					  uint64_t id)
{
	uint64_t distance = layout->is_dense ? distance_to_next(dump, id, MAX_STACK_CHUNK_SIZE) : 0;

	return distance > class->instance_size ? distance : class->instance_size;
}
