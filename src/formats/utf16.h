/* UTF-16 is what Windows PowerShell makes of a redirection. */
#ifndef PX_UTF16_H
#define PX_UTF16_H

#include "core/base/text.h"

/* Converts what starts with a byte order mark of UTF-16, and returns anything else as it is. */
extern px_bytes px_utf16_to_utf8(px_arena *arena, px_bytes bytes);

#endif
