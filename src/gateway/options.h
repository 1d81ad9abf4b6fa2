/* The command line, which is read once.  To add an option, add a field here and a row there. */
#ifndef PX_GATEWAY_OPTIONS_H
#define PX_GATEWAY_OPTIONS_H

#include "gateway/address.h"

#define PX_KIB ((size_t) 1 << 10)
#define PX_MIB ((size_t) 1 << 20)
#define PX_MAX_REPEATS 64

/* A client that keeps up this pace is not slow, however long its request takes. */
#define PX_MIN_BYTES_PER_SECOND (32 * PX_KIB)

/* This part of --max-memory is for the buffers that idle database connections keep. */
#define PX_IDLE_BUFFER_BYTES (px_options.max_memory_bytes / 16)

#define PX_DUMP_LIMIT_HINT "a dump may be a quarter of the gateway's --max-memory, up to 400 MB"

/* STREAM_ID=HOST:PORT[,SERVICE] */
typedef struct px_device_option
{
	int64_t stream_id;
	px_address address;
	const char *service; /* NULL if none is given */
} px_device_option;

typedef struct px_option_list
{
	const char *items[PX_MAX_REPEATS];
	int count;
} px_option_list;

typedef struct px_gateway_options
{
	const char *dbname;
	px_address http;
	px_address https;
	px_address grpc;
	px_address grpc_tls;

	/* What the files hold, or NULL. */
	const char *tls_cert;
	const char *tls_key;
	const char *agent_tokens;
	const char *user_tokens;

	bool is_open_to_anyone;
	px_option_list allowed_hosts;
	px_device_option devices[PX_MAX_REPEATS];
	int device_count;
	int pool_size;
	int max_queue;
	int max_clients;
	size_t max_upload_bytes;
	size_t max_memory_bytes;
	size_t max_dump_bytes; /* follows from max_memory_bytes */
	int64_t client_timeout_us;
	int64_t statement_timeout_us;
	int64_t stop_timeout_us;
	int64_t poll_hold_us;
	int64_t maintain_every_us; /* 0 for never */
	int64_t device_timeout_us;
	bool log_requests;
} px_gateway_options;

extern px_gateway_options px_options;

/* Exits after --help, --version or a mistake. */
extern void px_read_options(int argc, char **argv);

#endif
