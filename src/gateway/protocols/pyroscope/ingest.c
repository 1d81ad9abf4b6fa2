/*
 * POST /ingest: one recording, raw or in a form.
 *
 * With no format, Pyroscope takes a raw body for folded text.  Here the extension finds the format
 * from the bytes, so that the same route takes any file from curl.
 */
#include "gateway/database.h"
#include "gateway/http/multipart.h"
#include "gateway/protocols/pyroscope/arguments.h"

typedef struct upload
{
	const char *format; /* the extension's name for it; NULL to detect it */
	px_bytes data;
	const char *file_name;
	px_bytes jfr_labels;
	px_bytes type_config;
	json_t *labels;
} upload;

static const char *
read_file_name(px_job *job, px_text given)
{
	px_buffer scratch = {&job->arena};

	return given.size > 0 ? px_text_copy(&job->arena, px_repair(&scratch, given)).data : NULL;
}

static void
read_form(px_request *request, upload *into)
{
	px_job *job = &request->job;
	px_multipart form;
	px_form_part part;

	px_multipart_open(&form, &job->host, px_text_of(px_header(request, "Content-Type")),
					  request->body);
	while (px_multipart_next(&form, &part))
	{
		if (px_text_is(part.name, "profile") || px_text_is(part.name, "jfr"))
		{
			if (into->data.data)
				px_refuse(job, PX_BAD_REQUEST, "the form has more than one recording");
			into->data = part.content;
			into->file_name = read_file_name(job, part.file_name);
		}
		else if (px_text_is(part.name, "labels") && part.content.size > 0)
			into->jfr_labels = part.content;
		else if (px_text_is(part.name, "sample_type_config"))
			into->type_config = part.content;
		else if (px_text_is(part.name, "prev_profile") && part.content.size > 0)
			px_refuse(job, PX_UNREADABLE,
					  "prev_profile is not supported; a newer client sends the difference itself");
	}
	if (into->data.data == NULL)
		px_refuse(job, PX_BAD_REQUEST, "the form has no part named \"profile\" or \"jfr\"");
}

static void
name_profile(px_job *job, json_t *labels, const px_count_type *type)
{
	if (type && type->profile_name)
		px_add_label(job, labels, PX_TEXT(PX_PROFILE_NAME_LABEL), px_text_of(type->profile_name));
}

/*
 * A pprof file has its own units.  What it lacks is which profile it is, and whether it adds up.
 * The .NET agent sends one list of all its types with every upload, which thus names no profile.
 */
static void
read_type_config(px_job *job, const upload *from)
{
	json_t *config = px_parse_json_object(job, from->type_config, "sample_type_config");
	const px_count_type *type = NULL;
	bool is_one_profile = true;
	bool is_cumulative = false;
	const char *sample_type;
	json_t *settings;

	json_object_foreach(config, sample_type, settings)
	{
		const json_t *name = px_json_member(job, settings, "display-name", JSON_STRING);
		const px_count_type *next =
			name ? px_find_count_type(px_text_of(json_string_value(name))) : NULL;

		is_one_profile &= next && next->profile_name &&
						  (type == NULL || type->profile_name == NULL ||
						   strcmp(type->profile_name, next->profile_name) == 0);
		is_cumulative |= json_is_true(json_object_get(settings, "cumulative"));
		type = next;
	}
	if (is_one_profile)
		name_profile(job, from->labels, type);
	if (json_object_size(config) > 0)
		px_add_label(job, from->labels, PX_TEXT("__cumulative__"),
					 px_text_of(is_cumulative ? "true" : "false"));
}

/* Returns whether the upload may be text, which is when its name may end in a type. */
static bool
read_body(px_request *request, upload *into)
{
	const char *format = px_argument(request, "format");
	bool is_form = px_has_media_type(request, "multipart/form-data");
	bool is_folded = format && (strcmp(format, "folded") == 0 || strcmp(format, "collapsed") == 0);
	bool is_text = is_folded || (format && strcmp(format, "lines") == 0);

	if (is_form)
		read_form(request, into);
	else
		into->data = request->body;
	if (into->type_config.size > 0)
		read_type_config(&request->job, into);
	into->format = is_folded ? "collapsed" : format;
	return is_text || (format == NULL && !is_form);
}

