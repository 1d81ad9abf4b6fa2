/* One table gives the parser, the defaults and the help. */
#include "gateway/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "gateway/clock.h"
#include "gateway/log.h"

#define MAX_FILE_SIZE PX_MIB
#define MAX_COUNT 1000000

/* What the store takes in one row. */
#define MAX_DUMP_SIZE (400 * PX_MIB)

/* getopt_long returns this plus a row's index. */
#define FIRST_ROW 256

typedef struct option_row option_row;

struct option_row
{
	const char *name;
	const char *value_name; /* NULL for a switch */
	void (*read)(const option_row *row, const char *value);
	void *field;
	const char *preset;
	const char *help;
};

px_gateway_options px_options;

static PX_NORETURN void
reject(const option_row *row, const char *value, const char *expected)
{
	px_die("--%s takes %s, not \"%s\"", row->name, expected, value);
}

static void
read_switch(const option_row *row, const char *value)
{
	*(bool *) row->field = true;
}

static void
read_text(const option_row *row, const char *value)
{
	*(const char **) row->field = value;
}

static void
read_repeated(const option_row *row, const char *value)
{
	px_option_list *list = row->field;

	if (list->count == PX_MAX_REPEATS)
		px_die("--%s can be given at most %d times", row->name, PX_MAX_REPEATS);
	list->items[list->count++] = value;
}

static uint64_t
positive_number(const option_row *row, const char *value)
{
	uint64_t number;

	if (!px_text_to_number(px_text_of(value), &number) || number < 1 || number > MAX_COUNT)
		reject(row, value, "a whole number from 1 to 1000000");
	return number;
}

static void
read_count(const option_row *row, const char *value)
{
	*(int *) row->field = positive_number(row, value);
}

static void
read_megabytes(const option_row *row, const char *value)
{
	*(size_t *) row->field = positive_number(row, value) * PX_MIB;
}

static void
read_seconds(const option_row *row, const char *value)
{
	char *end;
	double seconds = strtod(value, &end);

	if (*end != '\0' || !(seconds >= 0.001 && seconds <= MAX_COUNT))
		reject(row, value, "a number of seconds from 0.001 to 1000000");
	*(int64_t *) row->field = seconds * PX_SECOND;
}

static void
read_seconds_or_off(const option_row *row, const char *value)
{
	if (strcmp(value, "off") == 0)
		*(int64_t *) row->field = 0;
	else
		read_seconds(row, value);
}

static void
read_address(const option_row *row, const char *value)
{
	px_address *address = row->field;

	address->is_set = strcmp(value, "off") != 0;
	if (address->is_set && !px_parse_address(px_text_of(value), address))
		reject(row, value, "HOST:PORT, PORT or off");
}

/* Studio's stream ids are hashes, so half of them are negative. */
static void
read_device(const option_row *row, const char *value)
{
	const char *comma = strchr(value, ',');
	px_device_option device = {.address.is_set = true, .service = comma ? comma + 1 : NULL};
	char *end;

	errno = 0;
	device.stream_id = strtoll(value, &end, 10);
	if (errno != 0 || end == value || *end != '=' ||
		!px_parse_address(px_text_before(px_text_of(end + 1), ','), &device.address) ||
		device.address.port == 0 || (comma && comma[1] == '\0'))
		reject(row, value, "STREAM_ID=HOST:PORT[,SERVICE]");
	for (int i = 0; i < px_options.device_count; i++)
		if (px_options.devices[i].stream_id == device.stream_id)
			px_die("--%s names stream %" PRId64 " twice", row->name, device.stream_id);
	if (px_options.device_count == PX_MAX_REPEATS)
		px_die("--%s can be given at most %d times", row->name, PX_MAX_REPEATS);
	px_options.devices[px_options.device_count++] = device;
}

/* The name is not shown, since a token given in place of its file would then be in the log. */
static void
read_file(const option_row *row, const char *value)
{
	char **contents = row->field;
	FILE *file = fopen(value, "re");
	size_t size = 0;

	free(*contents);
	*contents = calloc(MAX_FILE_SIZE + 1, 1);
	if (file && *contents)
		size = fread(*contents, 1, MAX_FILE_SIZE, file);
	if (file == NULL || *contents == NULL || ferror(file))
		px_die("could not read the file of --%s: %s", row->name, strerror(errno));
	if (size == MAX_FILE_SIZE || strlen(*contents) != size)
		px_die("the file of --%s is not a small text file", row->name);
	fclose(file);
}

static void show_help(const option_row *row, const char *value);

static void
show_version(const option_row *row, const char *value)
{
	puts(PX_PROGRAM " " PX_VERSION);
	exit(0);
}

