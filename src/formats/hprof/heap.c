/*
 * An object keeps its class alive, and a class its superclass and its loader.  Android's dumps
 * often name ids that are no object, and such references and roots are dropped.
 */
#include "formats/hprof/heap.h"

#include "formats/hprof/layout.h"

/* The list that all objects without references share. */
#define NO_EDGES 0

/* References are looked up in batches, so that their cache misses overlap. */
#define BATCH_SIZE 256

typedef struct reference
{
	uint64_t id;
	const hprof_id_word *word;
	uint32_t edge;
} reference;

typedef struct heap_reader
{
	const hprof_dump *dump;
	hprof_classes *classes;
	int id_size;
	hprof_layout layout;
	hprof_heap heap;
	uint32_t vertex; /* that is being read */
	reference batch[BATCH_SIZE];
	uint32_t batch_size;
} heap_reader;

static void
resolve_batch(heap_reader *reader)
{
	const reference *end = reader->batch + reader->batch_size;

	for (reference *next = reader->batch; next < end; next++)
	{
		next->word = hprof_find_word(&reader->dump->ids, next->id);
		px_prefetch(next->word, 0);
	}
	for (const reference *next = reader->batch; next < end; next++)
	{
		uint32_t target = hprof_number_in(next->word, next->id);

		if (target != PX_NONE)
			reader->heap.graph.edges[next->edge] = target;
	}
	reader->batch_size = 0;
}

PX_INLINE void
add_edge(heap_reader *reader, uint32_t target, uint32_t step)
{
	px_graph *graph = &reader->heap.graph;

	reader->heap.steps[graph->edge_count] = step;
	graph->edges[graph->edge_count++] = target;
}

/* The edge is a loop, which changes no dominator, unless the id turns out to be an object's. */
PX_INLINE void
add_reference(heap_reader *reader, uint64_t id, uint32_t step)
{
	if (id == 0)
		return;
	reader->batch[reader->batch_size++] = (reference){id, NULL, reader->heap.graph.edge_count};
	add_edge(reader, reader->vertex, step);
	if (px_unlikely(reader->batch_size == BATCH_SIZE))
		resolve_batch(reader);
}

/* An instance may have fewer bytes than its classes have fields, or more. */
PX_INLINE void
add_fields(heap_reader *reader, const hprof_class *class, px_bytes values)
{
	for (uint64_t start = 0; class; start += class->inherited_offset, class = class->inherited)
	{
		px_poll(reader->dump->arena->host);
		for (uint32_t i = 0; i < class->reference_count; i++)
		{
			uint64_t offset = start + class->references[i].offset;

			if (offset + reader->id_size > values.size)
				return;
			add_reference(reader, hprof_load_id(values.data + offset, reader->id_size),
						  class->references[i].step);
		}
	}
}

PX_INLINE void
add_elements(heap_reader *reader, px_bytes elements)
{
	for (size_t offset = 0; offset < elements.size; offset += reader->id_size)
	{
		px_poll(reader->dump->arena->host);
		add_reference(reader, hprof_load_id(elements.data + offset, reader->id_size),
					  HPROF_NO_STEP);
	}
}

/* A class object holds the static fields.  HotSpot lists further references among them, in <>. */
static hprof_object
read_class_object(heap_reader *reader, uint64_t id)
{
	hprof_classes *classes = reader->classes;
	const hprof_class *class = hprof_find_class(classes, id);
	px_cursor statics = px_cursor_over(reader->dump->file, class->record.statics.bytes);
	uint64_t size = classes->java_lang_class ? classes->java_lang_class->instance_size : 0;

	add_reference(reader, class->record.superclass_id, class->hidden_steps + HPROF_TO_SUPERCLASS);
	add_reference(reader, class->record.loader_id, class->hidden_steps + HPROF_TO_LOADER);
	while (px_left(&statics) > 0)
	{
		px_text name = hprof_string(reader->dump, hprof_read_id(&statics, reader->id_size));
		hprof_type type = hprof_read_type(&statics, true);

		if (type == HPROF_REFERENCE)
			add_reference(reader, hprof_read_id(&statics, reader->id_size),
						  px_hprof_add_step(&classes->steps, class->frame, name));
		else
			px_read_bytes(&statics, hprof_width(type, reader->id_size));
		if (reader->layout.is_stated || !px_text_starts_with(name, PX_TEXT("<")))
			size += hprof_width(type, reader->layout.reference_size);
	}
	return (hprof_object){hprof_aligned(&reader->layout, size), px_hprof_class_frame(classes, id)};
}

PX_INLINE uint64_t
instance_size(const heap_reader *reader, const hprof_class *class, const hprof_item *item)
{
	if (class == NULL)
		return hprof_aligned(&reader->layout, reader->layout.header_size + item->size);
	if (px_unlikely(class->varies_in_size))
		return px_hprof_varying_size(&reader->layout, reader->dump, class, item->id);
	return class->instance_size;
}

