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

static px_wait_profile
wait_called(px_text name)
{
	if (px_text_is(name, "mutex"))
		return PX_MUTEX_PROFILE;
	return px_text_is(name, "block") ? PX_BLOCK_PROFILE : PX_WAIT_UNSAID;
}

void
px_hear_label(px_sender_word *word, px_text key, px_text value)
{
	if (px_text_is(key, "__name__"))
	{
		word->wait = wait_called(px_text_after_last(value, '_'));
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

void
px_hear_file_name(px_sender_word *word, px_text path)
{
	px_text name = px_text_after_last(path, '/');

	for (size_t start = 0, end = 0; start < name.size; start = ++end)
	{
		while (end < name.size && name.data[end] >= 'a' && name.data[end] <= 'z')
			end++;
		if (word->wait_in_file_name == PX_WAIT_UNSAID)
			word->wait_in_file_name = wait_called((px_text){name.data + start, end - start});
	}
}
