# Remakes the fixtures of tests/io, and has NumPy, safetensors and PyTorch read back what we write.
# PYTHON needs numpy, safetensors, torch and pillow. `make test` needs none of them.
PYTHON ?= python3

.PHONY: io-fixtures
io-fixtures:
	$(PYTHON) tests/io/generate_fixtures.py
	$(PYTHON) tests/io/generate_torch_fixtures.py
	node tests/io/write-fixtures.js
	$(PYTHON) tests/io/read_back.py
