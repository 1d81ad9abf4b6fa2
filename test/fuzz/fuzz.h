/*
 * What the fuzz targets share.  See docs/internals/fuzzing.md.
 *
 * A target reports a finding with cmocka's assertions, which abort here.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include "support/bytes.h"
#include "support/random.h"

/* One run of a target.  The choices depend on the input alone, so a saved input repeats its run. */
typedef struct fuzz_case
{
	test_host *test;
	px_bytes input;
	test_random choices;
} fuzz_case;

/* Changes an input in a way that keeps its framing.  If it fails, libFuzzer has its own turn. */
typedef px_bytes (*fuzz_mutator)(fuzz_case *run);

#define fuzz_choose(run, array) ((array)[test_random_below(&(run)->choices, px_lengthof(array))])

PX_INLINE bool
fuzz_one_in(fuzz_case *run, uint32_t chances)
{
	return test_random_below(&run->choices, chances) == 0;
}

/* host.c: a case with a new host, which has low limits and cancels long work. */
extern fuzz_case fuzz_begin(px_bytes input, uint64_t seed);
extern void fuzz_end(fuzz_case *run);

/* Whether the failure was one of the limits, which any input may meet. */
extern bool fuzz_met_limit(const test_host *test);

/* Takes what precedes the separator, or all of "rest" if it has none. */
extern px_bytes fuzz_take_until(px_bytes *rest, px_bytes separator);

/* targets/ */
extern void fuzz_jfr(fuzz_case *run);
extern void fuzz_hiperf(fuzz_case *run);
extern void fuzz_simpleperf(fuzz_case *run);
extern void fuzz_otlp(fuzz_case *run);
extern void fuzz_pprof(fuzz_case *run);
extern void fuzz_collapsed(fuzz_case *run);
extern void fuzz_perf_script(fuzz_case *run);
extern void fuzz_cpuprofile(fuzz_case *run);
extern void fuzz_heapprofile(fuzz_case *run);
extern void fuzz_speedscope(fuzz_case *run);
extern void fuzz_hprof(fuzz_case *run);
extern void fuzz_alloc(fuzz_case *run);
extern void fuzz_wrappers(fuzz_case *run);
extern void fuzz_demangle(fuzz_case *run);
extern void fuzz_stored(fuzz_case *run);
extern void fuzz_aggregate(fuzz_case *run);
extern void fuzz_packed(fuzz_case *run);
extern void fuzz_graphql(fuzz_case *run);
extern void fuzz_multipart(fuzz_case *run);
extern void fuzz_selector(fuzz_case *run);
extern void fuzz_symbols(fuzz_case *run);

/* In an input of the target jfr, the label file follows this. */
#define FUZZ_LABELS_MARK TEST_BYTES("\n--labels\n")

/* The targets stored, aggregate and packed take several values, with this between them. */
#define FUZZ_VALUE_MARK TEST_BYTES("\n--value\n")
#define FUZZ_MAX_VALUES 4

extern uint32_t fuzz_split_values(px_bytes input, px_bytes values[FUZZ_MAX_VALUES]);

extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* mutators/ */
extern px_bytes fuzz_mutate_bytes(fuzz_case *run, px_bytes bytes);
extern uint64_t fuzz_mutate_number(fuzz_case *run, uint64_t number);
extern px_bytes fuzz_splice(fuzz_case *run, px_bytes whole, px_bytes part, px_bytes replacement);
extern px_bytes fuzz_mutate_jfr(fuzz_case *run);
extern px_bytes fuzz_mutate_report(fuzz_case *run);
extern px_bytes fuzz_mutate_protobuf(fuzz_case *run);
extern px_bytes fuzz_mutate_hprof(fuzz_case *run);
extern px_bytes fuzz_mutate_values(fuzz_case *run);
extern px_bytes fuzz_remodel(fuzz_case *run, px_bytes value);

#endif
