# The flame graph page and the gateway's, put together from src/web and embedded, with POSIX tools alone.

PAGE_SCRIPTS = $(wildcard src/web/flame/*.js) src/web/page/page.js
PAGE_STYLES = src/web/flame/flame.css src/web/page/page.css

link_modules = awk -v main=$(1) -f scripts/link-modules.awk

build/web/page.html: src/web/page/page.html $(PAGE_SCRIPTS) $(PAGE_STYLES) scripts/link-modules.awk mk/web.mk
	@mkdir -p $(@D)
	$(call link_modules,src/web/page/page.js) >$(@D)/page.js
	cat $(PAGE_STYLES) >$(@D)/page.css
	sed -e '/@SCRIPT@/r $(@D)/page.js' -e '/@SCRIPT@/d' \
		-e '/@STYLE@/r $(@D)/page.css' -e '/@STYLE@/d' $< >$@

# The bytes of a file as a C string, which compilers and linters read far faster than numbers.
quote_bytes = od -A n -v -t o1 $(1) | sed -e 's/ *\([0-7][0-7]*\) */\\\1/g' -e 's/.*/"&"/'
embed_bytes = mkdir -p $(@D) && $(call quote_bytes,$<) >$@

build/web/%.inc: build/web/%.html
	$(embed_bytes)

APP_STYLES = $(PAGE_STYLES) $(sort $(wildcard src/web/app/*.css))

# Each file of build/web/app is a row of the table in src/gateway/protocols/web/page.c.
build/web/assets.inc: $(wildcard src/web/app/* src/web/flame/*) $(PAGE_STYLES) scripts/link-modules.awk mk/web.mk
	@mkdir -p $(@D)/app
	$(call link_modules,src/web/app/main.js) >$(@D)/app/main.js
	cat $(APP_STYLES) >$(@D)/app/app.css
	cp src/web/app/index.html src/web/app/icon.svg $(@D)/app
	for file in $(@D)/app/*; do \
		echo "{\"$${file#$(@D)/}\","; $(call quote_bytes,$$file); echo '},'; \
	done >$@
