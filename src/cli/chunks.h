/* Counting a JFR chunk once, though every dump of a running recording repeats those before it. */
#ifndef PX_CLI_CHUNKS_H
#define PX_CLI_CHUNKS_H

#include "core/base/dict.h"
#include "formats/parse.h"

/* Starts as zeros. */
typedef struct px_chunk_tally
{
	px_dict starts;
	px_counted_part *parts; /* by the number of the start */
} px_chunk_tally;

typedef struct px_repeats
{
	const char *counted; /* for parse_upload; NULL if all of the file is new */
	bool has_news;
} px_repeats;

/* Adds the "chunks" of parse_upload, as text, and says what earlier files had of them. */
extern px_repeats px_tally_chunks(px_chunk_tally *tally, px_text chunks);

#endif
