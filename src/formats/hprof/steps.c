/* Naming the steps of chains. */
#include "formats/hprof/steps.h"

#include "formats/java_text.h"

uint32_t
px_hprof_add_step(hprof_steps *steps, uint32_t owner_frame, px_text field)
{
	steps->steps =
		px_reserve(steps->name.arena, steps->steps, steps->count + 1, sizeof(hprof_step));
	steps->steps[steps->count] = (hprof_step){field, owner_frame, PX_NONE};
	return steps->count++;
}

uint32_t
px_hprof_add_hidden_steps(hprof_steps *steps, uint32_t owner_frame)
{
	static const char *const names[HPROF_HIDDEN_FIELD_COUNT] = {
		[HPROF_TO_CLASS] = "<class>",
		[HPROF_TO_SUPERCLASS] = "<superclass>",
		[HPROF_TO_LOADER] = "<loader>",
	};
	uint32_t first = steps->count;

	for (int i = 0; i < HPROF_HIDDEN_FIELD_COUNT; i++)
		px_hprof_add_step(steps, owner_frame, px_text_of(names[i]));
	return first;
}

/* Such as HashMap$Node, TreeMap$Entry and ConcurrentSkipListMap$Index. */
bool
px_hprof_is_collection_node(const hprof_steps *steps, uint32_t owner_frame)
{
	static const char *const endings[] = {"Node", "Entry", "Index", "TreeBin"};
	px_text name = px_dict_get(&steps->builder->names,
							   px_builder_get_frame(steps->builder, owner_frame)->name);

	for (size_t i = 0; i < px_lengthof(endings); i++)
		if (px_text_ends_with(name, px_text_of(endings[i])))
			return px_text_starts_with(name, PX_TEXT("java.util.")) &&
				   px_text_before(name, '$').size < name.size;
	return false;
}

void
px_hprof_name_step(hprof_steps *steps, hprof_step *step)
{
	px_builder *builder = steps->builder;
	px_frame frame = *px_builder_get_frame(builder, step->owner_frame);

	steps->name.size = 0;
	px_put_text(&steps->name, px_dict_get(&builder->names, frame.name));
	px_put_byte(&steps->name, '.');
	px_spend(steps->name.arena->host, steps->name.size + step->field.size, PX_PRICE_ITEM);
	px_put_modified_utf8(&steps->name, step->field);
	frame.name = px_builder_name(builder, px_buffer_text(&steps->name));
	step->frame = px_builder_frame(builder, &frame);
}
