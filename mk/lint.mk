# Linters and formatters.

LINT_SRCS = $(CORE_SRCS) $(PG_SRCS) $(TOOLS_SRCS) $(UNIT_SUPPORT_SRCS) $(UNIT_SRCS) $(FUZZ_SRCS)
C_FILES = $(shell find src test -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^.!/usr/bin/env bash' scripts test .ci)
PERL_FILES = $(shell find test -name '*.p[lm]')

# Generated and server headers count as system headers: their warnings are not ours.
LINT_CPPFLAGS = -D_GNU_SOURCE -Isrc -Itest/unit -Itest/fuzz -isystem build \
	-isystem $(includedir_server) $(TOOLS_CPPFLAGS)
LINT_WARNINGS = -Wextra -Wshadow -Wstrict-prototypes -Wundef \
	-Wno-unused-parameter -Wno-missing-field-initializers
LINT_OBJS = $(LINT_SRCS:%.c=build/lint/%.o)

# How far clang-tidy's analyser follows each function.  This is clang's own default.
TIDY_NODES = 225000

LINTERS = lint-format lint-warnings lint-tidy lint-shell lint-perl lint-js

.PHONY: lint format $(LINTERS)

lint:
	@scripts/install-deps build test lint
	@$(MAKE) -s --keep-going --output-sync $(PARALLEL) $(LINTERS)

format:
	@scripts/install-deps lint
	clang-format -i $(C_FILES)
	npx eslint --fix

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-warnings: $(LINT_OBJS)

lint-tidy: $(LINT_OBJS:.o=.tidy)

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

# A TAP test has no #! line, so perlcritic would hold it to the rules for modules.
lint-perl:
	$(if $(PERL_FILES),perlcritic --quiet --severity 4 \
		--exclude 'RequireExplicitPackage|RequireEndWithOne' $(PERL_FILES))

lint-js:
	npx eslint --max-warnings 0
	npx tsc

# Objects of their own, or a warning that a plain make let pass would never be seen again.
# Those that only the optimiser finds are errors in CI's own builds.
$(LINT_OBJS): build/lint/%.o: %.c mk/lint.mk | $(GENERATED_HDRS) $(GATEWAY_HDRS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -O0 -g0 $(LINT_WARNINGS) -Werror $(LINT_CPPFLAGS) -MD -MP -c -o $@ $<

# Through the object, this depends on the file's headers too.
build/lint/%.tidy: build/lint/%.o .clang-tidy build/lint/tidy-nodes
	clang-tidy --quiet $*.c -- -std=gnu11 -fno-caret-diagnostics $(LINT_CPPFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
	@touch $@

# A file that has passed at one depth has not passed at another.
build/lint/tidy-nodes: always
	@mkdir -p $(@D)
	@grep -qsx '$(TIDY_NODES)' $@ || echo '$(TIDY_NODES)' >$@

-include $(LINT_OBJS:.o=.d)
