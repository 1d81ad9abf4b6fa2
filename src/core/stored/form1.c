/* Columns are moved and not decoded, so a query pays little, and only for what it reads. */
#include "core/stored/form1.h"

#include "core/stored/column.h"

typedef struct tree_columns
{
	px_text climbs;
	px_text descents;
	px_text samples;
	px_text weights;
	px_text steps;
} tree_columns;

static px_text
take_column(px_cursor *cursor)
{
	return px_as_text(px_read_bytes(cursor, px_read_varint(cursor)));
}

static tree_columns
split_tree(px_cursor cursor)
{
	tree_columns tree;

	tree.climbs = take_column(&cursor);
	tree.descents = take_column(&cursor);
	tree.samples = take_column(&cursor);
	tree.weights = take_column(&cursor);
	tree.steps = take_column(&cursor);
	px_expect_end(&cursor);
	return tree;
}

static void
put_frames(px_buffer *out, px_cursor frames)
{
	px_put(out, frames.at, px_left(&frames));
	px_put_sized(out, PX_EMPTY_TEXT); /* build ids */
	px_put_sized(out, PX_EMPTY_TEXT); /* offsets */
}

static void
put_stacks(px_buffer *out, tree_columns tree, const px_series *series)
{
	px_put_varint(out, series->stack_count);
	px_put_varint(out, series->node_count);
	px_put_sized(out, tree.climbs);
	px_put_sized(out, tree.descents);
	px_put_sized(out, tree.steps);
}

static void
put_weights(px_buffer *out, tree_columns tree, const px_series *series, uint32_t table)
{
	px_put_varint(out, table);
	px_put_varint(out, 1); /* the factor */
	px_put_zero_column(out, series->stack_count);
	px_put_sized(out, tree.samples);
	px_put_sized(out, tree.weights);
}

px_cursor
px_form1_section(const px_container *container, const px_summary *summary, px_section_type type,
				 uint32_t number)
{
	px_cursor old = px_container_section(
		container, type == PX_SECTION_WEIGHTS ? PX_SECTION_STACKS : type, number);
	px_buffer converted = {container->arena};
	px_input *input;

	if (type == PX_SECTION_FRAMES)
		put_frames(&converted, old);
	else if (type == PX_SECTION_STACKS)
		put_stacks(&converted, split_tree(old), &summary->series[number]);
	else if (type == PX_SECTION_WEIGHTS)
		put_weights(&converted, split_tree(old), &summary->series[number], number);
	else
		return old;

	/* An error's offset is then counted from the start of the old section. */
	input = px_alloc(container->arena, 1, sizeof(px_input));
	*input = *old.input;
	input->bytes = px_buffer_bytes(&converted);
	return px_cursor_of(input);
}
