#include "support/bytes.h"

#include <stdio.h>

#include "wire/protobuf.h"

px_bytes
test_read_file(test_host *test, const char *path)
{
	const size_t step = 65536;
	px_buffer content = {&test->arena};
	FILE *file = fopen(path, "rb");

	if (file == NULL)
		px_fail(&test->host, PX_BAD_ARGUMENT, "could not open file", NULL, "%s", path);
	while (!feof(file) && !ferror(file))
		content.size += fread(px_buffer_room(&content, step), 1, step, file);
	assert_false(ferror(file));
	fclose(file);
	return test_exact_copy(test, px_buffer_bytes(&content));
}

px_bytes
test_exact_copy(test_host *test, px_bytes bytes)
{
	return (px_bytes){memcpy(px_alloc(&test->arena, bytes.size, 1), bytes.data, bytes.size),
					  bytes.size};
}

px_bytes
test_join(test_host *test, px_bytes first, px_bytes second)
{
	px_buffer joined = {&test->arena};

	px_put(&joined, first.data, first.size);
	px_put(&joined, second.data, second.size);
	return px_buffer_bytes(&joined);
}

px_bytes
test_patch(test_host *test, px_bytes bytes, size_t offset, px_bytes patch)
{
	px_bytes copy = test_exact_copy(test, bytes);

	memcpy((uint8_t *) copy.data + offset, patch.data, patch.size);
	return copy;
}

void
test_put_varint_field(px_buffer *message, uint32_t field, uint64_t value)
{
	px_put_varint(message, PX_TAG(field, VARINT));
	px_put_varint(message, value);
}

void
test_put_fixed_field(px_buffer *message, uint32_t field, uint64_t value, int width)
{
	px_put_varint(message, width == 4 ? PX_TAG(field, 32BIT) : PX_TAG(field, 64BIT));
	px_put_fixed(message, value, width);
}

void
test_put_bytes_field(px_buffer *message, uint32_t field, px_bytes bytes)
{
	px_put_varint(message, PX_TAG(field, LENGTH_PREFIXED));
	px_put_sized(message, px_as_text(bytes));
}

void
test_put_string_field(px_buffer *message, uint32_t field, const char *string)
{
	test_put_bytes_field(message, field, (px_bytes){(const uint8_t *) string, strlen(string)});
}

void
test_put_packed_field(px_buffer *message, uint32_t field, const uint64_t *values, size_t count)
{
	px_buffer packed = {message->arena};

	for (size_t i = 0; i < count; i++)
		px_put_varint(&packed, values[i]);
	test_put_message_field(message, field, &packed);
	px_buffer_free(&packed);
}

void
test_put_message_field(px_buffer *message, uint32_t field, px_buffer *inner)
{
	test_put_bytes_field(message, field, px_buffer_bytes(inner));
	inner->size = 0;
}

void
test_put_big_endian(px_buffer *out, uint64_t value, int width)
{
	uint8_t *bytes = px_buffer_room(out, width);

	out->size += width;
	for (; width-- > 0; value >>= 8)
		bytes[width] = value;
}
