/* The array is in the server's binary form: a header, then each element after its size. */
#include "cli/profile_batch.h"

#include <arpa/inet.h>

#include "cli/server.h"

#define BYTEAOID 17

typedef struct array_header
{
	uint32_t dimension_count;
	uint32_t has_nulls;
	uint32_t element_type;
	uint32_t count;
	uint32_t lower_bound;
} array_header;

void
px_batch_start(px_profile_batch *waiting)
{
	waiting->count = 0;
	waiting->array.size = 0;
	px_put(&waiting->array, &(array_header){0}, sizeof(array_header));
}

void
px_batch_add(px_profile_batch *waiting, px_bytes profile)
{
	uint32_t size = htonl(profile.size);

	waiting->count++;
	px_put(&waiting->array, &size, sizeof(size));
	px_put(&waiting->array, profile.data, profile.size);
	px_free(&px_program_arena, (void *) profile.data);
}

px_bytes
px_batch_array(px_profile_batch *waiting)
{
	array_header header = {htonl(1), 0, htonl(BYTEAOID), htonl(waiting->count), htonl(1)};

	memcpy(waiting->array.data, &header, sizeof(header));
	return px_buffer_bytes(&waiting->array);
}

px_bytes
px_merge_profiles(px_bytes array)
{
	return px_fetch_bytes(&(px_query){
		"SELECT profilex.merge(profilex.profile(p)) FROM pg_catalog.unnest($1::bytea[]) p",
		{{.bytes = array}},
	});
}

const char *
px_kinds_read_twice(px_bytes array)
{
	const PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT s.choice AS kind"
		" FROM pg_catalog.unnest($1::bytea[]::profilex.profile[]) p,"
		" pg_catalog.unnest('{alloc,lock,wait}'::text[]) k, profilex.selection(p, k, 'samples') s"
		" WHERE s.nature OPERATOR(pg_catalog.=) 'running total'"
		" GROUP BY 1 HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1",
		{{.bytes = array}},
	});
	const char *kinds = NULL;

	for (int row = 0; row < PQntuples(rows); row++)
		kinds = px_format("%s%s ", kinds ? kinds : " ", px_get_text(rows, row, "kind"));
	return kinds;
}
