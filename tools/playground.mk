# The browser playground. It bundles the committed core, so it needs Node and no compiler.
PLAYGROUND := demo/playground
PLAYGROUND_PACKAGES := $(PLAYGROUND)/node_modules/.package-lock.json

$(PLAYGROUND_PACKAGES): $(PLAYGROUND)/package-lock.json
	@command -v npm >/dev/null || { echo "The playground needs Node 20 or later, with npm: https://nodejs.org" >&2; exit 1; }
	@echo "Installing the playground's npm packages into $(PLAYGROUND)/node_modules"
	@cd $(PLAYGROUND) && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

.PHONY: demo site playground-calls test-playground typecheck-playground
demo: $(PLAYGROUND_PACKAGES)
	@node $(PLAYGROUND)/serve.js $(PORT)

site: $(PLAYGROUND_PACKAGES)
	@node $(PLAYGROUND)/site.js build/site

playground-calls: $(PLAYGROUND_PACKAGES)
	@node tests/playground/list-calls.js

test-playground: site
	@$(NODE_TEST) $(wildcard tests/playground/*.test.js)

typecheck-playground: $(PLAYGROUND_PACKAGES)
	@npx --no-install tsc -p $(PLAYGROUND)
