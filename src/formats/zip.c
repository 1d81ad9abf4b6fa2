/*
 * Goes by the central directory at the archive's end, because a writer that streams leaves the
 * sizes and the checksum out of a file's own header.  No ZIP64 number is needed for a file of the
 * sizes that are accepted, but such writers use those too.
 */
#include "formats/zip.h"

#include <zlib.h>

#include "wire/inflate.h"

#define FILE_HEADER "PK\3\4"
#define DIRECTORY_ENTRY "PK\1\2"
#define DIRECTORY_END "PK\5\6"
#define ZIP64_LOCATOR "PK\6\7"

#define DIRECTORY_END_SIZE 22
#define ZIP64_LOCATOR_SIZE 20
#define ZIP64_EXTRA_FIELD 1
#define FLAG_ENCRYPTED 1
#define METHOD_STORED 0

typedef struct zip_entry
{
	px_text name;
	unsigned flags;
	unsigned method;
	uint32_t crc;
	uint64_t size;
	uint64_t packed_size;
	uint64_t header_offset;
} zip_entry;

static bool
is_at(px_cursor cursor, const char *signature)
{
	return px_left(&cursor) >= 4 && memcmp(cursor.at, signature, 4) == 0;
}

static px_cursor
seek(const px_input *input, uint64_t offset)
{
	px_cursor cursor = px_cursor_of(input);

	px_read_bytes(&cursor, offset);
	return cursor;
}

static uint64_t
number_at(const px_input *input, uint64_t offset, uint64_t field_offset, int width)
{
	px_cursor cursor = seek(input, offset);

	px_read_bytes(&cursor, field_offset);
	return px_read_little_endian(&cursor, width);
}

/* The end record is followed only by a comment of up to 65,535 bytes. */
static px_cursor
find_directory(const px_input *input)
{
	size_t size = input->bytes.size;

	for (size_t back = DIRECTORY_END_SIZE; back <= size && back <= DIRECTORY_END_SIZE + UINT16_MAX;
		 back++)
	{
		size_t end = size - back;

		if (!is_at(seek(input, end), DIRECTORY_END))
			continue;
		if (end >= ZIP64_LOCATOR_SIZE &&
			is_at(seek(input, end - ZIP64_LOCATOR_SIZE), ZIP64_LOCATOR))
			return seek(input,
						number_at(input, number_at(input, end - ZIP64_LOCATOR_SIZE, 8, 8), 48, 8));
		return seek(input, number_at(input, end, 16, 4));
	}
	px_malformed(input, input->bytes.data + size, "the archive is cut short of its directory");
}

/* The field holds, in this order, those of the three numbers that are all ones in the entry. */
static void
read_zip64_numbers(px_cursor extras, zip_entry *entry)
{
	uint64_t *numbers[] = {&entry->size, &entry->packed_size, &entry->header_offset};

	while (px_left(&extras) >= 4)
	{
		uint64_t id = px_read_little_endian(&extras, 2);
		px_cursor field = px_read_part(&extras, px_read_little_endian(&extras, 2));

		for (size_t i = 0; id == ZIP64_EXTRA_FIELD && i < px_lengthof(numbers); i++)
			if (*numbers[i] == UINT32_MAX)
				*numbers[i] = px_read_little_endian(&field, 8);
	}
}

static zip_entry
read_entry(px_cursor *directory)
{
	zip_entry entry;
	uint64_t name_size;
	uint64_t extras_size;
	uint64_t comment_size;

	px_read_bytes(directory, 8); /* signature and versions */
	entry.flags = px_read_little_endian(directory, 2);
	entry.method = px_read_little_endian(directory, 2);
	px_read_bytes(directory, 4); /* time */
	entry.crc = px_read_little_endian(directory, 4);
	entry.packed_size = px_read_little_endian(directory, 4);
	entry.size = px_read_little_endian(directory, 4);
	name_size = px_read_little_endian(directory, 2);
	extras_size = px_read_little_endian(directory, 2);
	comment_size = px_read_little_endian(directory, 2);
	px_read_bytes(directory, 8); /* disk and attributes */
	entry.header_offset = px_read_little_endian(directory, 4);
	entry.name = px_as_text(px_read_bytes(directory, name_size));
	read_zip64_numbers(px_read_part(directory, extras_size), &entry);
	px_read_bytes(directory, comment_size);
	return entry;
}

static uint32_t
checksum(px_host *host, px_bytes bytes)
{
	uLong crc = 0;

	for (size_t done = 0; done < bytes.size; done += PX_INFLATE_STEP)
	{
		px_poll(host);
		crc = crc32(crc, bytes.data + done,
					bytes.size - done < PX_INFLATE_STEP ? bytes.size - done : PX_INFLATE_STEP);
	}
	return crc;
}

static void
extract(px_buffer *out, const px_input *input, const zip_entry *entry)
{
	px_cursor file = seek(input, entry->header_offset);

	if (!is_at(file, FILE_HEADER))
		px_malformed(input, file.at, "a file's header is not there");
	if ((entry->flags & FLAG_ENCRYPTED) ||
		(entry->method != METHOD_STORED && entry->method != Z_DEFLATED))
		px_fail(input->host, PX_UNSUPPORTED, "zip archive's packing method is not supported",
				"Unpack it with \"unzip\".",
				"The file is encrypted, or neither stored nor deflated.");
	px_read_bytes(&file, 30 + number_at(input, entry->header_offset, 26, 2) +
							 number_at(input, entry->header_offset, 28, 2));
	file = px_read_part(&file, entry->packed_size);
	if (entry->method == METHOD_STORED)
		px_put(out, file.at, px_left(&file));
	else
		px_inflate(out, &file, PX_RAW_DEFLATE);
	if (out->size != entry->size || checksum(input->host, px_buffer_bytes(out)) != entry->crc)
		px_malformed(input, file.end, "the file does not match its checksum");
}

bool
px_is_zip(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), PX_TEXT(FILE_HEADER));
}

void
px_read_zip(px_buffer *out, px_bytes bytes)
{
	px_input input = {out->arena->host, "malformed zip archive", PX_MALFORMED, bytes};
	px_cursor directory = find_directory(&input);
	size_t file_count = 0;

	while (is_at(directory, DIRECTORY_ENTRY))
	{
		zip_entry entry = read_entry(&directory);

		/* Folders, and the attributes that macOS adds for each file, are not what was meant. */
		px_poll(input.host);
		if (px_text_ends_with(entry.name, PX_TEXT("/")) ||
			px_text_starts_with(entry.name, PX_TEXT("__MACOSX/")))
			continue;
		if (file_count++ == 0)
			extract(out, &input, &entry);
	}
	if (file_count == 0)
		px_malformed(&input, directory.at, "the archive holds no file");
	if (file_count > 1)
		px_warn(input.host, "only the first file of the zip archive was read",
				"Parse each file on its own, and merge the results.",
				"The archive holds %zu files.", file_count);
}
