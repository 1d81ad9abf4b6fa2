/*
 * What the values of a pprof are, beyond what the names of its types say.
 *
 * Go counts allocations and waits from the start of the process, and then gives the file no
 * duration.  Asked with ?seconds=, it subtracts two such files, the heap in use included, and gives
 * the result one.  Agents that take differences themselves write files that look like either, so
 * their word comes first.
 */
#include "formats/pprof/contents.h"

static px_text
name_at(const px_builder *builder, uint32_t node)
{
	const px_frame *frame = px_builder_get_frame(builder, builder->tree.nodes[node].frame);

	return px_dict_get(&builder->names, frame->name);
}

static bool
starts_with_any(px_text name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (px_text_starts_with(name, px_text_of(*prefixes)))
			return true;
	return false;
}

/* Go's mutex profile blames the call that unlocks, and its block profile the call that waits. */
static px_kind
kind_by_leaves(const pprof_contents *file)
{
	static const char *const runtime[] = {"runtime.", "sync.", "internal/sync.", NULL};
	static const char *const unlocking[] = {"Unlock", "RUnlock", "unlock", "_LostContended", NULL};
	px_kind kind = PX_KIND_LOCK;

	for (uint32_t row = 0; row < file->row_count; row++)
	{
		px_text leaf = name_at(file->builder, file->rows[row].node);

		px_poll(file->arena->host);
		if (!starts_with_any(leaf, runtime))
			continue;
		px_spend(file->arena->host, leaf.size, PX_PRICE_SCANNED_BYTE);
		if (starts_with_any(px_text_after_last(leaf, '.'), unlocking))
			return PX_KIND_LOCK;
		kind = PX_KIND_WAIT;
	}
	return kind;
}

/* Alloy calls Java's parks "block", though async-profiler records only those on a lock. */
static px_kind
kind_of_parks(const pprof_contents *file)
{
	static const char *const locks[] = {"java/util/concurrent/locks/Reentrant",
										"java/util/concurrent/locks/StampedLock",
										"java/util/concurrent/Semaphore", NULL};
	const px_tree *tree = &file->builder->tree;
	bool *is_in_lock = px_alloc_zeroed(file->arena, tree->count, sizeof(bool));
	uint32_t lock_rows = 0;

	for (uint32_t node = PX_ROOT + 1; node < tree->count; node++)
	{
		px_poll(file->arena->host);
		is_in_lock[node] = is_in_lock[tree->nodes[node].parent] ||
						   starts_with_any(name_at(file->builder, node), locks);
	}
	for (uint32_t row = 0; row < file->row_count; row++)
		lock_rows += is_in_lock[file->rows[row].node];
	return lock_rows >= file->row_count - lock_rows ? PX_KIND_LOCK : PX_KIND_WAIT;
}

static px_kind
kind_of_delay(const pprof_contents *file, px_wait_profile said)
{
	if (px_text_is(file->period_type, "block"))
		return kind_of_parks(file);
	if (said != PX_WAIT_UNSAID)
		return said == PX_MUTEX_PROFILE ? PX_KIND_LOCK : PX_KIND_WAIT;
	return kind_by_leaves(file);
}

/* As in what pprof's -base leaves. */
static bool
has_negative_value(const pprof_contents *file)
{
	for (size_t i = 0; i < (size_t) file->row_count * file->type_count; i++)
	{
		px_poll(file->arena->host);
		if (file->values[i] < 0)
			return true;
	}
	return false;
}

/* The agents of languages that run on a virtual machine borrow Go's names, but not its ways. */
static bool
may_be_from_go(const px_builder *builder)
{
	for (uint32_t i = 0; i < builder->frames.strings.count; i++)
	{
		px_poll(builder->arena->host);
		if (px_builder_get_frame(builder, i)->type == PX_FRAME_MANAGED)
			return false;
	}
	return true;
}

