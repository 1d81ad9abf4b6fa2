/* Batches of integers to bytes and back. */
#include "core/stored/column.h"

#define INTERLEAVED_FLAG 0x80
#define FIRST_USES_FLAG 0x40
#define MAX_BATCH_VALUES ((size_t) 1 << 17)

/* Several columns fill side by side, and their planes should stay in the cache. */
#define PLANES_BATCH_VALUES ((size_t) 1 << 15)

/* Loops over a constant number of values are the ones that compilers vectorize at -O2. */
#define VECTOR_VALUES 16

void
px_column_start(px_column_writer *column, px_packer *packer, px_column_layout layout)
{
	*column = (px_column_writer){.layout = layout, .packer = packer, .out = {packer->arena}};
}

static size_t
whole_vectors(size_t count)
{
	return (count + VECTOR_VALUES - 1) / VECTOR_VALUES * VECTOR_VALUES;
}

/* Pads the run with zeros to whole vectors, and returns the bytes that its values need. */
static size_t
close_run(px_column_writer *column)
{
	uint64_t *values = column->run;
	size_t padded = whole_vectors(column->run_count);
	uint64_t bits = 0;

	memset(values + column->run_count, 0, (padded - column->run_count) * sizeof(uint64_t));
	for (size_t start = 0; start < padded; start += VECTOR_VALUES)
		for (size_t i = 0; i < VECTOR_VALUES; i++)
			bits |= values[start + i];
	return bits ? 8 - __builtin_clzll(bits) / 8 : 0;
}

static void
write_interleaved(px_column_writer *column)
{
	size_t count = column->run_count;
	size_t width = close_run(column);
	uint8_t *bytes = (uint8_t *) column->run;

	for (size_t i = 0; i < count; i++)
		memcpy(bytes + i * width, &(uint64_t){px_little_endian(column->run[i])}, sizeof(uint64_t));
	px_put_varint(&column->out, count);
	px_put_byte(&column->out, width | INTERLEAVED_FLAG);
	px_pack(column->packer, &column->out, (px_bytes){bytes, count * width});
	column->run_count = 0;
}

static void
extract_plane(uint8_t *restrict plane, const uint64_t *restrict values, size_t count, int shift)
{
	for (size_t start = 0; start < count; start += VECTOR_VALUES)
		for (size_t i = 0; i < VECTOR_VALUES; i++)
			plane[start + i] = (uint8_t) (values[start + i] >> shift);
}

static void
mark_first_uses(px_column_writer *column)
{
	for (uint64_t *value = column->run; value < column->run + column->run_count; value++)
	{
		px_assert(*value < UINT64_MAX);
		*value = *value == column->first_unused ? 0 : *value + 1;
		column->first_unused += *value == 0;
	}
}

static void
split_run(px_column_writer *column)
{
	size_t room = column->batch_count + whole_vectors(column->run_count);
	size_t width;

	if (column->layout == PX_COLUMN_FIRST_USES)
		mark_first_uses(column);
	width = close_run(column);
	for (size_t i = 0; i < width || i < column->width; i++)
	{
		uint8_t *plane = column->planes[i] =
			px_reserve(column->out.arena, column->planes[i], room, 1);

		if (i >= column->width)
			memset(plane, 0, column->batch_count);
		if (i < width)
			extract_plane(plane + column->batch_count, column->run, column->run_count, 8 * i);
		else
			memset(plane + column->batch_count, 0, column->run_count);
	}
	if (width > column->width)
		column->width = width;
	column->batch_count += column->run_count;
	column->run_count = 0;
}

static void
write_planes(px_column_writer *column)
{
	px_put_varint(&column->out, column->batch_count);
	px_put_byte(&column->out,
				column->width | (column->layout == PX_COLUMN_FIRST_USES ? FIRST_USES_FLAG : 0));
	for (size_t i = 0; i < column->width; i++)
		px_pack(column->packer, &column->out, (px_bytes){column->planes[i], column->batch_count});
	column->batch_count = 0;
	column->width = 0;
}

void
px_column_make_room(px_column_writer *column, size_t count)
{
	bool in_planes = column->layout != PX_COLUMN_INTERLEAVED;

	px_poll(column->out.arena->host);
	if (in_planes && column->run_count + count > PX_COLUMN_RUN)
		split_run(column);
	else if (column->run_count + count > MAX_BATCH_VALUES)
		write_interleaved(column);
	if (column->batch_count >= PLANES_BATCH_VALUES)
		write_planes(column);
	if (column->run_count + count <= column->run_capacity)
		return;
	while (column->run_count + count > column->run_capacity)
		column->run_capacity = column->run_capacity ? 2 * column->run_capacity : VECTOR_VALUES;
	column->run = px_resize(column->out.arena, column->run, column->run_capacity, sizeof(uint64_t));
}

