/* The methods that Grafana's data source, Profiles Drilldown and profilecli call. */
#include "gateway/options.h"
#include "gateway/protocols/grafana/labels.h"
#include "gateway/protocols/grafana/series.h"
#include "gateway/protocols/grafana/stacks.h"

#define QUERIER "/querier.v1.QuerierService/"
#define MAX_REQUEST PX_MIB

/* Drilldown's defaults, less the features that need source code or send a profile elsewhere. */
static const void *
get_settings(px_call *call)
{
	Querier__Settings *answer = px_new_message(call->job, &querier__settings__descriptor);
	Querier__Setting *setting = px_new_message(call->job, &querier__setting__descriptor);

	setting->name = "pluginSettings";
	setting->value = "{\"enableFunctionDetails\":false,\"enableFlameGraphDotComExport\":false}";
	PX_APPEND(call->job, answer, settings, setting);
	return answer;
}

static const void *
set_settings(px_call *call)
{
	px_refuse(call->job, PX_UNIMPLEMENTED, "the gateway keeps no settings");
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
	{PX_UNARY(QUERIER "LabelValues", PX_USER, MAX_REQUEST), &querier__values_request__descriptor,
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
	 &querier__empty__descriptor, set_settings},
	{PX_UNARY("/capabilities.v1.FeatureFlagsService/GetFeatureFlags", PX_USER, MAX_REQUEST),
	 &querier__empty__descriptor, list_no_flags},
};

const px_service px_pyroscope_query_service = {methods, px_lengthof(methods)};
