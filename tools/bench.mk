# The benchmark. Its peers are installed in bench/, apart from the package's own dependencies.
# BENCH picks what to run, as in `make bench BENCH="core --filter transpose"`.
.PHONY: bench bench-docs bench-types bench-setup
bench: bench-setup
	PYTHON="$(PYTHON)" node bench/main.js $(BENCH)

# Also rewrites the figures in docs/performance.md and the README, and the chart.
bench-docs: bench-setup
	PYTHON="$(PYTHON)" node bench/main.js --write

bench-types: bench-setup
	npx tsc -p bench

bench-setup: bench/node_modules/.package-lock.json
	@$(SETUP)

bench/node_modules/.package-lock.json: bench/package-lock.json
	@echo "Installing the benchmark's peers into bench/node_modules"
	npm ci --prefix bench --no-audit --no-fund
	@touch $@
