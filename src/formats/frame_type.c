/* A type mostly chooses a colour, so these are rules of thumb on how names end. */
#include "formats/frame_type.h"

/* ArkTS bundles, and the archives and compiled code of Android's runtime. */
static const char *const managed_libraries[] = {"hap", "hsp",  "abc", "apk", "jar",
												"dex", "odex", "oat", "vdex"};
static const char *const managed_sources[] = {"java", "kt", "scala", "js",	"mjs", "cjs",
											  "ts",	  "py", "rb",	 "php", "cs"};

static bool
has_extension(px_text path, const char *const *extensions, size_t count)
{
	px_text extension = px_text_after_last(path, '.');

	for (size_t i = 0; i < count && extension.size < path.size; i++)
		if (px_text_is(extension, extensions[i]))
			return true;
	return false;
}

static bool
has_scope(px_text function)
{
	return px_text_starts_with(px_text_from(function, px_text_before(function, ':').size),
							   PX_TEXT("::"));
}

px_text
px_library_name(px_text path)
{
	return px_utf8_cut(px_text_after_last(px_text_after_last(path, '/'), '\\'),
					   PX_MAX_LIBRARY_NAME);
}

px_frame_type
px_library_frame_type(px_text library, px_text function)
{
	if (px_text_starts_with(library, PX_TEXT("[kernel")) ||
		px_text_ends_with(library, PX_TEXT(".ko")))
		return PX_FRAME_KERNEL;
	if (px_text_starts_with(library, PX_TEXT("[JIT")) ||
		has_extension(library, managed_libraries, px_lengthof(managed_libraries)))
		return PX_FRAME_MANAGED;
	return has_scope(function) ? PX_FRAME_CPP : PX_FRAME_NATIVE;
}

px_frame_type
px_source_frame_type(px_text path)
{
	if (has_extension(path, managed_sources, px_lengthof(managed_sources)))
		return PX_FRAME_MANAGED;
	return PX_FRAME_UNKNOWN;
}

px_frame_type
px_named_frame_type(px_text name)
{
	if (px_text_equal(name, PX_NO_STACK_NAME) || px_text_equal(name, PX_TRUNCATED_NAME))
		return PX_FRAME_MARKER;

	/* FlameGraph and async-profiler mark kernel, compiled, inlined and interpreted frames. */
	if (px_text_ends_with(name, PX_TEXT("_[k]")))
		return PX_FRAME_KERNEL;
	if (px_text_ends_with(name, PX_TEXT("_[j]")) || px_text_ends_with(name, PX_TEXT("_[i]")) ||
		px_text_ends_with(name, PX_TEXT("_[0]")) || px_text_ends_with(name, PX_TEXT("_[1]")))
		return PX_FRAME_MANAGED;
	if (has_scope(name))
		return PX_FRAME_CPP;

	/* py-spy writes "run (app.py:12)". */
	return px_source_frame_type(px_text_before(name, ':'));
}
