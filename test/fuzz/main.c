/* libFuzzer's entries.  One program holds every target, and FUZZ_TARGET names the one to run. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/cursor.h"
#include "core/digest.h"
#include "fuzz.h"

typedef struct fuzz_target
{
	const char *name;
	void (*run)(fuzz_case *run);
	fuzz_mutator mutate;
} fuzz_target;

static const fuzz_target targets[] = {
	{"jfr", fuzz_jfr, fuzz_mutate_jfr},
	{"hiperf", fuzz_hiperf, fuzz_mutate_report},
	{"simpleperf", fuzz_simpleperf, fuzz_mutate_report},
	{"otlp", fuzz_otlp, fuzz_mutate_protobuf},
	{"pprof", fuzz_pprof, fuzz_mutate_protobuf},
	{"collapsed", fuzz_collapsed},
	{"perf-script", fuzz_perf_script},
	{"cpuprofile", fuzz_cpuprofile},
	{"heapprofile", fuzz_heapprofile},
	{"speedscope", fuzz_speedscope},
	{"hprof", fuzz_hprof, fuzz_mutate_hprof},
	{"alloc", fuzz_alloc},
	{"wrappers", fuzz_wrappers},
	{"demangle", fuzz_demangle},
	{"stored", fuzz_stored, fuzz_mutate_values},
	{"aggregate", fuzz_aggregate, fuzz_mutate_values},
	{"packed", fuzz_packed, fuzz_mutate_values},
	{"graphql", fuzz_graphql},
	{"multipart", fuzz_multipart},
	{"selector", fuzz_selector},
	{"symbols", fuzz_symbols},
};

static const fuzz_target *target;

extern int LLVMFuzzerInitialize(int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Without FUZZ_TARGET, lists the names. */
int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_TARGET");

	setenv("CMOCKA_TEST_ABORT", "1", true);
	for (target = targets; target < targets + px_lengthof(targets); target++)
	{
		if (name == NULL)
			puts(target->name);
		else if (strcmp(name, target->name) == 0)
			return 0;
	}
	if (name)
		fprintf(stderr, "there is no fuzz target \"%s\"\n", name);
	exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	px_bytes input = {data, size};
	uint8_t digest[PX_DIGEST_SIZE];
	fuzz_case run;

	px_digest_bytes(input, digest);
	run = fuzz_begin(input, px_load_word(digest));
	target->run(&run);
	fuzz_end(&run);
	return 0;
}

/* Returns 0 if the target's mutator gave nothing that fits. */
static size_t
mutate_within_framing(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	fuzz_case run = fuzz_begin((px_bytes){data, size}, seed);
	px_bytes mutated;

	if (test_fails(run.test, mutated = target->mutate(&run)) || mutated.size > max_size)
		mutated.size = 0;
	if (mutated.size > 0)
		memmove(data, mutated.data, mutated.size);
	fuzz_end(&run);
	return mutated.size;
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	size_t new_size = 0;

	if (target->mutate && seed % 4 != 0)
		new_size = mutate_within_framing(data, size, max_size, seed);
	return new_size > 0 ? new_size : LLVMFuzzerMutate(data, size, max_size);
}
