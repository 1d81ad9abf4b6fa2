# profilex-gateway, as a program of mk/tools.mk.
#
# Its wire schemas are in proto/gateway, apart from those that the extension links.

GATEWAY_PROTO_SRCS = $(patsubst %.proto,build/%.pb-c.c,$(sort $(wildcard proto/gateway/*.proto)))
GATEWAY_HDRS = $(GATEWAY_PROTO_SRCS:.c=.h) build/gateway/schema.graphql.inc build/web/assets.inc

profilex-gateway_SRCS = $(sort $(wildcard src/gateway/*.c src/gateway/*/*.c src/gateway/*/*/*.c src/wire/*.c)) \
	$(GATEWAY_PROTO_SRCS) \
	$(addprefix src/core/base/,arena.c buffer.c cursor.c host.c text.c work.c)
profilex-gateway_LIBS = -lmicrohttpd -lgrpc -lgpr -ljansson -lpq -lprotobuf-c -ldeflate -lz -lm -pthread

# These need only a host, so the unit tests link them too.
GATEWAY_PARSER_SRCS = src/gateway/http/multipart.c $(sort $(wildcard src/gateway/graphql/*.c))

build/gateway/schema.graphql.inc: src/gateway/protocols/skywalking/schema.graphql mk/web.mk
	$(embed_bytes)

SANITIZED_GATEWAY = build/sanitized/bin/profilex-gateway

.PHONY: serve demo-cluster sanitized-gateway test-gateway-sanitized test-panels

serve:
	@scripts/install-deps build
	@scripts/with-server scripts/serve --http '$(or $(PORT),12800)'

sanitized-gateway:
	@$(MAKE) -s $(PARALLEL) TOOLS_BUILD=build/sanitized TOOLS_CFLAGS='$(UNIT_CFLAGS)' $(SANITIZED_GATEWAY)

demo-cluster:
	@scripts/install-deps build shards
	@scripts/with-server scripts/demo-cluster --http '$(or $(PORT),12800)'

# The tests named test/e2e/gateway_*, against a build with ASan and UBSan.
test-gateway-sanitized:
	@scripts/install-deps build test
	@$(MAKE) -s sanitized-gateway
	@PROFILEX_GATEWAY=$(CURDIR)/$(SANITIZED_GATEWAY) $(MAKE) -s test ONLY='test/e2e/gateway_*'

# Grafana's flame graph and Perses's plugin, on the gateway's answers.
test-panels:
	@scripts/install-deps build test
	@cd test/panels && npm ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund
	@scripts/with-server -c fsync=off node --test test/panels/panels.test.js
