/* Addresses in the process are left out of names, so that runs and processes merge. */
#include "formats/hiperf/symbols.h"

#include "formats/demangle.h"
#include "formats/frame_type.h"

/* Linux's limit on the name of a file.  A longer one is cut, since it is repeated in frames' names.
 */

typedef struct symbol_file
{
	const Hiperf__File *record;
	px_text basename;
	uint32_t *frames; /* by function; PX_NONE until used */
} symbol_file;

struct hiperf_symbols
{
	px_arena *arena;
	px_builder *builder;
	symbol_file *files;
	px_map file_by_id;
	px_map unresolved; /* by address and file id */
	uint32_t unknown;
	px_buffer repaired;
	px_buffer name;
};

hiperf_symbols *
px_hiperf_symbols_create(px_arena *arena, px_builder *builder)
{
	hiperf_symbols *symbols = px_alloc(arena, 1, sizeof(hiperf_symbols));

	*symbols =
		(hiperf_symbols){arena, builder, .unknown = PX_NONE, .repaired = {arena}, .name = {arena}};
	px_map_init(&symbols->file_by_id, arena);
	px_map_init(&symbols->unresolved, arena);
	return symbols;
}

void
px_hiperf_add_file(hiperf_symbols *symbols, const Hiperf__File *record)
{
	uint32_t place = px_map_add(&symbols->file_by_id, record->id, 0, symbols->file_by_id.count);
	px_text basename = px_text_after_last(px_message_text(&symbols->repaired, record->path), '/');

	basename = px_utf8_cut(basename, PX_MAX_LIBRARY_NAME);
	symbols->files = px_reserve(symbols->arena, symbols->files, place + 1, sizeof(symbol_file));
	symbols->files[place] = (symbol_file){record, px_text_copy(symbols->arena, basename),
										  px_alloc_unset(symbols->arena, record->n_functions)};
}

static uint32_t
add_frame(hiperf_symbols *symbols, const symbol_file *file)
{
	px_text name = px_buffer_text(&symbols->name);

	return px_builder_named_frame(symbols->builder, name, file->basename,
								  px_library_frame_type(file->basename, name));
}

static uint32_t
unknown_frame(hiperf_symbols *symbols)
{
	if (symbols->unknown == PX_NONE)
		symbols->unknown = px_builder_named_frame(symbols->builder, PX_TEXT("[unknown]"),
												  PX_EMPTY_TEXT, PX_FRAME_UNKNOWN);
	return symbols->unknown;
}

static uint32_t
function_frame(hiperf_symbols *symbols, const symbol_file *file, int32_t function)
{
	if (file->frames[function] == PX_NONE)
	{
		symbols->name.size = 0;
		px_put_demangled(&symbols->name,
						 px_message_text(&symbols->repaired, file->record->functions[function]));
		file->frames[function] = add_frame(symbols, file);
	}
	return file->frames[function];
}

static uint32_t
unresolved_frame(hiperf_symbols *symbols, const symbol_file *file, uint64_t address)
{
	uint32_t frame = px_map_get(&symbols->unresolved, address, file->record->id);
	const char *basename = file->basename.data;

	if (frame != PX_NONE)
		return frame;
	symbols->name.size = 0;
	if (address != 0)
		px_put_format(&symbols->name, "%s+0x%" PRIx64, basename, address);
	else if (basename[0] == '[' && px_text_ends_with(file->basename, PX_TEXT("]")))
		px_put_text(&symbols->name, file->basename);
	else
		px_put_format(&symbols->name, "[%s]", basename);
	return px_map_add(&symbols->unresolved, address, file->record->id, add_frame(symbols, file));
}

uint32_t
px_hiperf_frame(hiperf_symbols *symbols, const hiperf_frame *frame)
{
	uint32_t place = px_map_get(&symbols->file_by_id, frame->file_id, 0);
	const symbol_file *file;

	if (place == PX_NONE)
		return unknown_frame(symbols);
	file = &symbols->files[place];
	if (frame->function >= 0 && (size_t) frame->function < file->record->n_functions &&
		file->record->functions[frame->function].len > 0)
		return function_frame(symbols, file, frame->function);
	if (file->basename.size == 0)
		return unknown_frame(symbols);
	return unresolved_frame(symbols, file, frame->address_in_file);
}
