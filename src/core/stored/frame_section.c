/* Frames to columns and back. */
#include "core/stored/frame_section.h"

#include "core/base/sort.h"
#include "core/stored/column.h"

enum
{
	NAME,
	MODULE,
	FILE_NAME,
	START_LINE,
	TYPE,
	BUILD_ID,
	OFFSET,
	COLUMN_COUNT
};

#define HAS_BUILD_ID 128

static uint32_t
type_code(const px_frame *frame)
{
	return 2 * frame->type + frame->is_inlined;
}

static int
compare_frames(uint32_t a_id, uint32_t b_id, const void *frames)
{
	const px_frame *a = (const px_frame *) frames + a_id;
	const px_frame *b = (const px_frame *) frames + b_id;

	if (a->name != b->name)
		return px_compare(a->name, b->name);
	if (a->module != b->module)
		return px_compare(a->module, b->module);
	if (a->file != b->file)
		return px_compare(a->file, b->file);
	if (a->start_line != b->start_line)
		return px_compare(a->start_line, b->start_line);
	if (type_code(a) != type_code(b))
		return px_compare(type_code(a), type_code(b));
	if (a->build_id != b->build_id)
		return px_compare(a->build_id, b->build_id);
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void
write_columns(px_packer *packer, px_buffer *out, const px_frame *frames, const uint32_t *order,
			  uint32_t count)
{
	px_column_writer columns[COLUMN_COUNT];
	px_frame previous = {0};

	for (int i = 0; i < COLUMN_COUNT; i++)
		px_column_start(&columns[i], packer, PX_COLUMN_PLANES);
	for (uint32_t i = 0; i < count; i++)
	{
		const px_frame *frame = &frames[order[i]];

		px_column_put(&columns[NAME], frame->name - previous.name);
		px_column_put(&columns[MODULE], px_zigzag((int64_t) frame->module - previous.module));
		px_column_put(&columns[FILE_NAME], px_zigzag((int64_t) frame->file - previous.file));
		px_column_put(&columns[START_LINE], frame->start_line);
		px_column_put(&columns[TYPE], type_code(frame) + (frame->build_id ? HAS_BUILD_ID : 0));
		px_assert(frame->build_id != 0 || frame->offset == 0);
		if (frame->build_id != 0)
		{
			px_column_put(&columns[BUILD_ID], frame->build_id);
			px_column_put(&columns[OFFSET], frame->offset);
		}
		previous = *frame;
	}
	px_put_varint(out, count);
	for (int i = 0; i < COLUMN_COUNT; i++)
		px_column_finish(&columns[i], out);
}

uint32_t *
px_write_frames(px_packer *packer, px_buffer *out, const px_strings *frames,
				const uint32_t *name_ranks)
{
	px_arena *arena = packer->arena;
	px_frame *renamed = px_alloc(arena, frames->count, sizeof(px_frame));
	px_sort_item *items = px_alloc(arena, frames->count, sizeof(px_sort_item));
	uint32_t *ranks;
	uint32_t *order;

	for (uint32_t id = 0; id < frames->count; id++)
	{
		px_frame *frame = memcpy(&renamed[id], px_string(frames, id).data, sizeof(px_frame));

		px_poll(arena->host);
		frame->name = name_ranks[frame->name];
		frame->module = name_ranks[frame->module];
		frame->file = name_ranks[frame->file];
		frame->build_id = name_ranks[frame->build_id];
		items[id] = (px_sort_item){frame->name, id};
	}
	order = px_sorted_ids(arena, items, frames->count, compare_frames, renamed);
	ranks = px_invert_order(arena, order, frames->count);
	write_columns(packer, out, renamed, order, frames->count);
	px_free(arena, order);
	px_free(arena, renamed);
	return ranks;
}

PX_INLINE uint32_t
step_to_name(const px_column_reader *column, uint64_t previous, uint64_t step, uint32_t name_count)
{
	if (previous + step >= name_count)
		px_column_fail(column, "a frame refers to a name that does not exist");
	return previous + step;
}

static void
read_build_id(px_column_reader *columns, px_frame *frame, uint32_t name_count)
{
	frame->build_id =
		step_to_name(&columns[BUILD_ID], 0, px_column_get(&columns[BUILD_ID]), name_count);
	frame->offset = px_column_get(&columns[OFFSET]);
	if (frame->build_id == 0)
		px_column_fail(&columns[BUILD_ID], "a frame's build id is empty");
}

px_frames
px_read_frames(px_unpacker *unpacker, px_cursor cursor, uint32_t name_count)
{
	uint64_t count = px_read_varint(&cursor);
	px_column_reader columns[COLUMN_COUNT];
	px_frame frame = {0};
	px_frame *frames;

	if (count > PX_MAX_STRINGS)
		px_malformed(cursor.input, cursor.at, "there are too many frames");
	for (int i = 0; i < COLUMN_COUNT; i++)
		px_column_open(&columns[i], unpacker, &cursor);
	px_expect_end(&cursor);
	px_spend(unpacker->arena->host, count, PX_PRICE_ITEM);
	frames = px_alloc(unpacker->arena, count, sizeof(px_frame));
	for (uint32_t i = 0; i < count; i++)
	{
		uint64_t code = px_column_get(&columns[TYPE]);
		uint64_t type = code & ~(uint64_t) HAS_BUILD_ID;

		if (type / 2 >= PX_FRAME_TYPE_COUNT)
			px_column_fail(&columns[TYPE], "a frame has an unknown type");
		frame = (px_frame){
			.name =
				step_to_name(&columns[NAME], frame.name, px_column_get(&columns[NAME]), name_count),
			.module = step_to_name(&columns[MODULE], frame.module,
								   px_unzigzag(px_column_get(&columns[MODULE])), name_count),
			.file = step_to_name(&columns[FILE_NAME], frame.file,
								 px_unzigzag(px_column_get(&columns[FILE_NAME])), name_count),
			.start_line = px_column_get_below(&columns[START_LINE], UINT32_C(1) << 31,
											  "a line number is too large"),
			.type = type / 2,
			.is_inlined = type % 2,
		};
		if (code & HAS_BUILD_ID)
			read_build_id(columns, &frame, name_count);
		frames[i] = frame;
		if (i > 0 && compare_frames(i - 1, i, frames) >= 0)
			px_column_fail(&columns[NAME], "the frames are out of order");
	}
	for (int i = 0; i < COLUMN_COUNT; i++)
		px_column_close(&columns[i]);
	return (px_frames){frames, count};
}
