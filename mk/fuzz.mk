# The fuzz targets of test/fuzz, which are one program.  See docs/internals/fuzzing.md.

FUZZ_CC = clang
FUZZ_SRCS = $(sort $(wildcard test/fuzz/*.c test/fuzz/*/*.c))
FUZZ_SUBJECT_SRCS = $(CORE_SRCS) $(GATEWAY_PARSER_SRCS)
FUZZ_ALL_SRCS = $(FUZZ_SUBJECT_SRCS) $(PROTO_SRCS) $(FUZZ_SRCS) $(UNIT_SUPPORT_SRCS)
FUZZ_OBJS = $(FUZZ_ALL_SRCS:%.c=build/fuzz/%.o)
FUZZ_REPLAY_OBJS = $(FUZZ_ALL_SRCS:%.c=build/fuzz-replay/%.o)

FUZZ_CFLAGS = -std=gnu11 -Wall -gline-tables-only -fno-omit-frame-pointer -fno-strict-aliasing \
	-fsanitize=address,undefined -fno-sanitize-recover=all

# No input of a size that can be fuzzed would otherwise reach the JFR reader's cache of samples.
FUZZ_CFLAGS += -DMIN_SAMPLES_FOR_REPEATS=4

# A search is worth optimising.  The saved inputs run in less time than that would take.
build/fuzz/%: FUZZ_MODE = -O1
build/fuzz-replay/%: FUZZ_MODE = -O0 -fprofile-instr-generate -fcoverage-mapping

# Only the product's branches guide the fuzzer, and not those of the checks.
$(FUZZ_SUBJECT_SRCS:%.c=build/fuzz/%.o): FUZZ_GUIDANCE = -fsanitize=fuzzer-no-link
$(FUZZ_SUBJECT_SRCS:%.c=build/fuzz-replay/%.o): FUZZ_GUIDANCE = -fsanitize=fuzzer-no-link

# Tracing comparisons is slow, and helps only where bytes are decoded.
build/fuzz/src/core/%: FUZZ_TRACING = -fno-sanitize-coverage=trace-cmp
build/fuzz/src/core/stored/%_section.o: FUZZ_TRACING =

define compile_for_fuzzing
@mkdir -p $(@D)
$(FUZZ_CC) $(FUZZ_CFLAGS) $(FUZZ_MODE) $(FUZZ_GUIDANCE) $(FUZZ_TRACING) $(UNIT_CPPFLAGS) \
	-Itest/fuzz -MMD -MP -c -o $@ $<
endef

$(FUZZ_OBJS): build/fuzz/%.o: %.c mk/fuzz.mk | $(GENERATED_HDRS)
	$(compile_for_fuzzing)

$(FUZZ_REPLAY_OBJS): build/fuzz-replay/%.o: %.c mk/fuzz.mk | $(GENERATED_HDRS)
	$(compile_for_fuzzing)

build/fuzz/fuzzer: $(FUZZ_OBJS)
build/fuzz-replay/fuzzer: $(FUZZ_REPLAY_OBJS)
build/fuzz/fuzzer build/fuzz-replay/fuzzer:
	$(FUZZ_CC) $(FUZZ_CFLAGS) $(FUZZ_MODE) -fsanitize=fuzzer -Wl,--wrap=px_grow -o $@ $^ \
		-lcmocka -ljansson $(CORE_LIBS)

.PHONY: fuzz fuzz-replay fuzz-save fuzz-coverage

# make passes ONLY, FUZZ_SECONDS and FUZZ_DIR on in the environment.
fuzz fuzz-replay fuzz-save fuzz-coverage:
	@scripts/install-deps build fuzz
	@$(MAKE) -s $(PARALLEL) build/$(if $(filter fuzz fuzz-save,$@),fuzz,fuzz-replay)/fuzzer
	@scripts/fuzz $(or $(filter-out fuzz,$(@:fuzz-%=%)),run)

-include $(FUZZ_OBJS:.o=.d) $(FUZZ_REPLAY_OBJS:.o=.d)
