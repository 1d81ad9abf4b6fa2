/* From the bytes of a recording to a stored value. */
#ifndef PX_PARSE_H
#define PX_PARSE_H

#include "formats/parse_options.h"

/* The result belongs to "arena", and nothing else is left allocated. */
extern px_bytes px_parse(px_arena *arena, px_bytes data, const px_parse_options *options);

/* A file of any other format is one part.  "format" is NULL to detect it. */
extern void px_parse_all(px_host *host, px_bytes data, const px_text *format,
						 const px_part_taker *taker);

#endif
