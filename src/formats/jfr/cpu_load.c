/*
 * A load is a share of all the machine's CPUs, since the load before it.  A chunk's first load
 * stands for the time from its start, and its last for the time to its end too.  So each chunk
 * gives the same, whichever others are in the file.
 */
#include "formats/jfr/cpu_load.h"

#include "core/recording.h"

static const struct
{
	const char *field;
	const char *frame;
} modes[] = {{"jvmUser", "user"}, {"jvmSystem", "system"}};

typedef struct jfr_cpu_load
{
	double shares[px_lengthof(modes)];
	bool is_blank;
} jfr_cpu_load;

static double
share_in(const jfr_chunk *chunk, jfr_value event, const char *field)
{
	double share = px_jfr_real(chunk, px_jfr_member(chunk, event, field));

	return share > 1 ? 1 : share > 0 ? share : 0;
}

void
px_jfr_note_cpu_load(jfr_cpu_loads *loads, jfr_value event, int64_t time_us)
{
	const jfr_chunk *chunk = loads->meter.chunk;
	jfr_cpu_load load = {.is_blank = share_in(chunk, event, "machineTotal") == 0};
	uint32_t id = loads->count++;

	for (size_t i = 0; i < px_lengthof(modes); i++)
	{
		load.shares[i] = share_in(chunk, event, modes[i].field);
		load.is_blank &= load.shares[i] == 0;
	}
	loads->loads = px_reserve(chunk->arena, loads->loads, id + 1, sizeof(jfr_cpu_load));
	loads->order = px_reserve(chunk->arena, loads->order, id + 1, sizeof(px_sort_item));
	loads->loads[id] = load;
	loads->order[id] = (px_sort_item){px_signed_key(time_us), id};
}

static void
add_load(jfr_meter *meter, px_builder *builder, const jfr_cpu_load *load, uint32_t cpu_count,
		 jfr_stretch stretch)
{
	px_host *host = builder->arena->host;
	uint32_t series =
		px_recording_series(builder, PX_TEXT("PROCESS_CPU"), PX_TEXT("nanoseconds"), 0, false);
	double capacity_ns = 1000.0 * cpu_count * (double) (stretch.end_us - stretch.start_us);

	if (capacity_ns >= 0x1p63)
		px_fail_overflow(host);
	for (size_t i = 0; i < px_lengthof(modes); i++)
	{
		uint32_t frame = px_builder_named_frame(builder, px_text_of(modes[i].frame), PX_EMPTY_TEXT,
												PX_FRAME_UNKNOWN);
		px_sample sample = {stretch.start_us, 1, (int64_t) (capacity_ns * load->shares[i]),
							px_tree_child(&builder->tree, PX_ROOT, frame, 0),
							px_jfr_no_thread(builder)};

		px_jfr_add_spread(builder, series, sample, stretch.end_us);
		stretch.total = px_add(host, stretch.total, sample.weight);
	}
	px_jfr_add_stretch(meter, stretch);
}

void
px_jfr_add_process_cpu(jfr_cpu_loads *loads, px_builder *builder, uint32_t cpu_count,
					   bool starts_run)
{
	const jfr_chunk *chunk = loads->meter.chunk;
	int64_t start_us = chunk->counted_until_us;
	int64_t chunk_end_us = px_microseconds(px_jfr_end_ns(chunk));

	if (loads->count == 0 || cpu_count == 0)
		return;
	px_sort(chunk->arena, loads->order, loads->count, NULL, NULL);

	/* A JVM's very first load has none before it, and is written as zeros. */
	for (uint32_t i = starts_run && loads->loads[loads->order[0].id].is_blank; i < loads->count;
		 i++)
	{
		int64_t end_us = px_key_value(loads->order[i].key);

		px_poll(chunk->arena->host);
		if (i + 1 == loads->count || end_us > chunk_end_us)
			end_us = chunk_end_us;
		if (end_us <= start_us)
			continue;
		add_load(&loads->meter, builder, &loads->loads[loads->order[i].id], cpu_count,
				 (jfr_stretch){start_us, end_us});
		start_us = end_us;
	}
}

/* The series is there even if nothing was missed, to say that the total is known. */
void
px_jfr_add_unsampled_cpu(const jfr_cpu_loads *loads, px_builder *builder)
{
	px_series key =
		px_describe_event(PX_TEXT("EXECUTION_SAMPLE"), PX_TEXT("nanoseconds"), 0, false);

	key.role = PX_FOR_KIND_ONLY;
	if (loads->meter.count > 0)
		px_jfr_add_unsampled(&loads->meter, builder, px_builder_series(builder, &key));
}
