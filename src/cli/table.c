/* The three layouts of a table. */
#include "cli/table.h"

#include "cli/escape.h"
#include "wire/json.h"

#define COLUMN_GAP 2

/* The types' numbers are the same in every server. */
#define INT8OID 20
#define INT4OID 23
#define FLOAT8OID 701
#define NUMERICOID 1700

px_layout
px_layout_of(const px_arguments *arguments)
{
	if (arguments->options[PX_OPTION_JSON])
		return PX_JSON;
	return arguments->options[PX_OPTION_CSV] ? PX_CSV : PX_ALIGNED;
}

void
px_add_cell(px_table *table, const char *cell)
{
	table->cells = px_reserve(&px_program_arena, table->cells, table->cell_count + 1, sizeof(cell));
	table->cells[table->cell_count++] = cell;
}

px_table
px_table_of_rows(const PGresult *rows, int row_count)
{
	int column_count = PQnfields(rows);
	px_heading *headings = px_alloc(&px_program_arena, column_count, sizeof(px_heading));
	px_table table = {headings, column_count};

	for (int column = 0; column < column_count; column++)
	{
		Oid type = PQftype(rows, column);

		headings[column].title = PQfname(rows, column);
		headings[column].is_number =
			type == INT8OID || type == INT4OID || type == FLOAT8OID || type == NUMERICOID;
	}
	for (int row = 0; row < row_count; row++)
		for (int column = 0; column < column_count; column++)
			px_add_cell(&table,
						PQgetisnull(rows, row, column) ? NULL : PQgetvalue(rows, row, column));
	return table;
}

/* Line 0 has the titles, and the rows follow. */
static size_t
count_lines(const px_table *table)
{
	return 1 + table->cell_count / table->column_count;
}

static const char *
cell_at(const px_table *table, size_t line, size_t column)
{
	if (line == 0)
		return table->headings[column].title;
	return table->cells[(line - 1) * table->column_count + column];
}

static size_t
put_cell(px_buffer *buffer, const char *cell)
{
	return px_put_printable(buffer, px_text_of(cell ? cell : "-"));
}

/* Writes the cell and takes it back. */
static size_t
width_of(px_buffer *buffer, const char *cell)
{
	size_t size = buffer->size;
	size_t width = put_cell(buffer, cell);

	buffer->size = size;
	return width;
}

static void
put_spaces(px_buffer *buffer, size_t count)
{
	memset(px_buffer_room(buffer, count), ' ', count);
	buffer->size += count;
}

static void
put_aligned_line(px_buffer *buffer, const px_table *table, size_t line, const size_t *widths)
{
	size_t owed = 0; /* spaces are written before a cell, so that none ends a line */

	for (size_t column = 0; column < table->column_count; column++)
	{
		const char *cell = cell_at(table, line, column);
		size_t slack = widths[column] - width_of(buffer, cell);
		size_t before = table->headings[column].is_number ? slack : 0;

		put_spaces(buffer, owed + before);
		put_cell(buffer, cell);
		owed = slack - before + COLUMN_GAP;
	}
	px_put_byte(buffer, '\n');
}

static void
put_aligned(px_buffer *buffer, const px_table *table)
{
	size_t *widths = px_alloc_zeroed(&px_program_arena, table->column_count, sizeof(size_t));

	for (size_t line = 0; line < count_lines(table); line++)
		for (size_t column = 0; column < table->column_count; column++)
		{
			size_t width = width_of(buffer, cell_at(table, line, column));

			if (width > widths[column])
				widths[column] = width;
		}
	for (size_t line = 0; line < count_lines(table); line++)
		put_aligned_line(buffer, table, line, widths);
}

static void
put_json_object(px_buffer *buffer, const px_table *table, size_t line)
{
	for (size_t column = 0; column < table->column_count; column++)
	{
		const char *cell = cell_at(table, line, column);

		px_put_format(buffer, "%s\"%s\": ", column == 0 ? "{" : ", ", cell_at(table, 0, column));
		if (cell == NULL || table->headings[column].is_number)
			px_put_text(buffer, px_text_of(cell ? cell : "null"));
		else
			px_put_json_string(buffer, px_text_of(cell));
	}
	px_put_byte(buffer, '}');
}

static void
put_json(px_buffer *buffer, const px_table *table)
{
	px_put_byte(buffer, '[');
	for (size_t line = 1; line < count_lines(table); line++)
	{
		px_put_text(buffer, line == 1 ? PX_TEXT("\n  ") : PX_TEXT(",\n  "));
		put_json_object(buffer, table, line);
	}
	px_put_text(buffer, table->cell_count > 0 ? PX_TEXT("\n]\n") : PX_TEXT("]\n"));
}

static void
put_csv(px_buffer *buffer, const px_table *table)
{
	for (size_t line = 0; line < count_lines(table); line++)
		for (size_t column = 0; column < table->column_count; column++)
		{
			const char *cell = cell_at(table, line, column);

			if (cell && line > 0 && table->headings[column].is_number)
				px_put_text(buffer, px_text_of(cell));
			else if (cell)
				px_put_csv_text(buffer, px_text_of(cell));
			px_put_byte(buffer, column + 1 < table->column_count ? ',' : '\n');
		}
}

void
px_put_table(px_buffer *buffer, const px_table *table, px_layout layout)
{
	if (layout == PX_JSON)
		put_json(buffer, table);
	else if (layout == PX_CSV)
		put_csv(buffer, table);
	else
		put_aligned(buffer, table);
}
