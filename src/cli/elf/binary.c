/* ELF, through libelf: the build id, where the code lies, and the tables of symbols. */
#include "cli/elf/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/elf/debug_info.h"

#define FINGERPRINT_END_SIZE 4096

typedef struct elf_reader
{
	Elf *elf;
	GElf_Ehdr header;
	px_bytes bytes;
	px_code_map map;
	const char *go_build_id;
	bool has_dwarf;
} elf_reader;

static const char *
damaged(const char *fault)
{
	return px_format("damaged ELF file: %s", fault);
}

static bool
is_within(const elf_reader *reader, uint64_t offset, uint64_t size)
{
	return offset <= reader->bytes.size && size <= reader->bytes.size - offset;
}

/*
 * objcopy empties the segments of a debug file, and their offsets are lost.  Linkers put each at
 * the first offset after the one before that agrees with its address and alignment.
 */
static const char *
read_segments(elf_reader *reader)
{
	px_code_map *map = &reader->map;
	uint64_t end = 0;
	size_t count;

	if (elf_getphdrnum(reader->elf, &count) != 0)
		return damaged(elf_errmsg(-1));
	for (size_t i = 0; i < count; i++)
	{
		GElf_Phdr segment;

		if (gelf_getphdr(reader->elf, (int) i, &segment) == NULL)
			return damaged(elf_errmsg(-1));
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_filesz < segment.p_memsz && !(segment.p_flags & PF_W) && segment.p_align > 0)
			segment.p_offset = end + (segment.p_vaddr - end) % segment.p_align;
		end = segment.p_offset + segment.p_memsz;
		if (segment.p_vaddr + segment.p_memsz < segment.p_vaddr)
			return damaged("a segment passes the last address");
		if ((segment.p_flags & PF_X) && map->segment_count < PX_MAX_SEGMENTS)
			map->segments[map->segment_count++] =
				(px_segment){segment.p_offset, segment.p_vaddr, segment.p_memsz};
	}
	return NULL;
}

static const char *
read_symbols(elf_reader *reader, Elf_Data *table, size_t names_section)
{
	/* On 32-bit Arm the lowest bit of a function's address chooses the instruction set. */
	uint64_t mask = reader->header.e_machine == EM_ARM ? ~UINT64_C(1) : ~UINT64_C(0);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++)
	{
		int type = GELF_ST_TYPE(symbol.st_info);
		int binding = GELF_ST_BIND(symbol.st_info);
		px_span span = {symbol.st_value & mask, (symbol.st_value & mask) + symbol.st_size};

		if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;
		span.text = elf_strptr(reader->elf, names_section, symbol.st_name);
		span.number = (binding != STB_LOCAL) + (binding == STB_GLOBAL);
		if (span.text == NULL)
			return damaged("a symbol's name is not in its table");
		if (span.text[0] != '\0')
			px_add_span(&reader->map, &reader->map.symbols, span);
	}
	return NULL;
}

static const char *
read_go_build_id(px_arena *arena, Elf_Data *notes)
{
	px_buffer id = {arena};
	GElf_Nhdr note;
	size_t name_at;
	size_t id_at;

	if (gelf_getnote(notes, 0, &note, &name_at, &id_at) == 0 || note.n_descsz == 0)
		return NULL;
	px_put(&id, (const char *) notes->d_buf + id_at, note.n_descsz);
	return px_buffer_string(&id);
}

/* libdw passes over what it cannot inflate.  zlib it always can; zstd needs elfutils 0.189. */
static bool
can_inflate(Elf_Scn *section)
{
	GElf_Chdr header;

	return gelf_getchdr(section, &header) == NULL || header.ch_type == ELFCOMPRESS_ZLIB ||
		   elf_compress(section, 0, 0) >= 0;
}

static const char *
read_section(elf_reader *reader, Elf_Scn *section, size_t names_section)
{
	GElf_Shdr header;
	const char *name;
	Elf_Data *data;

	if (gelf_getshdr(section, &header) == NULL)
		return damaged(elf_errmsg(-1));
	if (header.sh_type == SHT_NOBITS)
		return NULL;
	if (!is_within(reader, header.sh_offset, header.sh_size))
		return damaged("a section passes its end");
	name = elf_strptr(reader->elf, names_section, header.sh_name);
	if (name == NULL)
		return damaged("a section has no name");
	if ((header.sh_flags & SHF_COMPRESSED) && !can_inflate(section))
		return "its DWARF is compressed in a way that this libelf cannot read:"
			   " run \"objcopy --decompress-debug-sections\" on a copy";
	reader->has_dwarf |= strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0;
	if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM &&
		strcmp(name, ".note.go.buildid") != 0)
		return NULL;
	data = elf_getdata(section, NULL);
	if (data == NULL)
		return damaged(elf_errmsg(-1));
	if (header.sh_type != SHT_NOTE)
		return read_symbols(reader, data, header.sh_link);
	reader->go_build_id = read_go_build_id(reader->map.arena, data);
	return NULL;
}

