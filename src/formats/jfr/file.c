/* Going from chunk to chunk, and telling what an unfinished recording lacks. */
#include "formats/jfr/file.h"

#define UNFINISHED "JFR recording is unfinished"
#define UNFINISHED_HINT "Stop the recording before the program ends or the file is copied."

void
px_jfr_open_file(jfr_file *file, px_host *host, px_bytes bytes)
{
	*file = (jfr_file){{host, "malformed JFR recording", PX_MALFORMED, bytes}};
	file->rest = px_cursor_of(&file->input);
	if (!px_text_starts_with(px_as_text(bytes), PX_TEXT(JFR_MAGIC)))
		px_malformed(&file->input, bytes.data, "the magic number is wrong");
}

bool
px_jfr_next_chunk(jfr_file *file, jfr_chunk *chunk)
{
	if (px_jfr_open_chunk(chunk, &file->rest))
	{
		file->has_open_chunk |= !chunk->is_finished;
		return true;
	}
	if (px_left(&file->rest) == file->input.bytes.size)
		px_fail(file->input.host, PX_MALFORMED, UNFINISHED, UNFINISHED_HINT,
				"At byte 0, the first chunk is cut short or was never closed, and without its end "
				"nothing in it has a name.");
	return false;
}

bool
px_jfr_is_complete(const jfr_file *file)
{
	return px_left(&file->rest) == 0 && !file->has_open_chunk;
}

void
px_jfr_warn_if_unfinished(const jfr_file *file)
{
	size_t left = px_left(&file->rest);

	if (left > 0)
		px_warn(file->input.host, UNFINISHED, UNFINISHED_HINT,
				"At byte %zu, no finished chunk starts; the last %zu bytes were not read.",
				file->input.bytes.size - left, left);
	else if (file->has_open_chunk)
		px_warn(file->input.host, UNFINISHED, UNFINISHED_HINT,
				"A chunk was never closed, and was read up to its last flush.");
}
