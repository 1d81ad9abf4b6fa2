/*
 * A level lists its nodes from left to right.  A node starts after its parent's self and its
 * earlier siblings, and is written as the gap from the end of the one before it on that level.
 * Grafana finds a parent by its span, so a node without width is left out, and none is negative.
 */
#include "gateway/protocols/grafana/flame.h"

#include <endian.h>

#define MAX_SIDES 2

enum
{
	NAME_COLUMN,
	DEPTH_COLUMN,
	WEIGHT_COLUMNS
};

typedef struct level_edges
{
	int64_t next_start[MAX_SIDES];
	int64_t last_end[MAX_SIDES];
} level_edges;

typedef struct flame_writer
{
	px_job *job;
	Querier__FlameGraph *graph;
	char *root_name;
	json_t *places; /* of the names */
	level_edges *edges;
} flame_writer;

static int64_t
number_at(px_job *job, const PGresult *nodes, int row, int column)
{
	int64_t number;

	memcpy(&number, PQgetvalue(nodes, row, column), sizeof(number));
	number = (int64_t) be64toh(number);
	if (number < 0)
		px_refuse(job, PX_BAD_REQUEST,
				  "a flame graph cannot show the negative weights of a difference");
	return number;
}

static char *
name_at(const PGresult *nodes, int row)
{
	char *name = PQgetvalue(nodes, row, NAME_COLUMN);

	return strcmp(name, "[other]") == 0 ? "other" : name;
}

static int64_t
place_of_name(flame_writer *self, char *name)
{
	const json_t *known = json_object_get(self->places, name);

	if (known)
		return json_integer_value(known);
	json_object_set_new_nocheck(self->places, name,
								json_integer((json_int_t) self->graph->n_names));
	PX_APPEND(self->job, self->graph, names, name);
	return (int64_t) self->graph->n_names - 1;
}

static Querier__Level *
reach_level(flame_writer *self, size_t depth)
{
	px_job *job = self->job;

	while (self->graph->n_levels <= depth)
	{
		PX_APPEND(job, self->graph, levels, px_new_message(job, &querier__level__descriptor));
		self->edges =
			px_reserve(&job->arena, self->edges, self->graph->n_levels + 1, sizeof(level_edges));
		self->edges[self->graph->n_levels] = (level_edges){0};
	}
	return self->graph->levels[depth];
}

static void
add_node(flame_writer *self, const PGresult *nodes, int row, int sides)
{
	px_job *job = self->job;
	size_t depth = number_at(job, nodes, row, DEPTH_COLUMN);
	Querier__Level *level = reach_level(self, depth);
	level_edges *edges = &self->edges[depth];

	for (int side = 0; side < sides; side++)
	{
		int64_t total = number_at(job, nodes, row, WEIGHT_COLUMNS + 2 * side);
		int64_t own = number_at(job, nodes, row, WEIGHT_COLUMNS + 2 * side + 1);
		int64_t start = edges->next_start[side];

		PX_APPEND(job, level, values, start - edges->last_end[side]);
		PX_APPEND(job, level, values, total);
		PX_APPEND(job, level, values, own);
		edges->next_start[side] = edges->last_end[side] = px_add(&job->host, start, total);
		edges[1].next_start[side] = px_add(&job->host, start, own);
		if (own > self->graph->max_self)
			self->graph->max_self = own;
	}
	PX_APPEND(job, level, values,
			  place_of_name(self, row == 0 ? self->root_name : name_at(nodes, row)));
}

static bool
has_weight(px_job *job, const PGresult *nodes, int row)
{
	for (int column = WEIGHT_COLUMNS; column < PQnfields(nodes); column++)
		if (number_at(job, nodes, row, column) > 0)
			return true;
	return false;
}

Querier__FlameGraph *
px_flame_graph_of(px_job *job, const PGresult *nodes, char *root_name)
{
	Querier__FlameGraph *graph = px_new_message(job, &querier__flame_graph__descriptor);
	flame_writer self = {job, graph, root_name, json_object(),
						 px_alloc_zeroed(&job->arena, 1, sizeof(level_edges))};
	int sides = (PQnfields(nodes) - WEIGHT_COLUMNS) / 2;

	for (int row = 0; row < PQntuples(nodes); row++)
		if (row == 0 || has_weight(job, nodes, row))
			add_node(&self, nodes, row, sides);
	graph->total = self.edges[0].last_end[0];
	if (sides > 1)
	{
		graph->leftticks = graph->total;
		graph->rightticks = self.edges[0].last_end[1];
		graph->total = px_add(&job->host, graph->leftticks, graph->rightticks);
	}
	return graph;
}

/* Depth first: a name, a self and a number of children.  The root's name is empty. */
ProtobufCBinaryData
px_tree_of(px_job *job, const PGresult *nodes)
{
	int count = PQntuples(nodes);
	uint32_t *children = px_alloc_zeroed(&job->arena, count, sizeof(uint32_t));
	int *last_at_depth = px_alloc(&job->arena, count, sizeof(int));
	px_buffer tree = {&job->arena};

	for (int row = 0; row < count; row++)
	{
		int64_t depth = number_at(job, nodes, row, DEPTH_COLUMN);

		last_at_depth[depth] = row;
		if (depth > 0)
			children[last_at_depth[depth - 1]]++;
	}
	for (int row = 0; row < count && has_weight(job, nodes, 0); row++)
	{
		px_put_sized(&tree, px_text_of(row > 0 ? name_at(nodes, row) : ""));
		px_put_varint(&tree, number_at(job, nodes, row, WEIGHT_COLUMNS + 1));
		px_put_varint(&tree, children[row]);
	}
	return (ProtobufCBinaryData){tree.size, tree.data};
}