/* The first is also -d. */
static const option_row rows[] = {
	{"dbname", "DBNAME", read_text, &px_options.dbname, NULL,
	 "database name or connection string; also -d"},
	{"http", "ADDR", read_address, &px_options.http, "127.0.0.1:12800", "where to serve HTTP"},
	{"https", "ADDR", read_address, &px_options.https, "off", "where to serve HTTP over TLS"},
	{"grpc", "ADDR", read_address, &px_options.grpc, "127.0.0.1:11800", "where to serve gRPC"},
	{"grpc-tls", "ADDR", read_address, &px_options.grpc_tls, "off", "where to serve gRPC over TLS"},
	{"tls-cert", "FILE", read_file, &px_options.tls_cert, NULL, "certificate chain, in PEM"},
	{"tls-key", "FILE", read_file, &px_options.tls_key, NULL, "its private key, in PEM"},
	{"agent-token-file", "FILE", read_file, &px_options.agent_tokens, NULL,
	 "tokens that may upload and poll, one on each line"},
	{"user-token-file", "FILE", read_file, &px_options.user_tokens, NULL,
	 "tokens that may also read and start tasks"},
	{"open-to-anyone", NULL, read_switch, &px_options.is_open_to_anyone, NULL,
	 "serve other machines with no token"},
	{"allow-host", "NAME", read_repeated, &px_options.allowed_hosts, NULL,
	 "a DNS name of this gateway; repeatable"},
	{"android-device", "DEVICE", read_device, NULL, NULL,
	 "STREAM_ID=HOST:PORT[,SERVICE] of a daemon; repeatable"},
	{"pool-size", "N", read_count, &px_options.pool_size, "8", "database connections for requests"},
	{"max-queue", "N", read_count, &px_options.max_queue, "1024", "requests that wait for one"},
	{"max-clients", "N", read_count, &px_options.max_clients, "10000",
	 "connections to each HTTP port, and gRPC calls"},
	{"max-upload", "MB", read_megabytes, &px_options.max_upload_bytes, "64", "size of one upload"},
	{"max-memory", "MB", read_megabytes, &px_options.max_memory_bytes, "1024",
	 "memory of all requests together"},
	{"client-timeout", "SECONDS", read_seconds, &px_options.client_timeout_us, "30",
	 "wait for a silent or slow client"},
	{"statement-timeout", "SECONDS", read_seconds, &px_options.statement_timeout_us, "60",
	 "wait for the database"},
	{"stop-timeout", "SECONDS", read_seconds, &px_options.stop_timeout_us, "20",
	 "wait for open requests when stopping"},
	{"poll-hold", "SECONDS", read_seconds, &px_options.poll_hold_us, "50",
	 "hold a Cloud Profiler poll"},
	{"maintain-every", "SECONDS", read_seconds_or_off, &px_options.maintain_every_us, "60",
	 "call profilex.maintain() this often, or off"},
	{"device-timeout", "SECONDS", read_seconds, &px_options.device_timeout_us, "10",
	 "wait for an Android device"},
	{"log-requests", NULL, read_switch, &px_options.log_requests, NULL,
	 "log every request, and not only those that fail"},
	{"version", NULL, show_version, NULL, NULL, "show the version"},
	{"help", NULL, show_help, NULL, NULL, "show this help"},
};

static void
show_help(const option_row *row, const char *value)
{
	puts(PX_PROGRAM " lets profiling agents and their clients talk to PostgreSQL.\n\n"
					"Usage:\n  " PX_PROGRAM " [OPTION]...\n\nOptions:");
	for (row = rows; row < rows + px_lengthof(rows); row++)
	{
		int width = printf("  --%s %s", row->name, row->value_name ? row->value_name : "");

		printf("%*s%s", 31 - width, "", row->help);
		if (row->preset)
			printf(" (%s)", row->preset);
		putchar('\n');
	}
	puts("\nADDR is HOST:PORT, a PORT on loopback, or off.  The PG* variables work as in psql.");
	exit(0);
}

static void
check_exposure(void)
{
	bool has_tokens = px_options.agent_tokens || px_options.user_tokens;

	if (has_tokens && px_options.is_open_to_anyone)
		px_die("--open-to-anyone and a token file exclude each other");
	if (has_tokens || px_options.is_open_to_anyone)
		return;
	for (const option_row *row = rows; row < rows + px_lengthof(rows); row++)
	{
		const px_address *address = row->field;

		if (row->read == read_address && address->is_set && !px_is_loopback(address))
			px_die("with no token, whoever reaches --%s on %s could read every profile and start "
				   "tasks; give --agent-token-file and --user-token-file, or say --open-to-anyone",
				   row->name, address->host);
	}
}

void
px_read_options(int argc, char **argv)
{
	struct option long_options[px_lengthof(rows) + 1] = {0};
	int found;

	for (size_t i = 0; i < px_lengthof(rows); i++)
	{
		long_options[i] =
			(struct option){rows[i].name, rows[i].value_name ? required_argument : no_argument,
							NULL, FIRST_ROW + i};
		if (rows[i].preset)
			rows[i].read(&rows[i], rows[i].preset);
	}
	while ((found = getopt_long(argc, argv, "d:", long_options, NULL)) == 'd' || found >= FIRST_ROW)
	{
		const option_row *row = &rows[found == 'd' ? 0 : found - FIRST_ROW];

		row->read(row, optarg);
	}
	if (found != -1 || optind < argc)
		px_die("the command line is wrong; try \"" PX_PROGRAM " --help\"");
	if ((px_options.tls_cert == NULL) != (px_options.tls_key == NULL))
		px_die("--tls-cert and --tls-key go together");
	if (px_options.max_upload_bytes > px_options.max_memory_bytes / 8)
		px_die("--max-memory must be at least 8 times --max-upload");
	px_options.max_dump_bytes = MIN(px_options.max_memory_bytes / 4, MAX_DUMP_SIZE);
	check_exposure();
}
