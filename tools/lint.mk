# Formatters and linters see all code; the type checker sees the source, without the tests.
C_FILES = $(shell find $(wildcard include src tests demo bench tools) -name node_modules -prune -o \
  \( -name '*.[ch]' -o -name '*.inc' \) -print)
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c,$(C_FILES)))

LINTERS := lint-format lint-biome typecheck typecheck-playground bench-types lint-tidy
.PHONY: lint format $(LINTERS)

lint:
	@$(SETUP) wasi-libc clang-format clang-tidy
	@$(MAKE) $(IN_PARALLEL) $(LINTERS)
	@echo "All linters passed: $(LINTERS)"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-biome:
	@npx --no-install biome ci --error-on-warnings

typecheck:
	@npx --no-install tsc

lint-tidy: $(TIDY_TARGETS)

# The library is read as it ships, with wasm's SIMD and 32-bit pointers.
tidy/src/%: TIDY_TARGET = $(WASI)
tidy/%: %
	@report=$$(clang-tidy --quiet $< -- $(TIDY_TARGET) $(C_FLAGS) 2>&1) || { echo "$$report"; exit 1; }

format:
	@$(SETUP) clang-format
	@clang-format -i $(C_FILES)
	@npx --no-install biome check --write
