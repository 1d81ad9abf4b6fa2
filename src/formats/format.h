/* What a reader provides.  To add a format, write one and list it in parse.c. */
#ifndef PX_FORMAT_H
#define PX_FORMAT_H

#include "core/builder.h"
#include "formats/parse_options.h"

typedef struct px_format
{
	const char *name;
	bool (*detect)(px_bytes bytes); /* NULL if it must be named, or is JSON: see json/detect.c */

	/*
	 * Feeds the builder, sets the range in its summary, and returns the time recorded, in
	 * microseconds.  "arena" is for scratch.  The bytes may be anything, if the user named the
	 * format.
	 */
	int64_t (*read)(px_builder *builder, px_arena *arena, px_bytes bytes,
					const px_parse_options *options);

	/* NULL unless a file may hold several services.  It gives the taker each recording. */
	void (*split)(const px_part_taker *taker, px_arena *arena, px_bytes bytes);
} px_format;

extern const px_format px_jfr_format;
extern const px_format px_hiperf_format;
extern const px_format px_simpleperf_format;
extern const px_format px_hprof_format;
extern const px_format px_alloc_format;
extern const px_format px_otlp_format;
extern const px_format px_pprof_format;
extern const px_format px_perf_script_format;
extern const px_format px_cpuprofile_format;
extern const px_format px_heapprofile_format;
extern const px_format px_speedscope_format;
extern const px_format px_collapsed_format;
extern const px_format px_lines_format;

#endif
