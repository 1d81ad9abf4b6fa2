/*
 * Reads a multipart/form-data body that is whole in memory.  It copies nothing, takes time in
 * proportion to the body, and needs only a host, through which it fails with PX_MALFORMED.
 */
#ifndef PX_GATEWAY_MULTIPART_H
#define PX_GATEWAY_MULTIPART_H

#include "core/base/cursor.h"

#define PX_MAX_BOUNDARY 70

typedef struct px_multipart
{
	px_input input;
	px_text rest; /* follows a delimiter */
	char delimiter[sizeof("\r\n--") + PX_MAX_BOUNDARY];
} px_multipart;

typedef struct px_form_part
{
	px_text name;	   /* not validated; empty if it has none */
	px_text file_name; /* likewise */
	px_bytes content;
} px_form_part;

/* "content_type" is the whole header, which names the boundary. */
extern void px_multipart_open(px_multipart *reader, px_host *host, px_text content_type,
							  px_bytes body);

/* Returns false after the last part. */
extern bool px_multipart_next(px_multipart *reader, px_form_part *part);

#endif
