/*
 * profilex tree: the call tree, heaviest callee first.
 *
 * Stacks are often a hundred frames deep, so the indentation grows only where the tree forks.  An
 * only callee stands directly under its caller, as in perf's reports:
 *
 *	main
 *	serve
 *	|- parse
 *	|  read
 *	`- reply
 */
#include <math.h>
#include <stdlib.h>

#include "cli/amounts.h"
#include "cli/analysis.h"
#include "cli/commands/commands.h"
#include "cli/escape.h"
#include "cli/load.h"
#include "cli/results.h"

#define DEFAULT_MAX_NODES 100

/* Numbered as the rows are, whose ids count from the root, 0. */
typedef struct node
{
	int parent;
	int first_child; /* 0 if there is none */
	int next_sibling;
	const char *indent; /* what the lines of its callees start with */
} node;

/* What precedes a node's name, and what precedes those of the nodes below it. */
typedef struct branch
{
	const char *own;
	const char *below;
} branch;

typedef struct ranked
{
	double magnitude;
	int id;
} ranked;

/* Lightest first, and of equals the later name. */
static int
compare_ranked(const void *left, const void *right)
{
	const ranked *a = left;
	const ranked *b = right;

	if (a->magnitude != b->magnitude)
		return a->magnitude < b->magnitude ? -1 : 1;
	return b->id - a->id;
}

static node *
link_nodes(const PGresult *rows)
{
	int count = PQntuples(rows);
	node *nodes = px_alloc_zeroed(&px_program_arena, count, sizeof(node));
	ranked *order = px_alloc(&px_program_arena, count, sizeof(ranked));

	for (int id = 1; id < count; id++)
		order[id - 1] = (ranked){fabs(px_get_real(rows, id, "total")), id};
	qsort(order, count - 1, sizeof(ranked), compare_ranked);

	/* Each goes in front of its lighter siblings. */
	for (int i = 0; i < count - 1; i++)
	{
		int id = order[i].id;
		int64_t parent = px_get_integer(rows, id, "parent_id");

		if (parent < 0 || parent >= id)
			px_die(PX_EXIT_FAILED, NULL, "the server's tree is not in preorder", NULL);
		nodes[id].parent = (int) parent;
		nodes[id].next_sibling = nodes[parent].first_child;
		nodes[parent].first_child = id;
	}
	return nodes;
}

/* The node after this one, depth first; 0 at the end. */
static int
next_node(const node *nodes, int id)
{
	if (nodes[id].first_child)
		return nodes[id].first_child;
	while (id > 0 && nodes[id].next_sibling == 0)
		id = nodes[id].parent;
	return nodes[id].next_sibling;
}

static branch
branch_to(const node *nodes, int id)
{
	bool is_utf8 = px_locale_is_utf8();

	if (nodes[id].next_sibling)
		return is_utf8 ? (branch){"├─ ", "│  "} : (branch){"|- ", "|  "};
	if (id > 0 && nodes[nodes[id].parent].first_child != id)
		return (branch){is_utf8 ? "└─ " : "`- ", "   "};
	return (branch){"", ""};
}

static px_table
make_table(const PGresult *rows, const char *unit)
{
	static const px_heading headings[] = {
		{"total", true}, {"total%", true}, {"self", true}, {"name"}};
	px_table table = PX_TABLE(headings);
	double whole = px_sum_magnitudes(rows, "self");
	node *nodes = link_nodes(rows);
	int id = 0;

	do
	{
		const char *indent = id > 0 ? nodes[nodes[id].parent].indent : "";
		branch marks = branch_to(nodes, id);
		int64_t total = px_get_integer(rows, id, "total");

		nodes[id].indent = px_format("%s%s", indent, marks.below);
		px_add_cell(&table, px_format_amount(total, unit));
		px_add_cell(&table, px_format_share(total, whole));
		px_add_cell(&table, px_format_amount(px_get_integer(rows, id, "self"), unit));
		px_add_cell(&table, px_format("%s%s%s", indent, marks.own,
									  px_get_text(rows, id, "code_signature")));
		id = next_node(nodes, id);
	} while (id > 0);
	return table;
}

static px_exit_status
run(const px_arguments *arguments)
{
	const char *const *options = arguments->options;
	int max_nodes = px_row_limit(arguments, PX_OPTION_MAX_NODES, DEFAULT_MAX_NODES);
	px_source source = px_find_source(arguments);
	px_output output = px_output_open(options[PX_OPTION_OUTPUT]);
	px_layout layout = px_layout_of(arguments);
	px_loaded loaded;
	px_analysis analysis;
	const PGresult *rows;

	px_connect(arguments);
	loaded = px_load_less_base(arguments, &source);
	analysis = px_analyse(arguments, &loaded);
	rows = px_fetch_rows(&(px_query){
		"SELECT id, parent_id, code_signature, total, self, depth, $6::text AS unit"
		" FROM profilex.stack_elements($1, $2, $3, $4, $5)",
		{
			{.bytes = analysis.profile},
			{analysis.event},
			{options[PX_OPTION_MEASURE]},
			{options[PX_OPTION_GRANULARITY]},
			{max_nodes > 0 ? px_format("%d", max_nodes) : NULL},
			{analysis.unit},
		},
	});
	if (layout == PX_ALIGNED)
	{
		px_table table = make_table(rows, analysis.unit);

		px_write_table(&output, analysis.caption, &table, NULL);
	}
	else
		px_write_rows(&output, rows, PQntuples(rows), layout);
	return PX_EXIT_OK;
}

const px_command px_tree_command = {
	.name = "tree",
	.operands = "{FILE... | --select=SELECTOR}",
	.summary = "show the call tree",
	.description =
		"Shows the call tree of the recordings, merged: at most 100 nodes in a table, and\n"
		"all of them in JSON or CSV.  What is cut counts as [other].  An only callee\n"
		"stands directly under its caller.\n",
	.options = PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(GRANULARITY) | PX_TAKES(MAX_NODES) |
			   PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
