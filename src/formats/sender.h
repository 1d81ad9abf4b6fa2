/* What the sender of a recording says of it, in Pyroscope's labels or in the file's name. */
#ifndef PX_SENDER_H
#define PX_SENDER_H

#include "core/event.h"

typedef enum px_counting
{
	PX_COUNTING_UNSAID,
	PX_SINCE_LAST_UPLOAD,
	PX_SINCE_PROCESS_START,
} px_counting;

/* Go's two profiles of waiting have events of the same names. */
typedef enum px_wait_profile
{
	PX_WAIT_UNSAID,
	PX_MUTEX_PROFILE,
	PX_BLOCK_PROFILE,
} px_wait_profile;

/* All zeros if it says nothing. */
typedef struct px_sender_word
{
	px_counting counting;
	px_wait_profile wait;
	px_wait_profile wait_in_file_name; /* counts only for a file with no stacks to tell by */
} px_sender_word;

/* The labels may come in any order. */
extern void px_hear_label(px_sender_word *word, px_text key, px_text value);
extern void px_hear_file_name(px_sender_word *word, px_text path);

#endif
