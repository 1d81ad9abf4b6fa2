/* The store judges a selector, so that a limit means here what it means in SQL. */
#include "gateway/caller.h"

#include "wire/selector.h"
#include "gateway/database.h"

static px_selector
parse(px_job *job, const char *selector)
{
	return px_parse_selector(&job->arena, px_text_of(selector ? selector : ""));
}

/* A read may name several, as in a|b. */
static px_condition
tenant_condition(px_job *job)
{
	px_buffer any = {&job->arena};

	if (strchr(job->tenant, '|') == NULL)
		return (px_condition){PX_TEXT(PX_TENANT_LABEL), PX_EQUALS, px_text_of(job->tenant)};
	for (const char *at = job->tenant; *at; at++)
	{
		if (*at == '|' && (at == job->tenant || at[1] == '|' || at[1] == '\0'))
			px_refuse(job, PX_BAD_REQUEST, "a tenant in X-Scope-OrgID is empty");
		if (strchr("\\.+*?()[]{}^$", *at))
			px_put_byte(&any, '\\');
		px_put_byte(&any, *at);
	}
	return (px_condition){PX_TEXT(PX_TENANT_LABEL), PX_MATCHES, px_buffer_text(&any)};
}

void
px_limit_job(px_job *job, px_rights rights, px_role needed, px_text tenant_header)
{
	px_condition of_tenant;

	if (needed == PX_ANYONE)
		return;
	job->limit = rights.selector;
	if (tenant_header.size == 0)
		return;
	if (!px_utf8_is_valid(tenant_header))
		px_refuse(job, PX_BAD_REQUEST, "X-Scope-OrgID is not valid UTF-8");
	job->tenant = px_text_copy(&job->kept, tenant_header).data;
	if (needed < PX_USER)
		return;
	of_tenant = tenant_condition(job);
	job->limit =
		px_join_selectors(&job->kept, parse(job, job->limit), (px_selector){&of_tenant, 1});
}

px_parameter
px_limited_selector(px_job *job, const char *asked)
{
	return (px_parameter){px_join_selectors(&job->arena, parse(job, job->limit), parse(job, asked)),
						  .heeds_limit = true};
}

/* "query" has the limit as $1. */
static void
check_within(px_job *job, px_query query, const char *what)
{
	const char *verdict;

	if (job->limit == NULL)
		return;
	query.parameters[0] = (px_parameter){job->limit, .heeds_limit = true};
	verdict = px_get_text(px_execute(job, &query), 0, "is_within");
	if (verdict == NULL || *verdict != 't')
		px_refuse(job, PX_FORBIDDEN, "the caller is limited to %s, and %s is outside that",
				  job->limit, what);
}

px_parameter
px_permit_upload(px_job *job, px_parameter service, px_parameter instance, px_parameter labels)
{
	check_within(job,
				 (px_query){"SELECT $2::text IS NOT NULL AND"
							" profilex.selector_matches($1, $2, $3, coalesce($4::jsonb, '{}'))"
							" AS is_within",
							{[1] = service, instance, labels}},
				 "this sender");
	service.heeds_limit = true;
	return service;
}

bool
px_is_limited_to_whole_services(px_job *job)
{
	px_selector limit = parse(job, job->limit);

	for (uint32_t i = 0; i < limit.count; i++)
		if (!px_text_is(limit.conditions[i].key, "service_name"))
			return false;
	return true;
}

px_parameter
px_service_limit(px_job *job)
{
	if (!px_is_limited_to_whole_services(job))
		px_refuse(job, PX_FORBIDDEN,
				  "the caller is limited to %s, and this route can keep only to whole services",
				  job->limit);
	return px_limited_selector(job, NULL);
}

/* To some functions NULL is every service. */
px_parameter
px_permit_service(px_job *job, px_parameter service)
{
	px_service_limit(job);
	check_within(job,
				 (px_query){"SELECT $2::text IS NOT NULL AND profilex.selector_matches($1, $2)"
							" AS is_within",
							{[1] = service}},
				 "this service");
	service.heeds_limit = true;
	return service;
}

px_parameter
px_permit_task(px_job *job, px_parameter task_id)
{
	px_service_limit(job);
	check_within(job,
				 (px_query){"SELECT service IS NOT NULL AND profilex.selector_matches($1, service)"
							" AS is_within FROM profilex.task_service($2) service",
							{[1] = task_id}},
				 "this task");
	task_id.heeds_limit = true;
	return task_id;
}
