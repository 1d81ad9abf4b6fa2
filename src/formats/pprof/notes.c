/* Writing and reading the comments that notes.h describes. */
#include "formats/pprof/notes.h"

#define PREFIX "#profilex "

static const char *const natures[] = {
	[PX_FLOW] = "flow", [PX_LEVEL] = "level", [PX_RUNNING_TOTAL] = "total"};
static const char *const roles[] = {"name", "kind"};
static const char *const countings[] = {"alone", "counted"};

void
px_pprof_put_note(px_buffer *out, const px_series *series, bool is_counted)
{
	px_put_format(out, PREFIX "%s %s %s %s %" PRId64 " ", natures[series->nature],
				  px_kind_name(series->kind), roles[series->stands_for_kind], countings[is_counted],
				  series->period_ns);
	px_put_text(out, series->event);
}

/* Takes the next word if it is one of these, and returns its place; or else -1. */
static int
take_word(px_text *note, const char *const *words, size_t count)
{
	px_text word = px_text_before(*note, ' ');

	for (size_t i = 0; i < count && word.size < note->size; i++)
		if (px_text_is(word, words[i]))
		{
			*note = px_text_from(*note, word.size + 1);
			return (int) i;
		}
	return -1;
}

static int
take_kind(px_text *note)
{
	const char *names[PX_KIND_COUNT];

	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		names[kind] = px_kind_name(kind);
	return take_word(note, names, PX_KIND_COUNT);
}

static void
read_note(pprof_contents *file, const px_dict *names, px_text note)
{
	int nature = take_word(&note, natures, px_lengthof(natures));
	int kind = take_kind(&note);
	int stands_for_kind = take_word(&note, roles, px_lengthof(roles));
	int is_counted = take_word(&note, countings, px_lengthof(countings));
	px_text period = px_text_before(note, ' ');
	uint32_t place =
		px_dict_find(names, px_text_from(note, period.size + (period.size < note.size)));
	uint64_t period_ns;
	pprof_type *type;

	if (nature < 0 || kind < 0 || stands_for_kind < 0 || is_counted < 0 || place == PX_NONE ||
		!px_text_to_number(period, &period_ns) || period_ns > INT64_MAX)
		return;
	type = &file->types[place];
	type->series.period_ns = (int64_t) period_ns;
	type->series.nature = nature;
	type->series.kind = kind;
	type->series.stands_for_kind = stands_for_kind && kind != PX_KIND_OTHER;
	type->series.role = stands_for_kind ? PX_FOR_NAME_AND_KIND : PX_FOR_NAME_ONLY;
	if (!is_counted)
		type->counted_by = place;
	else if (place > 0 && px_text_is(type[-1].series.unit, "count"))
		type->counted_by = place - 1;
}

void
px_pprof_read_notes(pprof_contents *file, pprof_tables *tables)
{
	const pprof_table *strings = &tables->fields[PPROF_STRINGS];
	px_dict names;

	if (tables->comment_count == 0)
		return;
	px_dict_init(&names, file->arena);
	for (uint32_t i = 0; i < file->type_count; i++)
		px_dict_add(&names, file->types[i].series.event);
	for (uint32_t i = 0; i < tables->comment_count; i++)
	{
		px_text comment;

		px_poll(file->arena->host);
		if (tables->comments[i] >= strings->count)
			continue;
		comment = px_pprof_text(tables, tables->comments[i], tables->file.at);
		if (px_take_prefix(&comment, PREFIX))
			read_note(file, &names, comment);
	}
}
