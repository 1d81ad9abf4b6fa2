/*
 * Pyroscope's Go client takes differences with the library godeltaprof, and names that as its
 * scope.  Alloy takes them itself and sets __delta__, or pulls godeltaprof's pages and puts its
 * name in __name__.  The gateway sets __cumulative__ from an upload's sample_type_config.
 */
#include "formats/sender.h"

static void
hear_counting(px_sender_word *word, px_counting counting)
{
	if (word->counting != PX_SINCE_PROCESS_START)
		word->counting = counting;
}

void
px_hear_label(px_sender_word *word, px_text key, px_text value)
{
	if (px_text_is(key, "__name__"))
	{
		word->is_mutex_profile = px_text_is(px_text_after_last(value, '_'), "mutex");
		word->is_block_profile = px_text_is(px_text_after_last(value, '_'), "block");
		if (px_text_starts_with(value, PX_TEXT("godeltaprof_")))
			hear_counting(word, PX_SINCE_LAST_UPLOAD);
	}
	else if (px_text_is(key, "__cumulative__"))
		hear_counting(word,
					  px_text_is(value, "true") ? PX_SINCE_PROCESS_START : PX_SINCE_LAST_UPLOAD);
	else if ((px_text_is(key, "__delta__") && px_text_is(value, "false")) ||
			 (px_text_is(key, "otel.scope.name") &&
			  px_text_is(px_text_after_last(value, '/'), "godeltaprof")))
		hear_counting(word, PX_SINCE_LAST_UPLOAD);
}
