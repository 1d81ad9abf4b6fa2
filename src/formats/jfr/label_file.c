/* Indexing the two maps of a label file. */
#include "formats/jfr/label_file.h"

#include "core/base/map.h"
#include "wire/protobuf.h"
#include "proto/jfr_labels.pb-c.h"

typedef struct label_set
{
	px_pair *labels;
	uint32_t count;
} label_set;

struct jfr_label_file
{
	px_text *texts;
	px_map text_by_id;
	label_set *sets;
	px_map set_by_id;
};

const px_text *
px_jfr_label_text(const jfr_label_file *file, uint64_t id)
{
	uint32_t place = file ? px_map_get(&file->text_by_id, id, 0) : PX_NONE;

	return place == PX_NONE ? NULL : &file->texts[place];
}

const px_pair *
px_jfr_context_labels(const jfr_label_file *file, uint64_t id, uint32_t *count)
{
	uint32_t place = file ? px_map_get(&file->set_by_id, id, 0) : PX_NONE;

	*count = place == PX_NONE ? 0 : file->sets[place].count;
	return place == PX_NONE ? NULL : file->sets[place].labels;
}

static label_set
resolve_labels(px_arena *arena, const jfr_label_file *file, const JfrLabels__Labels *labels)
{
	label_set set = {px_alloc(arena, labels ? labels->n_items : 0, sizeof(px_pair))};

	for (size_t i = 0; labels && i < labels->n_items; i++)
	{
		const px_text *key = px_jfr_label_text(file, labels->items[i]->key);
		const px_text *value = px_jfr_label_text(file, labels->items[i]->value);

		px_poll(arena->host);
		if (key && value)
			set.labels[set.count++] = (px_pair){*key, *value};
	}
	return set;
}

jfr_label_file *
px_jfr_read_label_file(px_arena *arena, px_bytes bytes)
{
	px_input input = {arena->host, "malformed JFR label file", PX_MALFORMED, bytes};
	const JfrLabels__Snapshot *snapshot =
		px_unpack_message(arena, &jfr_labels__snapshot__descriptor, px_cursor_of(&input));
	jfr_label_file *file = px_alloc(arena, 1, sizeof(jfr_label_file));
	px_buffer scratch = {arena};

	file->texts = px_alloc(arena, snapshot->n_texts, sizeof(px_text));
	px_map_init(&file->text_by_id, arena);
	for (size_t i = 0; i < snapshot->n_texts; i++)
	{
		px_poll(arena->host);
		file->texts[i] = px_text_copy(arena, px_message_text(&scratch, snapshot->texts[i]->text));
		px_map_add(&file->text_by_id, snapshot->texts[i]->id, 0, i);
	}
	file->sets = px_alloc(arena, snapshot->n_contexts, sizeof(label_set));
	px_map_init(&file->set_by_id, arena);
	for (size_t i = 0; i < snapshot->n_contexts; i++)
	{
		px_poll(arena->host);
		file->sets[i] = resolve_labels(arena, file, snapshot->contexts[i]->labels);
		px_map_add(&file->set_by_id, snapshot->contexts[i]->id, 0, i);
	}
	return file;
}
