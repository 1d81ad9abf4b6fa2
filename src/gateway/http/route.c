/* From a request's first lines to its route, and to whether its sender may use that. */
#include "gateway/http/route.h"

#include "gateway/caller.h"
#include "gateway/http/origin.h"

#define TOKEN_PREFIX "/t/"

/* clang-format off */
static const px_protocol *const protocols[] = {
	&px_cloud_profiler_protocol,
	&px_monitoring_protocol,
	&px_otlp_protocol,
	&px_pyroscope_ingest_protocol,
	&px_pyroscope_render_protocol,
	&px_unary_http_protocol,
	&px_graphql_protocol,
	&px_page_protocol,
	&px_api_protocol,
};
/* clang-format on */

static bool
match_path(const char *pattern, const char *path, px_text wildcards[PX_MAX_WILDCARDS])
{
	for (int count = 0; *pattern; pattern++)
	{
		if (*pattern == '*')
		{
			px_text segment = {path, strcspn(path, "/")};

			if (segment.size == 0 || !px_utf8_is_valid(segment))
				return false;
			wildcards[count++] = segment;
			path += segment.size;
		}
		else if (*pattern != *path++)
			return false;
	}
	return *path == '\0';
}

static const px_route *
route_at(const px_protocol *protocol, size_t index)
{
	if (protocol->route_at)
		return protocol->route_at(index);
	return index < protocol->route_count ? &protocol->routes[index] : NULL;
}

/* If only the method is wrong, the request has a route all the same, and this returns false. */
static bool
find_route(px_request *request, const char *method, const char *path, bool follows_token)
{
	for (size_t i = 0; i < px_lengthof(protocols); i++)
	{
		const px_protocol *protocol = protocols[i];
		const px_route *route;

		if (follows_token && !protocol->takes_token_in_path)
			continue;
		for (size_t j = 0; (route = route_at(protocol, j)) != NULL; j++)
		{
			if (!match_path(route->path, path, request->wildcards))
				continue;
			request->protocol = protocol;
			request->route = route;
			if (strcmp(request->route->method, method) == 0)
				return true;
		}
	}
	return false;
}

/* A token may have slashes of its own, so it ends wherever a route begins. */
static bool
find_route_after_token(px_request *request, const char *method, const char *token)
{
	for (const char *rest = token; (rest = strchr(rest, '/')) != NULL; rest++)
	{
		px_rights rights;

		if (rest - token > PX_MAX_TOKEN_SIZE)
			break;
		if (!find_route(request, method, rest, true))
			continue;
		rights = px_rights_of_token((px_text){token, rest - token});
		if (rights.role > request->rights.role)
			request->rights = rights;
		return true;
	}
	return false;
}

static void
check_role(px_request *request)
{
	px_role needed = request->route->role;
	bool is_unknown = request->rights.role == PX_ANYONE && !request->protocol->never_says_401;

	if (request->rights.role < needed)
		px_refuse(&request->job, is_unknown ? PX_UNAUTHENTICATED : PX_FORBIDDEN, "%s",
				  px_explain_denial(request->rights.role, needed));
}

void
px_route_request(px_request *request, const char *method, const char *path)
{
	const char *tenant = px_header(request, "X-Scope-OrgID");
	bool is_found;

	if (strcmp(method, "HEAD") == 0)
		method = "GET";
	request->rights = px_rights_of_authorization(px_header(request, "Authorization"));
	if (px_text_starts_with(px_text_of(path), PX_TEXT(TOKEN_PREFIX)))
		is_found = find_route_after_token(request, method, path + strlen(TOKEN_PREFIX));
	else
		is_found = find_route(request, method, path, false);

	if (request->route == NULL)
		px_refuse(&request->job, PX_NOT_FOUND, "there is no such route");
	px_check_origin(request);
	if (!is_found)
		px_refuse(&request->job, PX_WRONG_METHOD, "the route does not take this method");
	check_role(request);
	px_limit_job(&request->job, request->rights, request->route->role,
				 px_text_of(tenant ? tenant : ""));
}
