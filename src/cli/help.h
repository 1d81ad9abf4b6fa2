/* The texts of --help. */
#ifndef PX_CLI_HELP_H
#define PX_CLI_HELP_H

#include "cli/options.h"

/* "commands" ends with NULL. */
extern const char *px_program_help(const px_command *const *commands);
extern const char *px_command_help(const px_command *command);

#endif
