/* The web page's own files, from src/web.  They hold no data, so they need no token. */
#include "gateway/http/route.h"

#define POLICY \
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " \
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " \
	"require-trusted-types-for 'script'"

static const struct
{
	const char *path;
	const char *text;
} assets[] = {
#include "web/assets.inc"
};

static const char *const media_types[][2] = {
	{".css", "text/css; charset=utf-8"},
	{".html", "text/html; charset=utf-8"},
	{".js", "text/javascript; charset=utf-8"},
	{".svg", "image/svg+xml"},
};

static const char *
media_type_of(const char *path)
{
	for (size_t i = 0; i < px_lengthof(media_types); i++)
		if (strcmp(strrchr(path, '.'), media_types[i][0]) == 0)
			return media_types[i][1];
	return PX_PLAIN_TEXT;
}

static void
send_asset(px_request *request, px_text path)
{
	for (size_t i = 0; i < px_lengthof(assets); i++)
	{
		if (!px_text_is(path, assets[i].path))
			continue;
		px_respond(request, PX_OK, media_type_of(assets[i].path), px_text_of(assets[i].text));
		px_set_header(request, "Content-Security-Policy", POLICY);
		px_set_header(request, "Cross-Origin-Opener-Policy", "same-origin");
		return;
	}
	px_refuse(&request->job, PX_NOT_FOUND, "there is no such file");
}

static void
show_page(px_request *request)
{
	send_asset(request, PX_TEXT("app/index.html"));
}

static void
show_file(px_request *request)
{
	px_text folder = request->wildcards[0];

	/* The two wildcards lie in the path with one slash between them. */
	send_asset(request, (px_text){folder.data, folder.size + 1 + request->wildcards[1].size});
}

static const px_route routes[] = {
	{"GET", "/", PX_ANYONE, show_page, .is_immediate = true},
	{"GET", "/static/*/*", PX_ANYONE, show_file, .is_immediate = true},
};

const px_protocol px_page_protocol = {routes, px_lengthof(routes)};
