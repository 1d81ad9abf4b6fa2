/*
 * py-spy writes 'Process 6 Thread 7 "main"' or 'Thread 0x7F3A "main"'; dotnet-trace "Thread (7)";
 * and rbspy, which does not tell threads apart, "rbspy profile - pid 6".
 */
#include "formats/speedscope/threads.h"

#include <errno.h>
#include <stdlib.h>

#define MAX_ID_SIZE 24

/* Takes the word that follows "title", and the space after it. */
static px_text
take_titled(px_text *text, px_text title)
{
	px_text word;

	if (!px_text_starts_with(*text, title))
		return PX_EMPTY_TEXT;
	*text = px_text_from(*text, title.size);
	word = px_text_before(*text, ' ');
	*text = px_text_from(*text, word.size + (word.size < text->size));
	return word;
}

static px_text
without_ends(px_text text, char first, char last)
{
	if (text.size < 2 || text.data[0] != first || text.data[text.size - 1] != last)
		return text;
	return (px_text){text.data + 1, text.size - 2};
}

static int64_t
read_id(px_text word)
{
	char digits[MAX_ID_SIZE + 1] = "";
	char *end;
	int64_t id;

	if (word.size == 0 || word.size > MAX_ID_SIZE || !px_is_digit(word.data[0]))
		return PX_NO_THREAD;
	memcpy(digits, word.data, word.size);
	errno = 0;
	id = strtoll(digits, &end, digits[1] == 'x' ? 16 : 10);
	return *end == '\0' && errno == 0 ? id : PX_NO_THREAD;
}

uint32_t
px_speedscope_thread(px_builder *builder, px_text profile_name)
{
	px_text rest = profile_name;
	px_pair pid = {PX_TEXT("pid"), take_titled(&rest, PX_TEXT("Process "))};
	int64_t id = read_id(without_ends(take_titled(&rest, PX_TEXT("Thread ")), '(', ')'));
	px_text name = without_ends(rest, '"', '"');

	if (px_take_prefix(&rest, "rbspy profile - pid "))
		return px_builder_context(
			builder, &(px_context){PX_NO_THREAD, PX_EMPTY_TEXT, &(px_pair){pid.key, rest}, 1});
	if (id == PX_NO_THREAD)
		return px_builder_context(builder, &(px_context){PX_NO_THREAD, profile_name});
	if (name.size == 0)
		name = (px_text){profile_name.data, profile_name.size - rest.size - (rest.size > 0)};
	return px_builder_context(builder, &(px_context){id, name, &pid, pid.value.size > 0});
}
