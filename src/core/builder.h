/*
 * The working form of a profile.  Readers and merges feed it in any order, and px_write_profile
 * turns it into the stored form.
 *
 * All series share one tree, so that a reader resolves a stack once whatever events use it.
 * Single samples are compressed as they arrive, and are never held as rows.
 *
 * All text given to the builder must be valid UTF-8 without NUL, and is copied.
 */
#ifndef PX_BUILDER_H
#define PX_BUILDER_H

#include "core/base/dict.h"
#include "core/stored/sample_section.h"
#include "core/tree.h"

/* The number of the empty name. */
#define PX_NO_NAME 0

#define PX_SAMPLE_BATCH 256

typedef struct px_stack_totals
{
	uint32_t node;
	int64_t samples;
	int64_t weight;
	int64_t first_weight; /* of its first sample; the others are stored as differences from it */
} px_stack_totals;

typedef struct px_series_state
{
	px_series series;
	px_stack_totals *stacks; /* series.stack_count of them, in order of arrival */
	px_map stack_of_node;
	px_sample_writer *rows; /* NULL until a single sample is kept */
} px_series_state;

typedef struct px_builder
{
	px_arena *arena;
	px_summary summary; /* all but its series, which are in "states" */
	px_dict names;
	px_dict frames;		   /* of px_frame */
	uint32_t *last_frames; /* by name: the last that an importer added, or PX_NONE */
	uint32_t last_frame_count;
	px_tree tree;
	px_dict series_keys;
	px_series_state *states;
	uint32_t state_count;
	px_dict context_names;
	px_dict contexts; /* see stored/context_section.h */
	px_buffer scratch;
	px_packer packer;
	struct px_dictionary_import *imported; /* of the last thin value that was added */
} px_builder;

extern px_builder *px_builder_create(px_arena *arena, bool has_samples);

/* Sets a key's value, unless the key has one or the value is empty. */
extern void px_builder_metadata(px_builder *builder, px_text key, px_text value);

/* Copies the format, the default event and the metadata into a new builder. */
extern void px_builder_describe_as(px_builder *builder, const px_summary *other);

/* Each of these returns the same number for the same content. */
extern uint32_t px_builder_named_frame(px_builder *builder, px_text name, px_text module,
									   px_frame_type type);
extern uint32_t px_builder_context(px_builder *builder, const px_context *context);

/* Reads only the fields that identify a series. */
extern uint32_t px_builder_series(px_builder *builder, const px_series *key);

/* Makes room for so many stacks of a series, to spare the steps of growing. */
extern void px_builder_expect_stacks(px_builder *builder, uint32_t series, uint32_t count);

/* The node, just under the root, of a marker that stands in for frames. */
extern uint32_t px_builder_marker(px_builder *builder, px_text name);

/* Adds to the totals of a stack, which must not be the root. */
extern void px_builder_add_stack(px_builder *builder, uint32_t series, uint32_t node,
								 int64_t samples, int64_t weight);

/* The same, and keeps the sample itself if the builder has samples. */
extern void px_builder_add_sample(px_builder *builder, uint32_t series, const px_sample *sample);

/*
 * The same for up to PX_SAMPLE_BATCH samples, which is faster since their cache misses overlap.  It
 * is the two steps below.  The first replaces each sample's node by its stack's slot in the series,
 * so a caller that remembers a slot can leave that step out.
 */
extern void px_builder_add_samples(px_builder *builder, uint32_t series, const px_sample *samples,
								   uint32_t count);
extern void px_builder_find_slots(px_builder *builder, uint32_t series, px_sample *samples,
								  uint32_t count);
extern void px_builder_add_to_slots(px_builder *builder, uint32_t series, const px_sample *samples,
									uint32_t count);

/* Sorts labels by key and keeps the first of each, as a px_context needs; returns their number. */
extern uint32_t px_order_labels(px_arena *arena, px_pair *labels, uint32_t count);

/* The numbers of the series, in their stored order. */
extern uint32_t *px_builder_series_order(px_arena *arena, const px_builder *builder);

PX_INLINE uint32_t
px_builder_name(px_builder *builder, px_text name)
{
	return px_dict_add(&builder->names, name);
}

PX_INLINE uint32_t
px_builder_frame(px_builder *builder, const px_frame *frame)
{
	return px_dict_add_record(&builder->frames, frame, sizeof(px_frame));
}

/* Valid until a frame is added. */
PX_INLINE const px_frame *
px_builder_get_frame(const px_builder *builder, uint32_t frame)
{
	return (const px_frame *) px_dict_get(&builder->frames, frame).data;
}

/* The node for samples that have no frames. */
PX_INLINE uint32_t
px_builder_no_stack(px_builder *builder)
{
	return px_builder_marker(builder, PX_NO_STACK_NAME);
}

#endif
