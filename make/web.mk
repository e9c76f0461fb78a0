# The browser table. Its build is committed, so that installing the server needs no Node.

WEB := clients/web
WEB_DEPS := $(WEB)/node_modules/.package-lock.json

.PHONY: web web-packages lint-web

$(WEB_DEPS): $(WEB)/package-lock.json
	cd $(WEB) && npm ci
	touch $@

web-packages: $(WEB_DEPS)

web: $(WEB_DEPS) ## build the browser table into the server's package
	cd $(WEB) && npm run --silent build

lint: lint-web

lint-web: $(WEB_DEPS)
	cd $(WEB) && npm run --silent lint
