/* Functions, inlined calls and lines, out of DWARF. */
#ifndef PX_CLI_DEBUG_INFO_H
#define PX_CLI_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "cli/elf/code_map.h"

/* Returns NULL, or else what is wrong. */
extern const char *px_read_debug_info(px_code_map *map, Dwarf *dwarf);

#endif
