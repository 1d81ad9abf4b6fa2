/*
 * A page has two ways in.  It can send a request across origins, which the browser then marks with
 * Origin or Sec-Fetch-Site.  Or it can point its own DNS name at the gateway, so that the request
 * is no longer across origins; then Host is a name that the gateway does not know.
 */
#include "gateway/http/origin.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "gateway/options.h"

static bool
is_address(int family, px_text text)
{
	char copy[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (text.size >= sizeof(copy))
		return false;
	snprintf(copy, sizeof(copy), "%.*s", (int) text.size, text.data);
	return inet_pton(family, copy, &address) == 1;
}

static bool
is_own_host(px_text authority)
{
	px_text name = px_text_before(authority, ':');

	if (px_text_starts_with(authority, PX_TEXT("[")))
		return is_address(AF_INET6, px_text_before(px_text_from(authority, 1), ']'));
	for (int i = 0; i < px_options.allowed_hosts.count; i++)
		if (px_text_equal_any_case(name, px_text_of(px_options.allowed_hosts.items[i])))
			return true;
	return is_address(AF_INET, name) || px_text_equal_any_case(name, PX_TEXT("localhost"));
}

/* The scheme is not compared, since a proxy in front may have ended TLS. */
static bool
is_same_origin(const char *origin, const char *host)
{
	const char *separator = strstr(origin, "://");

	return host && separator && px_text_equal_any_case(px_text_of(separator + 3), px_text_of(host));
}

static bool
header_is(px_request *request, const char *name, const char *value)
{
	const char *found = px_header(request, name);

	return found && strcmp(found, value) == 0;
}

static bool
comes_from_elsewhere(px_request *request)
{
	const char *origin = px_header(request, "Origin");

	if (origin && !is_same_origin(origin, px_header(request, "Host")))
		return true;
	return header_is(request, "Sec-Fetch-Site", "cross-site") ||
		   header_is(request, "Sec-Fetch-Site", "same-site");
}

/* Other sites may link to a page that has no data of its own. */
static bool
follows_link(px_request *request)
{
	return request->route->role == PX_ANYONE && strcmp(request->route->method, "GET") == 0 &&
		   header_is(request, "Sec-Fetch-Dest", "document");
}

void
px_check_origin(px_request *request)
{
	const char *host = px_header(request, "Host");

	/* A browser keeps credentials by origin, so a page under a rebound name has none. */
	bool has_token = px_tokens_are_set() && request->rights.role > PX_ANYONE;

	if (host && !has_token && !is_own_host(px_text_of(host)))
		px_refuse(&request->job, PX_FORBIDDEN,
				  "without a valid token, the host name must be one given to --allow-host");
	if (comes_from_elsewhere(request) && !follows_link(request))
		px_refuse(&request->job, PX_FORBIDDEN, "requests from other sites' pages are refused");
}
