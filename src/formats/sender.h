/* What the sender of a recording says of it, in the labels that Pyroscope's clients use. */
#ifndef PX_SENDER_H
#define PX_SENDER_H

#include "core/event.h"

typedef enum px_counting
{
	PX_COUNTING_UNSAID,
	PX_SINCE_LAST_UPLOAD,
	PX_SINCE_PROCESS_START,
} px_counting;

/* All zeros if it says nothing. */
typedef struct px_sender_word
{
	px_counting counting;
	bool is_mutex_profile; /* these two have events of the same names */
	bool is_block_profile;
} px_sender_word;

/* The labels may come in any order. */
extern void px_hear_label(px_sender_word *word, px_text key, px_text value);

#endif