/* libelf takes a file that was cut short for one without sections. */
static const char *
read_sections(elf_reader *reader)
{
	const GElf_Ehdr *header = &reader->header;
	const char *problem = NULL;
	Elf_Scn *section = NULL;
	size_t names_section;

	if (elf_getshdrstrndx(reader->elf, &names_section) != 0 ||
		!is_within(reader, header->e_shoff, (uint64_t) header->e_shnum * header->e_shentsize))
		return damaged("it is cut short");
	while (problem == NULL && (section = elf_nextscn(reader->elf, section)) != NULL)
		problem = read_section(reader, section, names_section);
	return problem;
}

/* In the order in which recorders prefer them. */
static void
identify(const elf_reader *reader, px_binary *binary)
{
	px_bytes file = reader->bytes;
	size_t end_size = file.size < FINGERPRINT_END_SIZE ? file.size : FINGERPRINT_END_SIZE;
	px_buffer out = {reader->map.arena};
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(reader->elf, &id);

	for (ssize_t i = 0; i < id_size; i++)
		px_put_format(&out, "%02x", ((const uint8_t *) id)[i]);
	binary->build_id = id_size > 0 ? px_buffer_string(&out) : reader->go_build_id;
	if (binary->build_id)
		return;
	px_put(&out, file.data, end_size);
	px_put(&out, file.data + file.size - end_size, end_size);
	px_put_fixed(&out, __builtin_bswap64(file.size), sizeof(uint64_t));
	binary->fingerprint = px_buffer_bytes(&out);
}

static px_binary
read_elf(px_arena *arena, Elf *elf)
{
	elf_reader reader = {elf, .map = {arena}};
	px_binary binary = {0};
	Dwarf *dwarf = NULL;

	if (elf == NULL)
		return (px_binary){damaged(elf_errmsg(-1))};
	reader.bytes.data = (const uint8_t *) elf_rawfile(elf, &reader.bytes.size);
	if (!px_text_starts_with(px_as_text(reader.bytes), PX_TEXT(ELFMAG)))
		return (px_binary){"not an ELF file", true};
	if (gelf_getehdr(elf, &reader.header) == NULL)
		return (px_binary){damaged("its header cannot be read")};
	if (reader.header.e_type != ET_EXEC && reader.header.e_type != ET_DYN)
		return (px_binary){"not a program, a shared library or the debug file of one", true};

	binary.problem = read_segments(&reader);
	if (binary.problem == NULL)
		binary.problem = read_sections(&reader);
	if (binary.problem)
		return binary;
	identify(&reader, &binary);
	if (reader.has_dwarf)
	{
		dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		binary.problem = dwarf ? px_read_debug_info(&reader.map, dwarf)
							   : px_format("damaged DWARF: %s", dwarf_errmsg(-1));
	}
	binary.missing_file = reader.map.missing_file;
	if (binary.problem == NULL)
		binary.symbols = px_write_code_map(&reader.map);
	dwarf_end(dwarf);
	return binary;
}

/* A file is mapped, so it may be larger than what could be sent.  A pipe is read whole. */
px_binary
px_read_binary(px_arena *arena, const px_input *input)
{
	px_buffer contents = {arena};
	px_binary binary;
	struct stat file;
	int descriptor = -1;
	Elf *elf;

	elf_version(EV_CURRENT);
	if (!input->is_standard_input && stat(input->name, &file) == 0 && S_ISREG(file.st_mode))
		descriptor = open(input->name, O_RDONLY);
	if (descriptor >= 0)
		elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	else
	{
		const char *problem = px_read_input(input, &contents);

		if (problem)
			return (px_binary){problem};
		elf = elf_memory((char *) contents.data, contents.size);
	}
	binary = read_elf(arena, elf);
	elf_end(elf);
	if (descriptor >= 0)
		close(descriptor);
	return binary;
}
