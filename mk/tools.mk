# The client programs.  They need libpq, and neither server headers nor PGXS.
#
# A program is a name in TOOLS, with its NAME_SRCS and NAME_LIBS.

TOOLS = profilex profilex-gateway

profilex_SRCS = $(sort $(wildcard src/cli/*.c src/cli/*/*.c)) \
	$(addprefix src/core/,event.c stored/column.c stored/name_table.c stored/pack.c) \
	$(wildcard src/core/base/*.c) src/formats/demangle.c src/formats/symbols/write.c src/wire/json.c
profilex_LIBS = -lpq -ldw -lelf -liberty -lzstd -lm

include mk/gateway.mk

TOOLS_BUILD = build
PREFIX ?= /usr/local
TOOLS_BINDIR ?= $(PREFIX)/bin
TOOLS_MANDIR ?= $(dir $(TOOLS_BINDIR))share/man

TOOLS_PROGRAMS = $(TOOLS:%=$(TOOLS_BUILD)/bin/%)
TOOLS_PAGES = $(TOOLS:%=build/man/%.1)
TOOLS_ALL_SRCS = $(sort $(foreach tool,$(TOOLS),$($(tool)_SRCS)))
TOOLS_SRCS = $(filter-out $(CORE_SRCS) build/%,$(TOOLS_ALL_SRCS))
TOOLS_OBJS = $(TOOLS_ALL_SRCS:%.c=$(TOOLS_BUILD)/tools/%.o)

TOOLS_CPPFLAGS = -D_GNU_SOURCE -DPX_VERSION='"$(EXTVERSION)"' -Isrc -Ibuild \
	-isystem $(shell $(PG_CONFIG) --includedir)
TOOLS_CFLAGS = -std=gnu11 $(or $(CFLAGS),-O2 -Wall)

.PHONY: tools install-tools uninstall-tools

tools: $(TOOLS_PROGRAMS) $(TOOLS_PAGES)

install-tools: tools
	install -d '$(DESTDIR)$(TOOLS_BINDIR)' '$(DESTDIR)$(TOOLS_MANDIR)/man1'
	install -m 755 $(TOOLS_PROGRAMS) '$(DESTDIR)$(TOOLS_BINDIR)'
	install -m 644 $(TOOLS_PAGES) '$(DESTDIR)$(TOOLS_MANDIR)/man1'

uninstall-tools:
	rm -f $(TOOLS:%='$(DESTDIR)$(TOOLS_BINDIR)/%') $(TOOLS:%='$(DESTDIR)$(TOOLS_MANDIR)/man1/%.1')

$(TOOLS_PAGES): build/man/%.1: $(TOOLS_BUILD)/bin/% man/%.1.in scripts/make-man-page
	@mkdir -p $(@D)
	scripts/make-man-page $< man/$*.1.in >$@.part && mv $@.part $@

$(foreach tool,$(TOOLS),$(eval $(TOOLS_BUILD)/bin/$(tool): $($(tool)_SRCS:%.c=$(TOOLS_BUILD)/tools/%.o)))

$(TOOLS_PROGRAMS): $(TOOLS_BUILD)/bin/%:
	@mkdir -p $(@D)
	$(CC) $(TOOLS_CFLAGS) $(LDFLAGS) -o $@ $^ -L$(shell $(PG_CONFIG) --libdir) $($*_LIBS)

$(TOOLS_OBJS): $(TOOLS_BUILD)/tools/%.o: %.c Makefile mk/tools.mk $(EXTENSION).control | $(GATEWAY_HDRS)
	@mkdir -p $(@D)
	$(CC) $(TOOLS_CFLAGS) $(TOOLS_CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(TOOLS_OBJS:.o=.d)
