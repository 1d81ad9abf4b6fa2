# The install script, and an upgrade script from each release.

# A body in standard SQL is parsed when it is created, so what such bodies call comes first.
SQL_FIRST = $(addprefix sql/,$(addsuffix .sql, \
	profile/merge profile/from_stacks profile/parse profile/views \
	store/checks store/readiness store/time_ranges store/upload_keys \
	agents/tasks/ids agents/tasks/expiry agents/android/messages agents/android/relations \
	agents/hooks store/create_store store/access store/own_policies store/selectors))
SQL_FUNCTIONS = $(SQL_FIRST) $(filter-out $(SQL_FIRST) sql/upgrades/%, \
	$(sort $(wildcard sql/*/*.sql sql/agents/*/*.sql)))

SQL_RELEASES = $(basename $(notdir $(wildcard sql/upgrades/[0-9]*.sql)))
SQL_INSTALL = build/$(EXTENSION)--$(EXTVERSION).sql
SQL_UPGRADES = $(SQL_RELEASES:%=build/$(EXTENSION)--%--$(EXTVERSION).sql)

# The folders too, since a file may have gone.
$(SQL_INSTALL) $(SQL_UPGRADES): $(shell find sql) scripts/make-sql mk/sql.mk

$(SQL_INSTALL):
	@mkdir -p $(@D)
	scripts/make-sql $(SQL_FUNCTIONS) >$@.part && mv $@.part $@

$(SQL_UPGRADES): build/$(EXTENSION)--%--$(EXTVERSION).sql:
	@mkdir -p $(@D)
	scripts/make-sql --from $* $(SQL_FUNCTIONS) >$@.part && mv $@.part $@
