/* The commands, each in the file of its name.  A new one also needs a line in main.c. */
#ifndef PX_CLI_COMMANDS_H
#define PX_CLI_COMMANDS_H

#include "cli/options.h"

extern const px_command px_events_command;
extern const px_command px_jfr_command;
extern const px_command px_top_command;
extern const px_command px_tree_command;
extern const px_command px_flamegraph_command;
extern const px_command px_diff_command;
extern const px_command px_gate_command;
extern const px_command px_ingest_command;
extern const px_command px_symbols_command;
extern const px_command px_export_command;

#endif
