/* Telling the JSON formats apart. */
#ifndef PX_JSON_DETECT_H
#define PX_JSON_DETECT_H

#include "formats/format.h"

/* NULL if the bytes do not start like JSON.  Fails if they do, and are in no format that is read.
 */
extern const px_format *px_detect_json(px_arena *arena, px_bytes bytes);

#endif
