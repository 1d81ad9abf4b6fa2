/* Whose code a frame is goes by its name, since no format says. */
#include "core/views/site.h"

/* In order of how well a frame names a site. */
typedef enum owner
{
	PARKING,
	STANDARD_LIBRARY,
	PROGRAM
} owner;

/* The beginnings of names.  In these, a dot also stands for a slash. */
static const char *const parking[] = {
	/* Java */
	"java.lang.Object.wait",
	"java.lang.System$2.park",
	"java.lang.Thread.sleep",
	"java.lang.VirtualThread.",
	"java.util.concurrent.ForkJoinPool.compensatedBlock",
	"java.util.concurrent.ForkJoinPool.managedBlock",
	"java.util.concurrent.ForkJoinPool.unmanagedBlock",
	"java.util.concurrent.locks.",
	"jdk.internal.misc.",
	"jdk.internal.vm.",
	"sun.misc.Unsafe.",
	/* Go */
	"internal.poll.",
	"internal.runtime.",
	"internal.sync.",
	"runtime.block",
	"runtime.chan",
	"runtime.gopark",
	"runtime.goroutineProfile",
	"runtime.netpoll",
	"runtime.notetsleep",
	"runtime.select",
	"runtime.sem",
	"runtime.unlock",
	"sync.",
	"time.Sleep",
	/* C and C++ */
	"___pthread_",
	"__GI_",
	"__futex_",
	"__gthread_",
	"__lll_",
	"__pthread_",
	"futex_wait",
	"pthread_",
	/* .NET */
	"System.Threading.",
};

static const char *const standard_libraries[] = {
	"java.", "jdk.", "sun.", "runtime.", "net.http.", "syscall.", "std::", "System.",
};

/* Only in a Go source file, since Java has packages that start with io and net too. */
static const char *const go_packages[] = {
	"bufio.",	 "bytes.", "compress.", "context.", "crypto.", "database.",
	"encoding.", "fmt.",   "internal.", "io.",		"log.",	   "math.",
	"net.",		 "os.",	   "reflect.",	"regexp.",	"time.",   "vendor.",
};

/* The events that count waits or waiters, and have no kind. */
static const char *const waiting_counts[] = {"contentions", "goroutine", "goroutines",
											 "lock_count"};

bool
px_series_is_of_waiting(const px_series *series)
{
	for (size_t i = 0; i < px_lengthof(waiting_counts); i++)
		if (px_text_equal_any_case(series->event, px_text_of(waiting_counts[i])))
			return true;
	return series->kind == PX_KIND_LOCK || series->kind == PX_KIND_WAIT ||
		   series->kind == PX_KIND_IO;
}

static bool
starts_with_any(px_text name, const char *const *starts, size_t count)
{
	for (const char *const *start = starts; start < starts + count; start++)
	{
		size_t same = 0;

		while (same < name.size &&
			   (*start)[same] == (name.data[same] == '/' ? '.' : name.data[same]))
			same++;
		if ((*start)[same] == '\0')
			return true;
	}
	return false;
}

static owner
judge_frame(px_profile *profile, const px_frame *frame)
{
	px_text name = px_string(px_profile_names(profile), frame->name);
	px_text file = px_string(px_profile_names(profile), frame->file);
	bool is_go = file.size > 3 && px_text_is(px_text_from(file, file.size - 3), ".go");

	px_spend(profile->arena->host, 1, PX_PRICE_ROW);
	if (frame->type == PX_FRAME_CLASS || frame->type == PX_FRAME_MARKER ||
		frame->type == PX_FRAME_KERNEL || starts_with_any(name, parking, px_lengthof(parking)))
		return PARKING;
	if (starts_with_any(name, standard_libraries, px_lengthof(standard_libraries)) ||
		(is_go && starts_with_any(name, go_packages, px_lengthof(go_packages))))
		return STANDARD_LIBRARY;
	return PROGRAM;
}

static owner
owner_of(px_site_finder *finder, const px_step *step)
{
	uint32_t *known = &finder->owners[step->frame];

	if (*known == PX_NONE)
		*known =
			judge_frame(finder->profile, &px_profile_frames(finder->profile)->items[step->frame]);
	return *known;
}

px_site_finder
px_site_finder_of(px_profile *profile)
{
	return (px_site_finder){profile,
							px_alloc_unset(profile->arena, px_profile_frames(profile)->count)};
}

uint32_t
px_site_depth(px_site_finder *finder, const px_stack_reader *stack)
{
	px_arena *arena = finder->profile->arena;

	finder->sites = px_reserve(arena, finder->sites, stack->depth + 1, sizeof(uint32_t));
	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		uint32_t above = depth > 1 ? finder->sites[depth - 1] : depth;

		px_poll(arena->host);
		finder->sites[depth] =
			owner_of(finder, &stack->path[depth]) >= owner_of(finder, &stack->path[above]) ? depth
																						   : above;
	}
	return finder->sites[stack->depth];
}
