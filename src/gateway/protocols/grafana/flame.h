/* The rows of stack_elements or diff, in Pyroscope's encodings. */
#ifndef PX_GATEWAY_GRAFANA_FLAME_H
#define PX_GATEWAY_GRAFANA_FLAME_H

#include "gateway/protocols/grafana/question.h"

/* The rows are binary, with these columns and then a total and a self for each side. */
#define PX_NODE_COLUMNS "code_signature, depth::bigint"

extern Querier__FlameGraph *px_flame_graph_of(px_job *job, const PGresult *nodes, char *root_name);

/* The format TREE, of one side. */
extern ProtobufCBinaryData px_tree_of(px_job *job, const PGresult *nodes);

#endif