static bool
is_waiting(px_text name)
{
	return px_text_is(name, "delay") || px_text_is(name, "contentions");
}

static bool
go_accumulates(px_text name)
{
	return px_text_is(name, "alloc_objects") || px_text_is(name, "alloc_space") || is_waiting(name);
}

static bool
has_type(const pprof_contents *file, const char *name)
{
	for (uint32_t i = 0; i < file->type_count; i++)
		if (px_text_is(file->types[i].series.event, name))
			return true;
	return false;
}

static bool
takes_seconds(const pprof_contents *file)
{
	return has_type(file, "alloc_space") || has_type(file, "goroutine") ||
		   has_type(file, "threadcreate");
}

static bool
has_go_source(const px_builder *builder)
{
	for (uint32_t i = 0; i < builder->frames.strings.count; i++)
	{
		const px_frame *frame = px_builder_get_frame(builder, i);

		px_poll(builder->arena->host);
		if (px_text_ends_with(px_dict_get(&builder->names, frame->file), PX_TEXT(".go")))
			return true;
	}
	return false;
}

/* Go's pprof.NewProfile lists what a program holds open, under any name and as it lists goroutines.
 */
static bool
is_custom_go_profile(const pprof_contents *file)
{
	const px_series *series;

	if (file->type_count != 1)
		return false;
	series = &file->types[0].series;
	return series->kind == PX_KIND_OTHER && px_text_is(series->unit, "count") &&
		   px_text_equal(series->event, file->period_type) &&
		   !px_text_is(series->event, "samples") && !go_accumulates(series->event) &&
		   (file->row_count == 0 || has_go_source(file->builder));
}

static void
find_natures(pprof_contents *file, px_counting counting)
{
	bool is_diff = has_negative_value(file);
	bool is_plain_go = counting == PX_COUNTING_UNSAID && may_be_from_go(file->builder);
	bool has_changes = is_diff || (is_plain_go && file->duration_us > 0 && takes_seconds(file));
	bool has_go_totals = !is_diff && is_plain_go && file->duration_us == 0;
	bool has_stated_totals = !is_diff && counting == PX_SINCE_PROCESS_START;

	if (has_go_totals && is_custom_go_profile(file))
		file->types[0].series.nature = PX_LEVEL;
	for (uint32_t i = 0; i < file->type_count; i++)
	{
		px_series *series = &file->types[i].series;

		if (series->nature == PX_LEVEL)
			series->nature = has_changes ? PX_FLOW : PX_LEVEL;
		else if (has_stated_totals || (has_go_totals && go_accumulates(series->event)))
			series->nature = PX_RUNNING_TOTAL;
	}
}

void
px_pprof_find_meanings(pprof_contents *file, const px_sender_word *word)
{
	bool is_empty = file->row_count == 0;
	px_wait_profile said =
		is_empty && word->wait == PX_WAIT_UNSAID ? word->wait_in_file_name : word->wait;

	/* Go serves an empty file for a profile that is off.  It must not pass for the other one. */
	bool is_unknown_wait = is_empty && said == PX_WAIT_UNSAID;

	find_natures(file, word->counting);
	for (uint32_t i = 0; i < file->type_count; i++)
	{
		px_series *series = &file->types[i].series;

		if (px_text_is(series->event, "delay"))
			series->kind = kind_of_delay(file, said);
		if (px_text_is(series->event, "contentions") && kind_of_delay(file, said) == PX_KIND_WAIT)
			series->kind = PX_KIND_WAIT;

		/* fgprof's name, which is too plain to have a kind in other formats. */
		if (px_text_equal_any_case(series->event, PX_TEXT("time")) &&
			px_unit_nanoseconds(series->unit) && !has_type(file, "wall"))
			series->kind = PX_KIND_WALL;
		if (is_unknown_wait && is_waiting(series->event))
		{
			series->nature = PX_FLOW;
			series->role = PX_FOR_NAME_ONLY;
		}
	}
}
