/* The format has no escaping, so what would change a line's meaning is replaced. */
#include "formats/export.h"

#include "core/views/view.h"

static void
copy_name(uint8_t *to, px_text name)
{
	for (size_t i = 0; i < name.size; i++)
	{
		char c = name.data[i];

		to[i] = c == ';' ? ':' : c == '\n' || c == '\r' || c == '\t' ? ' ' : c;
	}
}

/* A reader might skip the line, and its weight with it. */
static void
uncomment(uint8_t *line, size_t size)
{
	if (px_text_starts_with(px_as_text((px_bytes){line, size}), PX_TEXT(PX_BYTE_ORDER_MARK)))
		line += strlen(PX_BYTE_ORDER_MARK);
	while (*line == ' ')
		line++;
	if (line[0] == '#')
		line[0] = '_';
}

/* Nodes lead up to the root, so the line is filled from its end. */
static void
put_line(px_buffer *out, const px_view *view, const px_placed_stack *stack)
{
	const px_node *nodes = view->tree.nodes;
	size_t start = out->size;
	size_t size = 0;
	uint8_t *at;

	for (uint32_t node = stack->node; node != PX_ROOT; node = nodes[node].parent)
	{
		px_spend(out->arena->host, 1, PX_PRICE_ITEM);
		size += px_view_signature(view, node).size + 1;
	}
	px_spend(out->arena->host, size, PX_PRICE_SCANNED_BYTE);
	at = px_buffer_room(out, size) + size;
	for (uint32_t node = stack->node; node != PX_ROOT; node = nodes[node].parent)
	{
		px_text name = px_view_signature(view, node);

		px_poll(out->arena->host);
		*--at = node == stack->node ? ' ' : ';';
		at -= name.size;
		copy_name(at, name);
	}
	out->size += size;
	px_put_format(out, "%" PRId64 "\n", stack->value);
	uncomment(out->data + start, out->size - start);
}

px_text
px_export_collapsed(const px_selection *selection)
{
	px_buffer out = {selection->profile->arena};
	px_view *view = px_view_create(out.arena);
	px_placed_stacks stacks =
		px_view_distinct_stacks(view, px_view_add(view, selection, PX_BY_FUNCTION));

	for (size_t i = 0; i < stacks.count; i++)
		if (stacks.items[i].value != 0)
			put_line(&out, view, &stacks.items[i]);
	return px_buffer_text(&out);
}
