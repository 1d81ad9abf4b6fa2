/* The paths of a cursor that are too rare to inline. */
#include "core/base/cursor.h"

#include <stdarg.h>
#include <stdio.h>

void
px_malformed(const px_input *input, const uint8_t *at, const char *fault, ...)
{
	char formatted[256];
	va_list arguments;

	va_start(arguments, fault);
	vsnprintf(formatted, sizeof(formatted), fault, arguments);
	va_end(arguments);
	px_fail(input->host, input->code, input->message, NULL, "At byte %zu, %s.",
			input->offset + (size_t) (at - input->bytes.data), formatted);
}

void
px_cut_short(const px_input *input, const uint8_t *at, uint64_t wanted, size_t left)
{
	px_malformed(input, at, "the data is cut short: %" PRIu64 " bytes are needed and %zu remain",
				 wanted, left);
}

px_varint
px_decode_varint(const px_input *input, const uint8_t *at, const uint8_t *end, px_varint_kind kind)
{
	/* Kernel addresses and negative numbers go on past the eighth byte. */
	bool is_long = end - at >= 8 && (~px_load_word(at) & PX_VARINT_MARKS) == 0;
	uint64_t value = is_long ? px_join_varint_groups(px_load_word(at)) : 0;

	for (int size = is_long ? 8 : 0; size < 10; size++)
	{
		if (at + size == end)
			px_cut_short(input, at, size + 1, size);
		if (size == 8 && kind == PX_VARINT_NINE_BYTES)
			return (px_varint){value | (uint64_t) at[size] << 56, at + size + 1};
		value |= (uint64_t) (at[size] & 0x7F) << (7 * size);
		if (at[size] < 0x80)
			return (px_varint){value, at + size + 1};
	}
	px_malformed(input, at, "a number is longer than ten bytes");
}