void
px_column_end_batch(px_column_writer *column)
{
	if (column->run_count > 0 && column->layout == PX_COLUMN_INTERLEAVED)
		write_interleaved(column);
	else if (column->run_count > 0)
		split_run(column);
	if (column->batch_count > 0)
		write_planes(column);
}

void
px_column_discard(px_column_writer *column)
{
	for (size_t i = 0; i < px_lengthof(column->planes); i++)
		px_free(column->out.arena, column->planes[i]);
	px_free(column->out.arena, column->run);
	px_buffer_free(&column->out);
}

void
px_column_finish(px_column_writer *column, px_buffer *out)
{
	px_column_end_batch(column);
	px_put_sized(out, px_buffer_text(&column->out));
	px_column_discard(column);
}

void
px_put_zero_column(px_buffer *out, size_t count)
{
	px_buffer batches = {out->arena};

	for (size_t done = 0; done < count; done += PLANES_BATCH_VALUES)
	{
		px_put_varint(&batches,
					  count - done < PLANES_BATCH_VALUES ? count - done : PLANES_BATCH_VALUES);
		px_put_byte(&batches, 0);
	}
	px_put_sized(out, px_buffer_text(&batches));
	px_buffer_free(&batches);
}

void
px_column_open(px_column_reader *column, px_unpacker *unpacker, px_cursor *cursor)
{
	*column = (px_column_reader){
		.cursor = px_read_part(cursor, px_read_varint(cursor)),
		.unpacker = unpacker,
		.staging = {unpacker->arena},
	};
}

void
px_column_fail(const px_column_reader *column, const char *fault)
{
	px_malformed(column->cursor.input, column->cursor.at, "%s", fault);
}

/* Zeros follow the bytes, so that the last ones can be read as part of a word or a vector. */
static const uint8_t *
unpack_padded(px_column_reader *column, size_t size)
{
	column->staging.size = 0;
	memset(px_buffer_room(&column->staging, size + VECTOR_VALUES) + size, 0, VECTOR_VALUES);
	px_unpack(column->unpacker, &column->cursor, &column->staging, size);
	return column->staging.data;
}

static void
read_interleaved(px_column_reader *column, size_t count, size_t width)
{
	uint64_t *values = column->batch;
	uint64_t mask = UINT64_MAX >> (64 - 8 * width);
	const uint8_t *bytes = unpack_padded(column, count * width);

	for (size_t i = 0; i < count; i++)
		values[i] = px_load_word(bytes + i * width) & mask;
}

static void
insert_plane(uint64_t *restrict values, const uint8_t *restrict plane, size_t count, int shift)
{
	for (size_t start = 0; start < count; start += VECTOR_VALUES)
		for (size_t i = 0; i < VECTOR_VALUES; i++)
			values[start + i] |= (uint64_t) plane[start + i] << shift;
}

static void
read_planes(px_column_reader *column, size_t count, size_t width)
{
	memset(column->batch, 0, whole_vectors(count) * sizeof(uint64_t));
	for (size_t i = 0; i < width; i++)
		insert_plane(column->batch, unpack_padded(column, count), count, 8 * i);
}

void
px_column_read_batch(px_column_reader *column)
{
	uint64_t count = px_read_varint(&column->cursor);
	uint8_t shape = px_read_byte(&column->cursor);
	size_t width = shape & ~(INTERLEAVED_FLAG | FIRST_USES_FLAG);

	px_poll(column->staging.arena->host);
	if (count == 0 || count > MAX_BATCH_VALUES || width > 8)
		px_column_fail(column, "a column's batch has an impossible shape");
	column->batch =
		px_reserve(column->staging.arena, column->batch, whole_vectors(count), sizeof(uint64_t));
	if (width > 0 && (shape & INTERLEAVED_FLAG))
		read_interleaved(column, count, width);
	else
		read_planes(column, count, width);
	for (size_t i = 0; (shape & FIRST_USES_FLAG) && i < count; i++)
		column->batch[i] = column->batch[i] == 0 ? column->first_unused++ : column->batch[i] - 1;
	column->next = column->batch;
	column->end = column->batch + count;
}

void
px_column_close(px_column_reader *column)
{
	if (column->next != column->end || px_left(&column->cursor) > 0)
		px_column_fail(column, "a column has more values than are declared");
	px_free(column->staging.arena, column->batch);
	px_buffer_free(&column->staging);
}
