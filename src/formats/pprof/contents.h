/*
 * A pprof with its samples decoded.  The file does not say what its values mean, so that is worked
 * out from all of them before any is added to the profile.
 */
#ifndef PX_PPROF_CONTENTS_H
#define PX_PPROF_CONTENTS_H

#include "core/builder.h"
#include "formats/sender.h"

typedef struct pprof_type
{
	px_series series;	 /* only what identifies it */
	uint32_t counted_by; /* the type whose values are this one's samples, or PX_NONE */
	int64_t period;		 /* without such a type: the value of one sample, or 0 if unknown */
} pprof_type;

typedef struct pprof_row
{
	uint32_t node;
	uint32_t context;
} pprof_row;

typedef struct pprof_contents
{
	px_arena *arena;
	px_builder *builder; /* has the stacks and the contexts of the rows */
	pprof_type *types;
	uint32_t type_count;
	pprof_row *rows;
	int64_t *values; /* for each row, one of each type */
	uint32_t row_count;
	px_text period_type; /* its name */
	int64_t period_ns;	 /* 0 unless it is a time */
	int64_t duration_us;
} pprof_contents;

/* Sets the kind, the role and the nature of each type. */
extern void px_pprof_find_meanings(pprof_contents *file, const px_sender_word *word);

/* Sets how each type's samples are counted.  The kinds must be known. */
extern void px_pprof_find_counts(pprof_contents *file);

extern int64_t px_pprof_samples(const pprof_contents *file, uint32_t row, uint32_t type);

PX_INLINE int64_t
px_pprof_value(const pprof_contents *file, uint32_t row, uint32_t type)
{
	return file->values[(size_t) row * file->type_count + type];
}

#endif
