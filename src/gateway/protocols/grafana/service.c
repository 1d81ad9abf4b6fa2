/* The methods that Grafana's data source, Profiles Drilldown and profilecli call. */
#include "gateway/options.h"
#include "gateway/protocols/grafana/labels.h"
#include "gateway/protocols/grafana/series.h"
#include "gateway/protocols/grafana/stacks.h"

#define QUERIER "/querier.v1.QuerierService/"
#define MAX_REQUEST PX_MIB

/* Drilldown's defaults, less the features that need source code or send a profile elsewhere. */
#define DEFAULT_NAME "pluginSettings"
#define DEFAULT_VALUE "{\"enableFunctionDetails\":false,\"enableFlameGraphDotComExport\":false}"

/* Callers share their settings if they have the same limit, as those of one tenant do. */
static const void *
get_settings(px_call *call)
{
	px_job *job = call->job;
	px_query query = {"SELECT name, coalesce(saved.value, $3) AS value"
					  " FROM profilex.list_client_settings($1) saved"
					  " FULL JOIN (SELECT $2::text) fixed (name) USING (name) ORDER BY name",
					  {px_limited_selector(job, NULL), {DEFAULT_NAME}, {DEFAULT_VALUE}}};
	const PGresult *rows = px_execute(job, &query);
	Querier__Settings *answer = px_new_message(job, &querier__settings__descriptor);

	for (int row = 0; row < PQntuples(rows); row++)
	{
		Querier__Setting *setting = px_new_message(job, &querier__setting__descriptor);

		setting->name = (char *) px_get_text(rows, row, "name");
		setting->value = (char *) px_get_text(rows, row, "value");
		PX_APPEND(job, answer, settings, setting);
	}
	return answer;
}

static const void *
set_setting(px_call *call)
{
	const Querier__OneSetting *request = call->request;
	px_query query = {"SELECT profilex.set_client_setting($1, $2, $3)",
					  {px_limited_selector(call->job, NULL)}};

	if (request->setting == NULL)
		px_refuse(call->job, PX_BAD_REQUEST, "the request has no setting");
	query.parameters[1].text = request->setting->name;
	query.parameters[2].text = request->setting->value;
	px_execute(call->job, &query);
	return request;
}

static const void *
list_no_flags(px_call *call)
{
	return NULL;
}

static const px_unary methods[] = {
	{PX_UNARY(QUERIER "ProfileTypes", PX_USER, MAX_REQUEST), &querier__types_request__descriptor,
	 px_answer_types},
	{PX_UNARY(QUERIER "LabelNames", PX_USER, MAX_REQUEST), &querier__names_request__descriptor,
	 px_answer_names},
	{PX_UNARY_IN_TURNS(QUERIER "LabelValues", MAX_REQUEST), &querier__values_request__descriptor,
	 px_answer_values},
	{PX_UNARY(QUERIER "Series", PX_USER, MAX_REQUEST), &querier__sets_request__descriptor,
	 px_answer_sets},
	{PX_UNARY(QUERIER "GetProfileStats", PX_USER, MAX_REQUEST), &querier__empty__descriptor,
	 px_answer_stats},
	{PX_UNARY(QUERIER "SelectSeries", PX_USER, MAX_REQUEST), &querier__series_request__descriptor,
	 px_answer_series},
	{PX_UNARY(QUERIER "SelectMergeStacktraces", PX_USER, MAX_REQUEST),
	 &querier__stacks_request__descriptor, px_answer_stacks},
	{PX_UNARY(QUERIER "SelectMergeSpanProfile", PX_USER, MAX_REQUEST),
	 &querier__spans_request__descriptor, px_answer_spans},
	{PX_UNARY(QUERIER "SelectMergeProfile", PX_USER, MAX_REQUEST),
	 &querier__profile_request__descriptor, px_answer_profile},
	{PX_UNARY(QUERIER "Diff", PX_USER, MAX_REQUEST), &querier__diff_request__descriptor,
	 px_answer_diff},
	{PX_UNARY("/settings.v1.SettingsService/Get", PX_USER, MAX_REQUEST),
	 &querier__empty__descriptor, get_settings},
	{PX_UNARY("/settings.v1.SettingsService/Set", PX_USER, MAX_REQUEST),
	 &querier__one_setting__descriptor, set_setting},
	{PX_UNARY("/capabilities.v1.FeatureFlagsService/GetFeatureFlags", PX_USER, MAX_REQUEST),
	 &querier__empty__descriptor, list_no_flags},
};

const px_service px_pyroscope_query_service = {methods, px_lengthof(methods)};
