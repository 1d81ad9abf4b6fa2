/* The header and the directory of sections. */
#include "core/stored/container.h"

#define MAGIC PX_TEXT("\x89PXP")
#define THIN_FIELD 6
#define ENTRY_SIZE 8

bool
px_has_stored_magic(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), MAGIC);
}

bool
px_has_thin_header(px_bytes bytes)
{
	return bytes.size >= PX_HEADER_SIZE && bytes.data[THIN_FIELD] == 1;
}

/* The range must lie within the value. */
static px_cursor
fetch(const px_container *container, size_t offset, size_t size)
{
	const px_source *source = &container->source;
	px_input *input = px_alloc(container->arena, 1, sizeof(px_input));

	*input = (px_input){
		.host = container->arena->host,
		.message = source->was_validated ? "stored profile is damaged" : "malformed profile value",
		.code = source->was_validated ? PX_DAMAGED : PX_MALFORMED,
		.bytes = offset + size <= source->head.size ? (px_bytes){source->head.data + offset, size}
													: source->fetch(source, offset, size),
		.offset = offset,
	};
	return px_cursor_of(input);
}

static uint32_t
read_header(px_container *container)
{
	size_t size = container->source.size;
	px_cursor header = fetch(container, 0, size < PX_HEADER_SIZE ? size : PX_HEADER_SIZE);
	uint64_t version;
	uint64_t count;

	if (!px_has_stored_magic(px_read_bytes(&header, MAGIC.size)))
		px_malformed(header.input, header.input->bytes.data, "the magic number is wrong");
	version = px_read_little_endian(&header, 2);
	if (version < 1 || version > PX_FORMAT_VERSION)
		px_fail(header.input->host, PX_UNSUPPORTED, "profile value has an unknown format version",
				"Upgrade profilex.",
				"The value has version %" PRIu64 "; this release reads 1 to %d.", version,
				PX_FORMAT_VERSION);
	container->version = version;
	if (px_read_little_endian(&header, 2) != container->source.is_thin)
		px_malformed(header.input, header.at - 2, "a reserved field is not zero");
	count = px_read_little_endian(&header, 4);
	if (count > (size - PX_HEADER_SIZE) / ENTRY_SIZE)
		px_cut_short(header.input, header.at, count * ENTRY_SIZE, size - PX_HEADER_SIZE);
	return count;
}

static uint32_t
section_key(const px_section *section)
{
	return (uint32_t) section->type << 16 | section->number;
}

void
px_container_open(px_container *container, px_arena *arena, const px_source *source)
{
	uint32_t count;
	px_cursor directory;
	size_t offset;

	px_check_ceiling(arena->host, "size of stored profile in bytes", source->size,
					 PX_MAX_STORED_BYTES);
	*container = (px_container){.arena = arena, .source = *source};
	count = read_header(container);
	directory = fetch(container, PX_HEADER_SIZE, (size_t) count * ENTRY_SIZE);
	offset = PX_HEADER_SIZE + px_left(&directory);
	container->sections = px_alloc(arena, count, sizeof(px_section));
	container->section_count = count;
	for (uint32_t i = 0; i < count; i++)
	{
		px_section *section = &container->sections[i];
		const uint8_t *entry = directory.at;

		px_poll(arena->host);
		section->type = px_read_little_endian(&directory, 2);
		section->number = px_read_little_endian(&directory, 2);
		section->size = px_read_little_endian(&directory, 4);
		section->offset = offset;
		if (i > 0 && section_key(section) <= section_key(section - 1))
			px_malformed(directory.input, entry, "the sections are out of order");
		if (section->size > source->size - offset)
			px_cut_short(directory.input, entry, section->size, source->size - offset);
		offset += section->size;
	}
	if (offset != source->size)
		px_malformed(directory.input, directory.at, "the sections leave %zu bytes over",
					 source->size - offset);
}

px_cursor
px_container_section(const px_container *container, px_section_type type, uint32_t number)
{
	uint32_t wanted = section_key(&(px_section){type, number});
	uint32_t low = 0;
	uint32_t high = container->section_count;
	px_cursor directory;

	while (low < high)
	{
		uint32_t middle = low + (high - low) / 2;
		const px_section *section = &container->sections[middle];

		if (section_key(section) == wanted)
			return fetch(container, section->offset, section->size);
		if (section_key(section) < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	directory = fetch(container, PX_HEADER_SIZE, 0);
	px_malformed(directory.input, directory.at, "section %d, number %u, is missing", type, number);
}

void
px_container_end_section(px_container_writer *writer, px_section_type type, uint32_t number)
{
	px_put_fixed(&writer->directory, type, 2);
	px_put_fixed(&writer->directory, number, 2);
	px_put_fixed(&writer->directory, writer->body.size - writer->section_start, 4);
	writer->section_start = writer->body.size;
	px_check_ceiling(writer->body.arena->host, "size of stored profile in bytes",
					 PX_HEADER_SIZE + writer->directory.size + writer->body.size,
					 PX_MAX_STORED_BYTES);
}

px_bytes
px_container_finish(px_container_writer *writer, uint16_t version)
{
	px_buffer value = {writer->body.arena};

	px_buffer_room(&value, PX_HEADER_SIZE + writer->directory.size + writer->body.size);
	px_put_text(&value, MAGIC);
	px_put_fixed(&value, version, 2);
	px_put_fixed(&value, writer->is_thin, 2);
	px_put_fixed(&value, writer->directory.size / ENTRY_SIZE, 4);
	px_put_text(&value, px_buffer_text(&writer->directory));
	px_put_text(&value, px_buffer_text(&writer->body));
	px_buffer_free(&writer->directory);
	px_buffer_free(&writer->body);
	return px_buffer_bytes(&value);
}

void
px_container_copy_samples(px_container_writer *writer, const px_container *from)
{
	for (uint32_t i = 0; i < from->section_count; i++)
	{
		const px_section *section = &from->sections[i];

		px_poll(from->arena->host);
		if (section->type != PX_SECTION_CONTEXTS && section->type != PX_SECTION_SAMPLES)
			continue;
		px_put_text(&writer->body,
					px_as_text(fetch(from, section->offset, section->size).input->bytes));
		px_container_end_section(writer, section->type, section->number);
	}
}

px_bytes
px_container_replace(const px_container *container, px_section_type type, px_bytes content)
{
	px_container_writer writer = {{container->arena}, {container->arena}};

	for (uint32_t i = 0; i < container->section_count; i++)
	{
		const px_section *section = &container->sections[i];
		px_bytes bytes = content;

		px_poll(container->arena->host);
		if (section->type != type)
			bytes = fetch(container, section->offset, section->size).input->bytes;
		px_put_text(&writer.body, px_as_text(bytes));
		px_container_end_section(&writer, section->type, section->number);
	}
	return px_container_finish(&writer, container->version);
}
