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
#	make soak [PODS=4]
#	make test-jfr CORPUS=DIR
#	make valgrind [REGRESS=NAMES]
#
# For a release: make freeze, make dist, make deb, make test-install [ONLY=PARTS].
#
# And for development: make unit, make fuzz, make test-gateway-sanitized,
# make test-panels, make lint, make format.

EXTENSION = profilex
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)
MODULE_big = profilex

.DEFAULT_GOAL = all
include mk/sql.mk

# CORE_SRCS include no server header, so that the unit tests can link them.
CORE_SRCS = $(sort $(wildcard src/core/*.c src/core/*/*.c src/formats/*.c src/formats/*/*.c \
	src/wire/*.c))
PG_SRCS = $(sort $(wildcard src/pg/*.c))
PROTO_SRCS = $(patsubst %.proto,build/%.pb-c.c,$(sort $(wildcard proto/*.proto)))
GENERATED_HDRS = $(PROTO_SRCS:.c=.h) build/web/page.inc
CORE_LIBS = -lprotobuf-c -ldeflate -lz -lyajl -lzstd -liberty -lm

CORE_OBJS = $(patsubst %.c,build/obj/%.o,$(CORE_SRCS) $(PROTO_SRCS))
PG_OBJS = $(PG_SRCS:%.c=build/obj/%.o)
OBJS = $(CORE_OBJS) $(PG_OBJS)
DATA_built = $(SQL_INSTALL) $(SQL_UPGRADES)
EXTRA_CLEAN = build

PG_CPPFLAGS = -Isrc -Ibuild
PG_CFLAGS = -std=gnu11
# ASSERTS=1 compiles the assertions in, also for a server that has none of its own.
PG_CPPFLAGS += $(if $(ASSERTS),-DUSE_ASSERT_CHECKING)
# libiberty is a static library, whose symbols must not leak into the server.
SHLIB_LINK = $(CORE_LIBS) -Wl,--exclude-libs,ALL

REGRESS = $(sort $(basename $(notdir $(wildcard test/sql/*.sql))))
REGRESS_INPUT = test
REGRESS_OPTS = --inputdir=$(REGRESS_INPUT) --encoding=UTF8 --no-locale --load-extension=$(EXTENSION)
TAP_TESTS = $(filter-out $(if $(CORPUS),,%_corpus.pl) $(if $(OLDER_BINDIR),,%_older.pl), \
	$(sort $(wildcard test/t/*.pl)))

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

$(OBJS): build/asserts

build/asserts: always
	@mkdir -p $(@D)
	@grep -qsx '$(ASSERTS)' $@ || echo '$(ASSERTS)' >$@

build/proto/%.pb-c.c build/proto/%.pb-c.h: proto/%.proto
	@mkdir -p $(@D)
	protoc-c --c_out=build $<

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

.PHONY: demo test test-jfr valgrind bench bounds soak

demo:
	@scripts/install-deps extension
	@scripts/with-server --no-tools psql -Xq -f scripts/demo.sql -v page="$$PWD/build/flamegraph.html" \
		-v file="$${FILE:-test/data/ap45-jdk25-cpu-wall-alloc-lock.jfr.gz}"

test:
	@scripts/install-deps build test
	@scripts/with-server -c fsync=off scripts/run-tests

test-jfr:
	@scripts/install-deps build test
	@scripts/with-server -c fsync=off scripts/run-tap test/jfr_corpus.pl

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

soak:
	@scripts/install-deps extension soak
	@scripts/with-server --no-tools node bench/soak.js
