/*
 * What the core asks of the program that it runs in: memory, a way to fail, and a way to be
 * interrupted.  The server is one host; the unit tests are another.
 *
 * Failure does not return.  Everything that the core allocates comes from the host, so the host
 * unwinds by dropping all of it, and no code here has a cleanup path.
 */
#ifndef PX_HOST_H
#define PX_HOST_H

#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PX_NORETURN __attribute__((noreturn, cold))
#define PX_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define PX_INLINE static inline __attribute__((always_inline))
#define px_unlikely(condition) __builtin_expect(!!(condition), 0)
#define px_lengthof(array) (sizeof(array) / sizeof((array)[0]))

/* For what no input can make false.  The switch is the server's, whose flags may include NDEBUG. */
#ifdef USE_ASSERT_CHECKING
#define px_assert(condition) \
	((condition) ? (void) 0 : px_assertion_failed(#condition, __FILE__, __LINE__))
#else
#define px_assert(condition) ((void) 0)
#endif

/* "No such item", wherever items are numbered with 32 bits. */
#define PX_NONE UINT32_MAX

typedef enum px_error_code
{
	PX_MALFORMED,		/* input that breaks the rules of its format */
	PX_UNSUPPORTED,		/* a known format or version that is not read */
	PX_LIMIT,			/* input that asks for more than a limit allows */
	PX_OVERFLOW,		/* a sum that does not fit 64 bits */
	PX_BAD_ARGUMENT,	/* a request that the profile cannot answer */
	PX_DAMAGED,			/* a value that passed validation once and no longer does */
	PX_TOO_LITTLE_DATA, /* recordings that are too few or too short to support a verdict */
} px_error_code;

/* An error or a warning, worded by PostgreSQL's message style guide.  The hint may be NULL. */
typedef struct px_report
{
	const char *message;
	const char *detail;
	const char *hint;
} px_report;

typedef struct px_limits
{
	size_t max_input_size;
	size_t max_memory;
	uint32_t max_stack_depth;
	uint64_t max_work; /* in steps; 0 for no limit */
} px_limits;

/* Starts as zeros.  See work.h. */
typedef struct px_work
{
	uint64_t spent;
	uint64_t earned; /* beyond max_work */
	size_t input_size;
} px_work;

typedef struct px_host px_host;

struct px_host
{
	/* As realloc and free, except that resize fails through the host and never returns NULL. */
	void *(*resize)(px_host *host, void *block, size_t size);
	void (*release)(px_host *host, void *block);

	void (*fail)(px_host *host, px_error_code code, const px_report *report);
	void (*warn)(px_host *host, const px_report *report);

	/* Long loops call interrupt, which may fail, while the flag is raised. */
	const volatile sig_atomic_t *interrupt_pending;
	void (*interrupt)(px_host *host);

	px_limits limits;
	size_t memory_used;
	px_work work;

	/* Should be secret, so that no input can be made to collide.  Results do not depend on it. */
	uint64_t hash_seed;
};

extern PX_NORETURN void px_fail(px_host *host, px_error_code code, const char *message,
								const char *hint, const char *detail, ...) PX_PRINTF(5, 6);
extern void px_warn(px_host *host, const char *message, const char *hint, const char *detail, ...)
	PX_PRINTF(4, 5);

/* "what" is the quantity, as in "stack depth".  A fixed ceiling has no setting. */
extern PX_NORETURN void px_fail_limit(px_host *host, const char *what, uint64_t value,
									  uint64_t limit, const char *setting);
extern PX_NORETURN void px_fail_overflow(px_host *host);
extern PX_NORETURN void px_assertion_failed(const char *condition, const char *file, int line);

PX_INLINE void
px_poll(px_host *host)
{
	if (px_unlikely(*host->interrupt_pending))
		host->interrupt(host);
}

PX_INLINE void
px_check_ceiling(px_host *host, const char *what, uint64_t value, uint64_t ceiling)
{
	if (px_unlikely(value > ceiling))
		px_fail_limit(host, what, value, ceiling, NULL);
}

PX_INLINE void
px_check_stack_depth(px_host *host, uint64_t depth)
{
	if (px_unlikely(depth > host->limits.max_stack_depth))
		px_fail_limit(host, "stack depth", depth, host->limits.max_stack_depth,
					  "profilex.max_stack_depth");
}

PX_INLINE void
px_check_input_size(px_host *host, uint64_t size)
{
	if (px_unlikely(size > host->limits.max_input_size))
		px_fail_limit(host, "input size in bytes", size, host->limits.max_input_size,
					  "profilex.max_input_size");
}

PX_INLINE uint64_t
px_magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t) value : (uint64_t) value;
}

PX_INLINE int64_t
px_add(px_host *host, int64_t a, int64_t b)
{
	int64_t sum;

	if (px_unlikely(__builtin_add_overflow(a, b, &sum)))
		px_fail_overflow(host);
	return sum;
}

PX_INLINE int64_t
px_subtract(px_host *host, int64_t a, int64_t b)
{
	int64_t difference;

	if (px_unlikely(__builtin_sub_overflow(a, b, &difference)))
		px_fail_overflow(host);
	return difference;
}

PX_INLINE int64_t
px_multiply(px_host *host, int64_t a, int64_t b)
{
	int64_t product;

	if (px_unlikely(__builtin_mul_overflow(a, b, &product)))
		px_fail_overflow(host);
	return product;
}

#endif
