# Unit tests: each test/unit/test_*.c is a cmocka program, built with no server
# and under the sanitizers.

UNIT_SRCS = $(sort $(wildcard test/unit/test_*.c))
UNIT_SUPPORT_SRCS = $(sort $(wildcard test/unit/support/*.c))
UNIT_PROGRAMS = $(UNIT_SRCS:test/unit/%.c=build/unit/%)
UNIT_SHARED_OBJS = $(patsubst %.c,build/unit/%.o,$(CORE_SRCS) $(GATEWAY_PARSER_SRCS) \
	$(PROTO_SRCS) $(UNIT_SUPPORT_SRCS))
UNIT_OBJS = $(UNIT_SHARED_OBJS) $(UNIT_SRCS:%.c=build/unit/%.o)

UNIT_CPPFLAGS = -D_GNU_SOURCE -DUSE_ASSERT_CHECKING -Isrc -Ibuild -Itest/unit
UNIT_CFLAGS = -std=gnu11 -Wall -g1 -O1 -fno-omit-frame-pointer -fno-strict-aliasing \
	-fsanitize=address,undefined -fno-sanitize-recover=all

# For a sub-make: use every core, unless the caller has chosen a number of jobs.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: unit unit-programs

unit:
	@$(MAKE) -s $(PARALLEL) unit-programs
	@status=0; for program in $(UNIT_PROGRAMS); do $$program || status=1; done; exit $$status

unit-programs: $(UNIT_PROGRAMS)

$(UNIT_PROGRAMS): build/unit/%: build/unit/test/unit/%.o $(UNIT_SHARED_OBJS)
	$(CC) $(UNIT_CFLAGS) -o $@ $^ -lcmocka -ljansson $(CORE_LIBS)

$(UNIT_OBJS): build/unit/%.o: %.c mk/unit.mk | $(GENERATED_HDRS)
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) $(UNIT_CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(UNIT_OBJS:.o=.d)
