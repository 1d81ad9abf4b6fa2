/* Connecting, running queries, and passing on what the server says. */
#include "cli/server.h"

#include <stdlib.h>

#include "cli/password.h"
#include "wire/parameters.h"

#define DUPLICATE_OBJECT "42710"

typedef enum wire_format
{
	AS_TEXT,
	AS_BINARY,
} wire_format;

static PGconn *connection;
static PGcancel *cancel_handle;
static const px_query *volatile running_query;

/* The SQLSTATEs that do not mean PX_EXIT_FAILED. */
static const struct
{
	const char *state;
	px_exit_status status;
} special_states[] = {
	{"22000", PX_EXIT_USAGE},	   /* data_exception: a range that ends before it starts */
	{"22007", PX_EXIT_USAGE},	   /* invalid_datetime_format */
	{"22008", PX_EXIT_USAGE},	   /* datetime_field_overflow */
	{"22009", PX_EXIT_USAGE},	   /* invalid_time_zone_displacement_value */
	{"22021", PX_EXIT_USAGE},	   /* character_not_in_repertoire */
	{"22023", PX_EXIT_USAGE},	   /* invalid_parameter_value */
	{"2201B", PX_EXIT_USAGE},	   /* invalid_regular_expression */
	{"25006", PX_EXIT_NOT_SET_UP}, /* read_only_sql_transaction: a replica */
	{"42501", PX_EXIT_NOT_SET_UP}, /* insufficient_privilege */
	{"42883", PX_EXIT_NOT_SET_UP}, /* undefined_function: an older extension */
	{"42P01", PX_EXIT_NOT_SET_UP}, /* undefined_table */
	{"55000", PX_EXIT_NOT_SET_UP}, /* object_not_in_prerequisite_state: no store */
};

static void
cancel_running_query(void)
{
	char ignored[256];

	if (running_query && cancel_handle)
		PQcancel(cancel_handle, ignored, sizeof(ignored));
}

static void
disconnect(void)
{
	PQfinish(connection);
}

/* libpq's own messages have several lines, of which the later ones are indented. */
static void
say_libpq_error(const char *subject, const char *message)
{
	const char *level = "error";

	while (*(message += strspn(message, "\n\t")) != '\0')
	{
		int size = (int) strcspn(message, "\n");

		px_say(level, subject, px_format("%.*s", size, message));
		message += size;
		level = "detail";
		subject = NULL;
	}
}

static void
say_server_report(const char *level, const char *subject, const PGresult *report)
{
	px_say(level, subject, PQresultErrorField(report, PG_DIAG_MESSAGE_PRIMARY));
	px_say("detail", NULL, PQresultErrorField(report, PG_DIAG_MESSAGE_DETAIL));
	px_say("hint", NULL, PQresultErrorField(report, PG_DIAG_MESSAGE_HINT));
}

/* A command asks several questions of one profile, and each may draw the same warning. */
static bool
is_repeated(const PGresult *notice)
{
	static px_buffer seen = {&px_program_arena};
	const char *text = PQresultErrorMessage(notice);

	if (strstr(px_buffer_string(&seen), text))
		return true;
	px_put_text(&seen, px_text_of(text));
	return false;
}

static void
receive_notice(void *unused, const PGresult *notice)
{
	const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
	const char *subject = running_query ? running_query->subject : NULL;
	const char *state = PQresultErrorField(notice, PG_DIAG_SQLSTATE);
	bool is_debugging =
		severity && (strcmp(severity, "DEBUG") == 0 || strcmp(severity, "LOG") == 0);

	if (is_debugging && running_query && running_query->is_duplicate)
		*running_query->is_duplicate |= state && strcmp(state, DUPLICATE_OBJECT) == 0;
	else if (running_query && running_query->hides_warnings)
		return;
	else if (subject || !is_repeated(notice))
		say_server_report(severity && strcmp(severity, "WARNING") == 0 ? "warning" : "note",
						  subject, notice);
}

/* A connection string in dbname overrides the keywords before it, and not those after. */
static PGconn *
open_connection(const px_arguments *arguments, const char *password)
{
	const char *const *options = arguments->options;
	const char *keywords[] = {
		"host",
		"port",
		"user",
		"password",
		"fallback_application_name",
		"dbname",
		"client_encoding",
		NULL,
	};
	const char *values[] = {
		options[PX_OPTION_HOST],
		options[PX_OPTION_PORT],
		options[PX_OPTION_USERNAME],
		password,
		PX_PROGRAM,
		options[PX_OPTION_DBNAME],
		"UTF8",
		NULL,
	};

	return PQconnectdbParams(keywords, values, true);
}

