/* What V8's two profiles share: a tree of nodes, each with an id and a "callFrame". */
#ifndef PX_V8_NODES_H
#define PX_V8_NODES_H

#include "formats/json/outline.h"

/* Places of the JSON.  Each reader numbers its own from V8_FIRST_OWN_PLACE. */
enum
{
	V8_DOCUMENT = PX_JSON_TOP + 1,
	V8_NODE,
	V8_ID,
	V8_FRAME,
	V8_NAME,
	V8_URL,
	V8_LINE,
	V8_FIRST_OWN_PLACE,
};

/* clang-format off */
#define V8_NODE_RULES \
	{PX_JSON_TOP, NULL, PX_JSON_OBJECT, V8_DOCUMENT}, \
	{V8_DOCUMENT, "profile", PX_JSON_OBJECT, V8_DOCUMENT}, /* as the inspector answers */ \
	{V8_NODE, "id", PX_JSON_INDEX, V8_ID}, \
	{V8_NODE, "callFrame", PX_JSON_OBJECT, V8_FRAME}, \
	{V8_FRAME, "functionName", PX_JSON_STRING, V8_NAME}, \
	{V8_FRAME, "url", PX_JSON_STRING, V8_URL}, \
	{V8_FRAME, "lineNumber", PX_JSON_NUMBER, V8_LINE}
/* clang-format on */

typedef struct v8_node
{
	uint32_t parent; /* a place in "nodes", or PX_NONE */
	uint32_t name;	 /* in "texts", as is the next */
	uint32_t url;
	uint32_t line; /* where the function starts, from 1; 0 if unknown */
	int64_t samples;
	int64_t size_bytes;
} v8_node;

typedef struct v8_tree
{
	px_outline outline;
	v8_node *nodes;
	uint32_t count;
	uint32_t current; /* the node that is being read */
	px_map node_of_id;
	px_dict texts;
	px_buffer name;
} v8_tree;

extern void px_v8_tree_init(v8_tree *tree, px_builder *builder, px_json_walk walk);

/* Makes a new node the current one. */
extern void px_v8_add_node(v8_tree *tree, uint32_t parent);

/* For the places of V8_NODE_RULES. */
extern void px_v8_take(v8_tree *tree, const px_json_value *value);

/* Fails if there is none. */
extern uint32_t px_v8_find_node(const v8_tree *tree, uint32_t id);

#endif
