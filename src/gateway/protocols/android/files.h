/* Heap dumps and legacy recordings in the store. */
#ifndef PX_ANDROID_FILES_H
#define PX_ANDROID_FILES_H

#include "gateway/job.h"

/* The field of GetBytes's reply. */
#define PX_CONTENTS_FIELD 1

typedef struct px_android_file
{
	const char *service;
	int64_t session_id;
	char kind[16]; /* "heap_dump" or "allocations" */
	int64_t start_time;
} px_android_file;

extern void px_store_android_file(px_job *job, const px_android_file *file, px_bytes data);

/* The store keeps the reason if the file does not parse.  That is no failure of the job. */
extern void px_parse_android_file(px_job *job, const px_android_file *file);

/* Moves the job's failure to the file's row, so that it is not tried again. */
extern void px_give_up_android_file(px_job *job, const px_android_file *file, const char *step);

#endif
