# profilex
#
# The extension is a plain PGXS build:
#
#	make && make install && make installcheck
#
# The program profilex needs libpq, and no server:
#
#	make tools && make install-tools [PREFIX=/usr/local]
#
# These install what they lack, and use a private throwaway server:
#
#	make demo [FILE=my.jfr]
#	make serve [PORT=12800]
#	make demo-cluster [PORT=12800]
#	make test [CORPUS=DIR] [ONLY=PATTERNS] [EXCEPT=PATTERNS] [JOBS=N] [FAIL_ON_SKIP=1]
#	make bench [CORPUS=DIR] [JFRCONV=PATH] [ONLY=NAME]
#	make bounds [CORPUS=DIR] [ONLY=NAME]
#	make valgrind [REGRESS=NAMES]
#
# For a release: make freeze, make dist, make deb, make test-install [ONLY=PARTS].
#
# And for development: make unit, make fuzz, make test-gateway-sanitized, make lint,
# make format.

EXTENSION = profilex
EXTVERSION = 0.1.0
MODULE_big = profilex

# The parts of the install script, in the order in which they run.
SQL_PARTS = \
	sql/prologue.sql \
	sql/type.sql \
	sql/parse.sql \
	sql/merge.sql \
	sql/from_stacks.sql \
	sql/export.sql \
	sql/transforms.sql \
	sql/views.sql \
	sql/compare.sql \
	sql/page.sql \
	sql/store/checks.sql \
	sql/store/cloud_tables.sql \
	sql/android/session_tables.sql \
	sql/android/batch_tables.sql \
	sql/store/rollup_tables.sql \
	sql/store/tables.sql \
	sql/store/access.sql \
	sql/store/routing.sql \
	sql/store/connection_strings.sql \
	sql/store/places.sql \
	sql/store/strays.sql \
	sql/store/coordinator.sql \
	sql/store/parts.sql \
	sql/store/recordings.sql \
	sql/store/rolling_up.sql \
	sql/store/retention.sql \
	sql/store/instances.sql \
	sql/store/cloud_checks.sql \
	sql/store/cloud_schedule.sql \
	sql/store/cloud_profiles.sql \
	sql/store/browsing.sql \
	sql/android/messages.sql \
	sql/android/sessions.sql \
	sql/android/files.sql \
	sql/android/collecting.sql \
	sql/android/periods.sql \
	sql/android/replies.sql \
	sql/android/names.sql \
	sql/android/profiles.sql \
	sql/android/jni.sql \
	sql/android/listing.sql \
	sql/android/expiry.sql \
	sql/store/task_arguments.sql \
	sql/store/tasks.sql \
	sql/store/agents.sql