static void
log_in(const px_arguments *arguments)
{
	bool asks_first = arguments->options[PX_OPTION_PASSWORD] != NULL;
	bool may_ask_later = !asks_first && arguments->options[PX_OPTION_NO_PASSWORD] == NULL;
	const char *password = asks_first ? px_ask_password("Password: ") : NULL;

	connection = open_connection(arguments, password);
	if (PQstatus(connection) != CONNECTION_OK && PQconnectionNeedsPassword(connection) &&
		may_ask_later)
	{
		password = px_ask_password(px_format("Password for user %s: ", PQuser(connection)));
		if (password)
		{
			PQfinish(connection);
			connection = open_connection(arguments, password);
		}
	}
	if (PQstatus(connection) != CONNECTION_OK)
	{
		say_libpq_error(NULL, PQerrorMessage(connection));
		px_exit(PX_EXIT_NO_CONNECTION);
	}
}

static void
check_extension(void)
{
	PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'profilex'"});

	if (PQntuples(rows) == 0)
		px_die(
			PX_EXIT_NOT_SET_UP, NULL,
			px_format("database \"%s\" does not have the extension profilex", PQdb(connection)),
			"Choose another database with -d, or have a superuser run CREATE EXTENSION profilex.");
	PQclear(rows);
}

void
px_connect(const px_arguments *arguments)
{
	log_in(arguments);
	atexit(disconnect);
	PQsetNoticeReceiver(connection, receive_notice, NULL);
	cancel_handle = PQgetCancel(connection);
	px_at_end(cancel_running_query);
	check_extension();
}

static px_exit_status
status_of(const PGresult *result)
{
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
		return PX_EXIT_OK;
	if (PQstatus(connection) != CONNECTION_OK)
		return PX_EXIT_NO_CONNECTION;
	for (size_t i = 0; state && i < px_lengthof(special_states); i++)
		if (strcmp(state, special_states[i].state) == 0)
			return special_states[i].status;
	return PX_EXIT_FAILED;
}

static void
say_failure(const PGresult *result, px_exit_status status, const char *subject)
{
	/* These are not the file's fault. */
	if (status == PX_EXIT_USAGE || status == PX_EXIT_NOT_SET_UP)
		subject = NULL;
	if (PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY))
		say_server_report("error", subject, result);
	else
		say_libpq_error(subject, PQerrorMessage(connection));
}

static PGresult *
run(const px_query *query, wire_format result_format, px_exit_status *status)
{
	const char *values[PX_MAX_PARAMETERS];
	int sizes[PX_MAX_PARAMETERS];
	int formats[PX_MAX_PARAMETERS];
	PGresult *result;

	for (int i = 0; i < PX_MAX_PARAMETERS; i++)
	{
		const px_parameter *parameter = &query->parameters[i];

		values[i] = parameter->text ? parameter->text : (const char *) parameter->bytes.data;
		sizes[i] = (int) parameter->bytes.size;
		formats[i] = parameter->bytes.data ? AS_BINARY : AS_TEXT;
	}
	running_query = query;
	result =
		PQexecParams(connection, query->sql, px_count_parameters(query->sql, PX_MAX_PARAMETERS),
					 NULL, values, sizes, formats, result_format);
	running_query = NULL;
	*status = status_of(result);
	if (*status != PX_EXIT_OK && !query->is_optional)
		say_failure(result, *status, query->subject);
	return result;
}

static PGresult *
run_or_exit(const px_query *query, wire_format result_format)
{
	px_exit_status status;
	PGresult *result = run(query, result_format, &status);

	if (status != PX_EXIT_OK)
		px_exit(status);
	return result;
}

PGresult *
px_try_query(const px_query *query, px_exit_status *status)
{
	return run(query, AS_TEXT, status);
}

PGresult *
px_fetch_rows(const px_query *query)
{
	return run_or_exit(query, AS_TEXT);
}

void
px_fetch_values(const px_query *query, px_bytes *values)
{
	PGresult *result = run_or_exit(query, AS_BINARY);

	for (int i = 0; i < PQnfields(result); i++)
	{
		px_text value = {PQgetvalue(result, 0, i), PQgetlength(result, 0, i)};

		value = PQgetisnull(result, 0, i) ? (px_text){0} : px_text_copy(&px_program_arena, value);
		values[i] = (px_bytes){(const uint8_t *) value.data, value.size};
	}
	PQclear(result);
}

px_bytes
px_fetch_bytes(const px_query *query)
{
	px_bytes value = {0};

	px_fetch_values(query, &value);
	return value;
}

const char *
px_error_message(const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

	if (message)
		return px_format("%s", message);
	message = PQerrorMessage(connection);
	return px_format("%.*s", (int) strcspn(message, "\n"), message);
}

const char *
px_get_text(const PGresult *rows, int row, const char *column)
{
	int number = PQfnumber(rows, column);

	return PQgetisnull(rows, row, number) ? NULL : PQgetvalue(rows, row, number);
}

int64_t
px_get_integer(const PGresult *rows, int row, const char *column)
{
	return strtoll(PQgetvalue(rows, row, PQfnumber(rows, column)), NULL, 10);
}

double
px_get_real(const PGresult *rows, int row, const char *column)
{
	return strtod(PQgetvalue(rows, row, PQfnumber(rows, column)), NULL);
}
