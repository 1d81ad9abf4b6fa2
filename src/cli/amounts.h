/* Numbers as people like to read them.  No locale changes them. */
#ifndef PX_CLI_AMOUNTS_H
#define PX_CLI_AMOUNTS_H

#include "cli/program.h"

/* "1,347" */
extern const char *px_format_count(int64_t count);

/* "1.2 s" for a time, "34.5 MB" for bytes, and a bare count for any other unit, or none. */
extern const char *px_format_amount(int64_t amount, const char *unit);

/* The same, but a count has its unit too: "1,347 samples". */
extern const char *px_format_total(int64_t amount, const char *unit);

/* As px_format_amount, but a small count has a decimal: "18.4". */
extern const char *px_format_mean(double amount, const char *unit);

/* "+1.2 MB" */
extern const char *px_format_change(int64_t before, int64_t after, const char *unit);

/* "time" for a time, since an amount has its own unit; else the unit. */
extern const char *px_name_quantity(const char *unit);

/* "64.2%".  A share of nothing is NULL. */
extern const char *px_format_share(int64_t part, double whole);

/* The nanoseconds in "10ms" or "1.5 s", or between the ticks of "499Hz"; 0 for anything else. */
extern int64_t px_read_length(const char *text);

#endif
