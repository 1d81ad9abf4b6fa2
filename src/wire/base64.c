/* Six bits from each character. */
#include "wire/base64.h"

static int
digit_of(char c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A';
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 26;
	if (c >= '0' && c <= '9')
		return c - '0' + 52;
	if (c == '+' || c == '-')
		return 62;
	return c == '/' || c == '_' ? 63 : -1;
}

bool
px_decode_base64(px_text text, uint8_t *out, size_t *size)
{
	uint32_t bits = 0;
	int bit_count = 0;

	for (int i = 0; i < 2 && px_text_ends_with(text, PX_TEXT("=")); i++)
		text.size--;
	*size = 0;
	for (size_t i = 0; i < text.size; i++)
	{
		int digit = digit_of(text.data[i]);

		if (digit < 0)
			return false;
		bits = bits << 6 | digit;
		bit_count += 6;
		if (bit_count >= 8)
		{
			bit_count -= 8;
			out[(*size)++] = bits >> bit_count;
		}
	}
	return text.size % 4 != 1;
}

void
px_put_base64(px_buffer *out, px_bytes bytes)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t start = 0; start < bytes.size; start += 3)
	{
		size_t size = bytes.size - start < 3 ? bytes.size - start : 3;
		uint32_t bits = 0;

		for (size_t i = 0; i < size; i++)
			bits |= (uint32_t) bytes.data[start + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			px_put_byte(out, i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=');
	}
}
