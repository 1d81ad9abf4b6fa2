/* Reading the command line. */
#ifndef PX_CLI_COMMAND_LINE_H
#define PX_CLI_COMMAND_LINE_H

#include "cli/options.h"

/* "commands" ends with NULL.  Answers --help and --version itself, and then does not return. */
extern px_arguments px_parse_arguments(int argc, char **argv, const px_command *const *commands);

#endif
