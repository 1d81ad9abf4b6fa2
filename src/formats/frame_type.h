/* What sort of code a frame is, and in which library, for the formats that do not say. */
#ifndef PX_FRAME_TYPE_H
#define PX_FRAME_TYPE_H

#include "core/model.h"

/* Linux's limit on the name of a file.  A longer one is cut, since frames' names repeat it. */
#define PX_MAX_LIBRARY_NAME 255

/* The base name of a valid path that may be of Windows. */
extern px_text px_library_name(px_text path);

/* For a function in a binary or an archive, of which "library" is the base name. */
extern px_frame_type px_library_frame_type(px_text library, px_text function);

/* PX_FRAME_UNKNOWN unless the extension of the source file tells. */
extern px_frame_type px_source_frame_type(px_text path);

/* For a frame of which only the name is known. */
extern px_frame_type px_named_frame_type(px_text name);

#endif