static px_parameter
unless_zero(px_job *job, int64_t value)
{
	return value == 0 ? (px_parameter){0} : px_integer_parameter(job, value);
}

static const char *
keeps_original(px_request *request)
{
	const char *answer = px_argument(request, "keep_original");

	if (answer == NULL || strcmp(answer, "false") == 0 || strcmp(answer, "0") == 0)
		return "false";
	if (strcmp(answer, "true") != 0 && strcmp(answer, "1") != 0)
		px_refuse(&request->job, PX_BAD_REQUEST, "keep_original must be true or false");
	return "true";
}

static void
store(px_request *request, const upload *recording, px_text app, const px_count_type *type)
{
	px_job *job = &request->job;
	px_sender sender = px_identify_sender(job, recording->labels, app);
	px_span span = px_read_span(request);
	const char *file_name = px_argument(request, "file_name");
	bool has_period = type->unit && strcmp(type->unit, "samples") == 0;
	px_query query = {
		"SELECT profilex.ingest($1, $2, instance => $3, labels => $4, format => $5,"
		" jfr_labels => $6, event => $7, unit => $8, period_ns => $9,"
		" started_at => 'epoch'::timestamptz + $10::bigint * interval '1 microsecond',"
		" duration => $11::bigint * interval '1 microsecond', upload_id => $12,"
		" file_name => $13, keep_original => $14, selector => $15)",
		{
			{.bytes = recording->data},
			sender.service,
			{sender.instance},
			{px_json_text(job, sender.labels).data},
			{recording->format},
			{.bytes = recording->jfr_labels},
			{type->event},
			{type->unit},
			unless_zero(job, has_period ? px_read_period_ns(request) : 0),
			unless_zero(job, span.start_us),
			unless_zero(job, span.duration_us),
			{span.wrong_start},
			{file_name ? file_name : recording->file_name},
			{keeps_original(request)},
			px_limited_selector(job, NULL),
		},
		.is_upload = true,
	};

	px_execute(job, &query);
}

static bool
is_folded_text(px_job *job, px_bytes data)
{
	px_query query = {
		"SELECT (profilex.info(profilex.parse($1))).format", {{.bytes = data}}, .is_upload = true};

	return strcmp(px_get_text(px_execute(job, &query), 0, "format"), "collapsed") == 0;
}

/* Any other format names its own events, so an ending that looks like a type is the service's. */
static const px_count_type *
take_count_type(px_job *job, const upload *recording, px_text *app)
{
	px_text service = *app;
	const px_count_type *type = px_take_count_type(&service);

	if (service.size < app->size && !recording->format && !is_folded_text(job, recording->data))
		return NULL;
	*app = service;
	return type;
}

static void
ingest(px_request *request)
{
	upload recording = {.labels = json_object()};
	px_text app = px_read_name_argument(request, recording.labels);
	const px_count_type *named =
		read_body(request, &recording) ? take_count_type(&request->job, &recording, &app) : NULL;
	px_count_type type = named ? px_read_units_argument(request, named) : (px_count_type){0};

	/* This is how a client of the text formats reports an interval without samples. */
	bool is_idle = named && recording.format && recording.data.size == 0;

	name_profile(&request->job, recording.labels, &type);
	if (!is_idle)
		store(request, &recording, app, &type);
	px_respond(request, PX_OK, NULL, PX_EMPTY_TEXT);
}

static const px_route routes[] = {
	{"POST", "/ingest", PX_AGENT, ingest, PX_UPLOAD_LIMIT},
};

const px_protocol px_pyroscope_ingest_protocol = {routes, px_lengthof(routes)};
