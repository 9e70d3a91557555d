# What follows from the op table, and from the ops' examples.
PYTHON ?= python3

.PHONY: reference op-fixtures
# The signatures in the manual, and the ops' types.
reference:
	@node tools/reference/main.js

# Records what PyTorch gives for each example. PYTHON must have torch, numpy and einops.
op-fixtures:
	@node tests/ops/list-examples.js $(EXAMPLES) | $(PYTHON) tests/ops/record_pytorch.py
