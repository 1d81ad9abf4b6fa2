# What is released.  Both the archive and the packages are made from the last commit.

DIST_FOLDER = build
DIST_NAME = $(EXTENSION)-$(EXTVERSION)

.PHONY: freeze dist deb test-install

# What later versions are tested against.  See docs/internals/releasing.md.
freeze:
	@scripts/install-deps build test
	@scripts/with-server node test/releases/freeze.js

# For PGXN.
dist:
	@mkdir -p build '$(DIST_FOLDER)'
	sed 's/@VERSION@/$(EXTVERSION)/' META.json.in >build/META.json
	git archive --prefix=$(DIST_NAME)/ --add-file=build/META.json \
		--output='$(DIST_FOLDER)/$(DIST_NAME).zip' HEAD

# In a copy, because a package build cleans its tree.
deb:
	@scripts/install-deps build deb
	rm -rf build/deb && mkdir -p build/deb
	git archive --prefix=$(DIST_NAME)/ HEAD | tar -x -C build/deb
	sed -e 's/@VERSION@/$(EXTVERSION)/' -e "s/@DATE@/$$(git log -1 --format=%cD)/" \
		debian/changelog.in >build/deb/$(DIST_NAME)/debian/changelog
	cd build/deb/$(DIST_NAME) && unset MAKEFLAGS MAKELEVEL PG_CONFIG && \
		pg_buildext updatecontrol && dpkg-buildpackage --no-sign
	lintian --fail-on error,warning build/deb/*.changes

test-install:
	@scripts/install-deps debootstrap
	@test/install/run $(ONLY)