/* Appends the object's edges. */
PX_INLINE hprof_object
read_object(heap_reader *reader, const hprof_item *item)
{
	const hprof_class *class;
	uint32_t frame;

	if (item->kind == HPROF_IS_PRIMITIVE_ARRAY)
		return (hprof_object){hprof_array_size(&reader->layout, item, reader->id_size),
							  reader->classes->array_frames[item->element_type]};
	if (item->kind == HPROF_IS_CLASS)
		return read_class_object(reader, item->id);

	class = hprof_find_class(reader->classes, item->class_id);
	if (class)
	{
		frame = class->frame;
		add_edge(reader, class->object, class->hidden_steps + HPROF_TO_CLASS);
	}
	else
	{
		frame = px_hprof_instance_frame(reader->classes, item->class_id);
		add_reference(reader, item->class_id, HPROF_NO_STEP);
	}
	if (item->kind == HPROF_IS_OBJECT_ARRAY)
	{
		add_elements(reader, item->body);
		return (hprof_object){hprof_array_size(&reader->layout, item, reader->id_size), frame};
	}
	add_fields(reader, class, item->body);
	return (hprof_object){instance_size(reader, class, item), frame};
}

PX_INLINE hprof_total *
total_of(heap_reader *reader, uint32_t frame)
{
	hprof_heap *heap = &reader->heap;

	while (px_unlikely(frame >= heap->total_count))
	{
		heap->totals = px_reserve(reader->dump->arena, heap->totals, heap->total_count + 1,
								  sizeof(hprof_total));
		heap->totals[heap->total_count++] = (hprof_total){0};
	}
	return &heap->totals[frame];
}

PX_INLINE void
add_object(heap_reader *reader, const hprof_item *item)
{
	px_graph *graph = &reader->heap.graph;
	uint32_t vertex = hprof_number_of(&reader->dump->ids, item->id);
	uint32_t first_edge = graph->edge_count;
	hprof_object object;
	uint32_t frame;

	if (px_unlikely(graph->first_edges[vertex] != PX_NONE))
		return;
	reader->vertex = vertex;
	object = reader->heap.objects[vertex] = read_object(reader, item);
	if (graph->edge_count == first_edge)
		first_edge = NO_EDGES;
	else
		add_edge(reader, PX_NONE, HPROF_NO_STEP);
	graph->first_edges[vertex] = first_edge;
	frame = item->kind == HPROF_IS_CLASS ? reader->classes->java_lang_class_frame : object.frame;
	hprof_add_object(reader->dump->arena->host, total_of(reader, frame), object.size);
}

hprof_heap
px_hprof_read_heap(hprof_classes *classes)
{
	const hprof_dump *dump = classes->dump;
	px_arena *arena = dump->arena;
	heap_reader reader = {dump, classes, dump->id_size, px_hprof_find_layout(classes)};
	px_graph *graph = &reader.heap.graph;
	uint64_t most_edges = 1 + dump->most_references + dump->object_count;

	px_check_ceiling(arena->host, "number of objects and references", most_edges,
					 PX_MAX_GRAPH_SIZE);

	/* For finding their dominators too. */
	px_spend(arena->host, dump->object_count, PX_PRICE_ENTRY);
	px_spend(arena->host, dump->most_references, PX_PRICE_ITEM);
	reader.heap.objects = px_alloc(arena, dump->object_count, sizeof(hprof_object));
	graph->vertex_count = dump->object_count;
	graph->first_edges = px_alloc_unset(arena, dump->object_count);
	graph->roots = px_alloc(arena, dump->root_count, sizeof(uint32_t));
	graph->edges = px_alloc(arena, most_edges, sizeof(uint32_t));
	reader.heap.steps = px_alloc(arena, most_edges, sizeof(uint32_t));
	reader.heap.root_tags = px_alloc(arena, dump->root_count, 1);
	add_edge(&reader, PX_NONE, HPROF_NO_STEP);

	for (uint32_t i = 0; i < dump->segment_count; i++)
	{
		px_cursor cursor = px_cursor_over(dump->file, dump->segments[i]);

		px_poll(arena->host);
		while (px_left(&cursor) > 0)
		{
			hprof_item item = hprof_read_item(&cursor, reader.id_size);

			px_poll(arena->host);
			if (hprof_is_object(&item))
				add_object(&reader, &item);
			else if (item.kind == HPROF_IS_ROOT)
			{
				reader.heap.root_tags[graph->root_count] = item.tag;
				graph->roots[graph->root_count] = hprof_number_of(&dump->ids, item.id);
				graph->root_count += graph->roots[graph->root_count] != PX_NONE;
			}
		}
	}
	resolve_batch(&reader);
	graph->edges = px_resize(arena, graph->edges, graph->edge_count, sizeof(uint32_t));
	return reader.heap;
}
