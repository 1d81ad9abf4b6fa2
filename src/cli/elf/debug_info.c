/* One walk over each unit's entries, and one over its table of lines. */
#include "cli/elf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "cli/program.h"
#include "core/base/map.h"

typedef struct unit_reader
{
	px_code_map *map;
	uint32_t unit;
	const char *folder; /* that it was compiled in */
	Dwarf_Files *files;
	px_map path_numbers; /* by the address of a relative path, and the unit */
	const char **paths;
} unit_reader;

/* An entry yet to be read, and the scope that it lies in. */
typedef struct visit
{
	Dwarf_Die entry;
	uint32_t scope;
} visit;

/* These look in the entry's declaration too. */
static const char *
string_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	const char *string = dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));

	return string && *string ? string : NULL;
}

static uint32_t
line_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &line) != 0)
		return 0;
	return line <= INT32_MAX ? line : 0;
}

static const char *
whole_path(unit_reader *reader, const char *path)
{
	px_arena *arena = reader->map->arena;
	uint32_t fresh = reader->path_numbers.count;
	px_buffer whole = {arena};
	uint32_t number;

	if (path == NULL || path[0] == '/' || reader->folder == NULL)
		return path;
	number = px_map_add(&reader->path_numbers, (uintptr_t) path, reader->unit, fresh);
	if (number != fresh)
		return reader->paths[number];

	/* Debian's folders are relative too, and libdw has then put it there already. */
	px_put_format(&whole, "%s/", reader->folder);
	if (px_text_starts_with(px_text_of(path), px_buffer_text(&whole)))
		whole.size = 0;
	px_put_text(&whole, px_text_of(path));
	reader->paths = px_reserve(arena, reader->paths, fresh + 1, sizeof(char *));
	return reader->paths[fresh] = px_buffer_string(&whole);
}

static const char *
call_file_of(unit_reader *reader, Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file;

	if (dwarf_formudata(dwarf_attr(entry, DW_AT_call_file, &attribute), &file) != 0)
		return NULL;
	return whole_path(reader, dwarf_filesrc(reader->files, file, NULL, NULL));
}

/* Makes "*scope" the entry's own, or PX_NONE if it has no code.  Returns false on damage. */
static bool
read_scope(unit_reader *reader, Dwarf_Die *entry, uint32_t *scope)
{
	px_code_map *map = reader->map;
	px_code_scope made = {.parent = *scope, .unit = reader->unit};
	px_span span = {.number = map->scope_count, .unit = reader->unit};
	bool has_code = false;
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	while ((next = dwarf_ranges(entry, next, &base, &span.start, &span.end)) > 0)
		has_code |= px_add_span(map, &map->scope_spans, span);
	*scope = has_code ? map->scope_count : PX_NONE;
	if (!has_code)
		return next == 0;

	made.name = string_of(entry, DW_AT_linkage_name);
	if (made.name == NULL)
		made.name = string_of(entry, DW_AT_MIPS_linkage_name);
	made.is_linkage_name = made.name != NULL;
	if (made.name == NULL)
		made.name = string_of(entry, DW_AT_name);
	made.depth = made.parent != PX_NONE ? map->scopes[made.parent].depth + 1 : 1;
	made.start_line = line_of(entry, DW_AT_decl_line);
	made.call_file = call_file_of(reader, entry);
	made.call_line = line_of(entry, DW_AT_call_line);
	map->scopes = px_reserve(map->arena, map->scopes, map->scope_count + 1, sizeof(made));
	map->scopes[map->scope_count++] = made;
	return next == 0;
}

/* Calls that are inlined deeper than symbols can hold count for the last that they can. */
static bool
read_entry(unit_reader *reader, visit *at)
{
	int tag = dwarf_tag(&at->entry);

	if (tag == DW_TAG_subprogram)
		at->scope = PX_NONE;
	else if (tag != DW_TAG_inlined_subroutine || at->scope == PX_NONE ||
			 reader->map->scopes[at->scope].depth == PX_MAX_INLINED_DEPTH)
		return tag != DW_TAG_invalid;
	return read_scope(reader, &at->entry, &at->scope);
}

