/*
 * The mutator for stored values.  It decodes one part of a section, changes it, and encodes it
 * again, so that neither compression nor the sizes around a part hide its decoder.
 */
#include "core/profile.h"
#include "fuzz.h"

/*
 * The parts of each section: a varint, a column, or as many packed bytes as the last varint says.
 * The summary is plain bytes.
 */
static const char *
layout_of(uint16_t version, px_section_type type)
{
	switch (type)
	{
		case PX_SECTION_NAMES:
			return "vvccp";
		case PX_SECTION_FRAMES:
			return version == 1 ? "vccccc" : "vccccccc";
		case PX_SECTION_STACKS:
			return version == 1 ? "ccccc" : "vvccc";
		case PX_SECTION_CONTEXTS:
			return "vvccpvvccccc";
		case PX_SECTION_SAMPLES:
			return "ccccccc";
		case PX_SECTION_WEIGHTS:
			return "vvccc";
		default:
			return NULL;
	}
}

static void
mutate_column(fuzz_case *run, px_cursor *section, px_buffer *out)
{
	px_packer packer = {out->arena};
	px_unpacker unpacker = {out->arena};
	px_column_reader from;
	px_column_writer to;

	px_column_open(&from, &unpacker, section);
	px_column_start(&to, &packer, fuzz_one_in(run, 2) ? PX_COLUMN_PLANES : PX_COLUMN_INTERLEAVED);
	while (from.next != from.end || px_left(&from.cursor) > 0)
	{
		uint64_t value = px_column_get(&from);

		px_poll(out->arena->host);
		if (fuzz_one_in(run, from.end - from.batch))
		{
			px_column_put(&to, fuzz_mutate_number(run, value));
			if (!fuzz_one_in(run, 8))
				continue;
		}
		px_column_put(&to, value);
	}
	px_column_finish(&to, out);
}

static void
mutate_packed(fuzz_case *run, px_cursor *section, size_t size, px_buffer *out)
{
	px_buffer plain = {out->arena};
	px_bytes mutated;

	px_unpack(&(px_unpacker){out->arena}, section, &plain, size);
	mutated = fuzz_mutate_bytes(run, px_buffer_bytes(&plain));
	if (size > 0)
		memcpy(plain.data, mutated.data, mutated.size < size ? mutated.size : size);
	px_pack(&(px_packer){out->arena}, out, px_buffer_bytes(&plain));
}

static px_bytes
mutate_part(fuzz_case *run, px_cursor section, const char *layout)
{
	px_bytes whole = {section.at, px_left(&section)};
	const char *chosen = layout + test_random_below(&run->choices, strlen(layout));
	px_buffer changed = {&run->test->arena};
	const uint8_t *start = section.at;
	uint64_t number = 0;

	for (const char *part = layout; part <= chosen; part++)
	{
		start = section.at;
		changed.size = 0;
		if (*part == 'v')
			px_put_varint(&changed, fuzz_mutate_number(run, number = px_read_varint(&section)));
		else if (*part == 'p')
			mutate_packed(run, &section, number, &changed);
		else if (part == chosen)
			mutate_column(run, &section, &changed);
		else
			px_read_bytes(&section, px_read_varint(&section));
	}
	return fuzz_splice(run, whole, (px_bytes){start, section.at - start},
					   px_buffer_bytes(&changed));
}

static px_bytes
mutate_section(fuzz_case *run, px_bytes value)
{
	px_arena *arena = &run->test->arena;
	px_source source = px_source_of(value);
	px_container_writer writer = {{arena}, {arena}};
	px_container container;
	uint32_t chosen;

	px_container_open(&container, arena, &source);
	chosen = test_random_word(&run->choices) % (container.section_count + 1);
	for (uint32_t i = 0; i < container.section_count; i++)
	{
		const px_section *entry = &container.sections[i];
		px_cursor section = px_container_section(&container, entry->type, entry->number);
		px_bytes content = {section.at, px_left(&section)};
		const char *layout = layout_of(container.version, entry->type);

		if (i == chosen % container.section_count)
			content = layout && !fuzz_one_in(run, 4) ? mutate_part(run, section, layout)
													 : fuzz_mutate_bytes(run, content);
		px_put(&writer.body, content.data, content.size);
		px_container_end_section(&writer, entry->type, entry->number);
	}
	return px_container_finish(&writer, container.version);
}

px_bytes
fuzz_mutate_values(fuzz_case *run)
{
	px_bytes values[FUZZ_MAX_VALUES];
	uint32_t count = fuzz_split_values(run->input, values);
	px_bytes old = values[test_random_below(&run->choices, count)];
	px_bytes changed = fuzz_one_in(run, 2) ? mutate_section(run, old) : fuzz_remodel(run, old);

	if (count < FUZZ_MAX_VALUES && fuzz_one_in(run, 8))
		changed = test_join(run->test, test_join(run->test, old, FUZZ_VALUE_MARK), changed);
	return fuzz_splice(run, run->input, old, changed);
}