# CORE_SRCS include no server header, so that the unit tests can link them.
CORE_SRCS = $(sort $(wildcard src/core/*.c src/core/*/*.c src/formats/*.c src/formats/*/*.c \
	src/wire/*.c))
PG_SRCS = $(sort $(wildcard src/pg/*.c))
PROTO_SRCS = $(patsubst %.proto,build/%.pb-c.c,$(sort $(wildcard proto/*.proto)))
GENERATED_HDRS = $(PROTO_SRCS:.c=.h) build/web/page.inc
CORE_LIBS = -lprotobuf-c -lz -lzstd -liberty -lm

CORE_OBJS = $(patsubst %.c,build/obj/%.o,$(CORE_SRCS) $(PROTO_SRCS))
PG_OBJS = $(PG_SRCS:%.c=build/obj/%.o)
OBJS = $(CORE_OBJS) $(PG_OBJS)
DATA = $(wildcard sql/$(EXTENSION)--*--*.sql)
DATA_built = build/$(EXTENSION)--$(EXTVERSION).sql
EXTRA_CLEAN = build

PG_CPPFLAGS = -Isrc -Ibuild
PG_CFLAGS = -std=gnu11
# libiberty is a static library, whose symbols must not leak into the server.
SHLIB_LINK = $(CORE_LIBS) -Wl,--exclude-libs,ALL

REGRESS = $(sort $(basename $(notdir $(wildcard test/sql/*.sql))))
REGRESS_INPUT = test
REGRESS_OPTS = --inputdir=$(REGRESS_INPUT) --encoding=UTF8 --no-locale --load-extension=$(EXTENSION)
TAP_TESTS = $(filter-out $(if $(CORPUS),,%_corpus.pl) $(if $(OLDER_BINDIR),,%_older.pl), \
	$(sort $(wildcard test/t/*.pl)))

# pg_regress looks in sql/ first, and would run a part of the install script in place of the test.
REGRESS_CLASHES = $(wildcard $(REGRESS:%=sql/%.sql))
ifneq ($(REGRESS_CLASHES),)
$(error $(REGRESS_CLASHES) hides the test of that name in test/sql: rename one of them)
endif

# No function here gains from being inlined by the JIT.
override with_llvm = no

PG_CONFIG ?= pg_config
export PG_CONFIG
PGXS := $(shell $(PG_CONFIG) --pgxs 2>/dev/null)

# "make demo" and its like must start on a machine that has no PostgreSQL yet.
ifneq ($(wildcard $(PGXS)),)
include $(PGXS)
else
all install installcheck clean:
	$(error PGXS not found through "$(PG_CONFIG)": set PG_CONFIG, or run scripts/install-deps extension)
endif

# PGXS's own recipe cannot run as root.
prove_installcheck = $(if $(TAP_TESTS),scripts/run-tap $(PROVE_FLAGS) $(or $(PROVE_TESTS),$(TAP_TESTS)))

$(CORE_OBJS): VISIBILITY = -fvisibility=hidden

build/obj/%.o: %.c Makefile | $(GENERATED_HDRS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(VISIBILITY) $(CPPFLAGS) -MMD -MP -c -o $@ $<

# For another major version of the server, only these are compiled again.
$(PG_OBJS): build/server-version

.PHONY: always
build/server-version: always
	@mkdir -p $(@D)
	@grep -qsx '$(MAJORVERSION)' $@ || echo '$(MAJORVERSION)' >$@

build/proto/%.pb-c.c build/proto/%.pb-c.h: proto/%.proto
	@mkdir -p $(@D)
	protoc-c --c_out=build $<

$(DATA_built): $(SQL_PARTS) Makefile
	@mkdir -p $(@D)
	cat $(SQL_PARTS) >$@

-include $(OBJS:.o=.d)

include mk/web.mk
include mk/tools.mk
include mk/unit.mk
include mk/fuzz.mk
include mk/lint.mk
include mk/dist.mk

# Paths reach the scripts through the environment, unexpanded, so any character is safe.
override FILE := $(value FILE)
override CORPUS := $(value CORPUS)
override JFRCONV := $(value JFRCONV)
export FILE CORPUS JFRCONV

.PHONY: demo test valgrind bench bounds

demo:
	@scripts/install-deps extension
	@scripts/with-server --no-tools psql -Xq -f scripts/demo.sql -v page="$$PWD/build/flamegraph.html" \
		-v file="$${FILE:-test/data/ap45-jdk25-cpu-wall-alloc-lock.jfr.gz}"

test:
	@scripts/install-deps build test
	@scripts/with-server -c fsync=off scripts/run-tests

valgrind:
	@scripts/install-deps extension valgrind
	@scripts/run-valgrind

bench:
	@scripts/install-deps build bench
	@scripts/with-server -c shared_buffers=1GB -c max_wal_size=4GB -c autovacuum=off \
		node bench/main.js

bounds:
	@scripts/install-deps build bench
	@scripts/with-server -c max_wal_size=4GB -c autovacuum=off -c log_min_messages=fatal \
		node bench/bounds/main.js