/* A function may lie in a namespace, a class or another function, so every entry is visited. */
static bool
read_scopes(unit_reader *reader, Dwarf_Die *root)
{
	px_arena *arena = reader->map->arena;
	visit *waiting = px_alloc(arena, 1, sizeof(visit));
	int status = dwarf_child(root, &waiting[0].entry);
	size_t count = status == 0;

	waiting[0].scope = PX_NONE;
	while (status >= 0 && count > 0)
	{
		visit at = waiting[count - 1];

		status = dwarf_siblingof(&at.entry, &waiting[count - 1].entry);
		count -= status > 0;
		if (status < 0 || !read_entry(reader, &at))
			return false;
		waiting = px_reserve(arena, waiting, count + 1, sizeof(visit));
		waiting[count].scope = at.scope;
		status = dwarf_child(&at.entry, &waiting[count].entry);
		count += status == 0;
	}
	px_free(arena, waiting);
	return status >= 0;
}

static bool
read_lines(unit_reader *reader, Dwarf_Die *root)
{
	Dwarf_Lines *rows;
	size_t count;

	if (!dwarf_hasattr(root, DW_AT_stmt_list))
		return true;
	if (dwarf_getsrclines(root, &rows, &count) != 0)
		return false;
	for (size_t i = 0; i + 1 < count; i++)
	{
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		px_span span = {.unit = reader->unit};
		bool is_end;
		int line;

		if (dwarf_lineendsequence(row, &is_end) != 0 || dwarf_lineno(row, &line) != 0 ||
			dwarf_lineaddr(row, &span.start) != 0 ||
			dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &span.end) != 0)
			return false;
		span.text = whole_path(reader, dwarf_linesrc(row, NULL, NULL));
		span.number = line > 0 ? line : 0;
		if (!is_end)
			px_add_span(reader->map, &reader->map->lines, span);
	}
	return true;
}

static const char *
split_file_of(unit_reader *reader, Dwarf_Die *root)
{
	const char *name = string_of(root, DW_AT_dwo_name);

	name = whole_path(reader, name ? name : string_of(root, DW_AT_GNU_dwo_name));
	return name ? px_format("%s", name) : NULL;
}

/* With -gsplit-dwarf the lines stay in the binary, and the entries are in a file of their own. */
static bool
read_unit(unit_reader *reader, Dwarf_Die *root, Dwarf_Die *split)
{
	reader->unit++;
	reader->folder = string_of(root, DW_AT_comp_dir);
	if (split->addr == NULL && reader->map->missing_file == NULL)
		reader->map->missing_file = split_file_of(reader, root);
	if (dwarf_getsrcfiles(root, &reader->files, NULL) != 0)
		reader->files = NULL;
	return read_lines(reader, root) && read_scopes(reader, split->addr ? split : root);
}

const char *
px_read_debug_info(px_code_map *map, Dwarf *dwarf)
{
	unit_reader reader = {map};
	Dwarf_CU *unit = NULL;
	const char *shared_file;
	const void *shared_id;
	Dwarf_Die root;
	Dwarf_Die split;
	uint8_t type;
	int status;

	if (dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_file, &shared_id) > 0 && !dwarf_getalt(dwarf))
		return px_format("its names are in \"%s\", which was not found", shared_file);
	px_map_init(&reader.path_numbers, map->arena);
	while ((status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, &split)) == 0)
	{
		if (type == DW_UT_type || type == DW_UT_split_type)
			continue;
		if (root.addr == NULL || !read_unit(&reader, &root, &split))
			break;
	}
	return status > 0 ? NULL : px_format("damaged DWARF: %s", dwarf_errmsg(-1));
}
