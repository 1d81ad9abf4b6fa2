/* Profiles as text that a test can compare.  Each line ends in a newline. */
#ifndef TEST_SHOW_H
#define TEST_SHOW_H

#include "core/views/view.h"
#include "support/host.h"

/* Both validate the value. */
extern px_profile *test_open(test_host *test, px_bytes value);
extern px_profile *test_parse(test_host *test, px_bytes recording);

/* A NULL event is the default one, here and below. */
extern px_selection test_select(px_profile *profile, const char *event, px_measure measure);

/* "main;work 3" for each stack, in preorder.  The first is by weight and function. */
extern const char *test_show_stacks(px_profile *profile, const char *event);
extern const char *test_show_stacks_by(px_profile *profile, const char *event, px_measure measure,
									   px_granularity granularity);

/* "LOCK lock nanoseconds 2 500": event, kind, unit, samples and weight. */
extern const char *test_show_events(px_profile *profile);

/*
 * "1000 7/main state=RUNNING main;work 1 3": microseconds from the profile's start, thread, labels,
 * stack, samples and weight.
 */
extern const char *test_show_samples(px_profile *profile, const char *event);

/* "app+0x10 4f2a 10": name, build id and offset, for each frame that has a build id. */
extern const char *test_show_build_ids(px_profile *profile);

/* In hexadecimal. */
extern const char *test_show_digest(px_profile *profile);

#endif
