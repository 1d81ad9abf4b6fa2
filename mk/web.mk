# The flame graph page and the gateway's, put together from src/web and embedded, with POSIX tools alone.

# Joined into one script, so each comes after those that it imports, each
# import is one line, and no two modules may declare the same name.
VIEWER_SCRIPTS = $(patsubst %,src/web/flame/%.js, \
	dom format profile trees paths layout colours paint tooltip graph table search viewer theme)
PAGE_SCRIPTS = $(VIEWER_SCRIPTS) src/web/page/page.js
PAGE_STYLES = src/web/flame/flame.css src/web/page/page.css

build/web/page.html: src/web/page/page.html $(PAGE_SCRIPTS) $(PAGE_STYLES) mk/web.mk
	@mkdir -p $(@D)
	sed '/^import /d' $(PAGE_SCRIPTS) >$(@D)/page.js
	cat $(PAGE_STYLES) >$(@D)/page.css
	sed -e '/@SCRIPT@/r $(@D)/page.js' -e '/@SCRIPT@/d' \
		-e '/@STYLE@/r $(@D)/page.css' -e '/@STYLE@/d' $< >$@

# The bytes of a file as a C string, which compilers and linters read far faster than numbers.
quote_bytes = od -A n -v -t o1 $(1) | sed -e 's/ *\([0-7][0-7]*\) */\\\1/g' -e 's/.*/"&"/'
embed_bytes = mkdir -p $(@D) && $(call quote_bytes,$<) >$@

build/web/%.inc: build/web/%.html
	$(embed_bytes)

# The gateway serves these as they are.  Each is a row of the table in src/gateway/protocols/web/page.c.
GATEWAY_ASSETS = $(sort $(wildcard src/web/app/* src/web/flame/*)) src/web/page/page.css

build/web/assets.inc: $(GATEWAY_ASSETS) mk/web.mk
	@mkdir -p $(@D)
	for file in $(GATEWAY_ASSETS); do \
		echo "{\"$${file#src/web/}\","; $(call quote_bytes,$$file); echo '},'; \
	done >$@
