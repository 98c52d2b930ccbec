# Everything is installed into .venv. Another interpreter: make PYTHON=python3.12 demo
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := .venv/bin/python -m pip --disable-pip-version-check
NATIVE := $(shell find ngram -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi' -o -name '*.h')
CYTHON := $(filter-out %.h,$(NATIVE))
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile --max-worker-restart 0
PYTEST := "$(BIN)/pytest" $(PARALLEL)
NEWEST ?= python3.14
TESTS ?= tests
# KenLM's clients, with only the dependencies that the tests reach.
CLIENTS := 'pyctcdecode>=0.5,<0.6' pygtrie 'datatrove>=0.10,<0.11' fasteners loguru
LOWEST := .venv/bin/uv pip install --quiet --python build/lowest --resolution lowest-direct

# Every Hypothesis test has the mark `hypothesis`. The other words match names of files and tests.
# The page's tests are left out, since a browser does not start under the sanitizers.
SANITIZED := hypothesis or propert or scanner or store or arpa or budget or completion or merge \
	or mixing or vectorizer

# spaCy's English model is not on PyPI. Without it, the tests of tags are skipped, or with CI set fail.
TAGGER := $(if $(shell command -v micromamba)$(CI),.venv/has-tagger)

# The ibus extra compiles against system libraries. Without them, the desktop's tests are skipped, or with CI set fail.
IBUS := $(if $(shell pkg-config --exists gobject-introspection-1.0 cairo 2>/dev/null && echo yes)$(CI),.venv/has-ibus)

# Without the web runtime, the tests of `ngram site` in a browser are skipped, or with CI set fail.
WEB := $(if $(wildcard dist/ngram-web-*.zip),web)

.PHONY: demo install web test lint test-pretrained test-sanitized test-install test-newest test-lowest clean

# The first prediction also prepares the starter model.
demo: install .venv/has-words
	.venv/bin/ngram predict "i want to"

install: .venv/has-package

web:
	$(PYTHON) scripts/build_web.py

test: install .venv/has-test .venv/has-clients .venv/has-train $(TAGGER) $(IBUS) $(WEB)
	$(PYTEST) $(TESTS)

test-pretrained: install .venv/has-test
	"$(BIN)/pytest" -m pretrained tests/neural

lint: install .venv/has-lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(CYTHON)
	.venv/bin/mypy

# The checked build stands beside the plain one. grep proves that it is the one imported.
# Python is not built with the sanitizers: their library is preloaded, with the C++ one whose
# exceptions it intercepts. A report aborts, so that no test can take it for a refusal.
test-sanitized: install .venv/has-test $(TAGGER)
	rm -rf build
	NGRAM_CHECKED=1 $(PIP) install --quiet --no-deps --target build/checked .
	cd build/checked && export PYTHONPATH="$$PWD" PYTHONMALLOC=malloc \
		ASAN_OPTIONS=abort_on_error=1:detect_leaks=0 \
		UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
		LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" && \
	"$(BIN)/python" -P -c 'import ngram._core as core; print(core.__file__)' | grep /build/checked/ && \
	$(PYTEST) --capture sys -k "($(SANITIZED)) and not test_page" ../../tests

test-install: .venv/has-pip
	.venv/bin/python scripts/check_install.py $(WAYS)

# Each Python has its own names for compiled modules, so they stand side by side in the tree.
test-newest:
	$(NEWEST) -m venv --clear build/newest
	build/newest/bin/pip install --quiet --group test --editable '.[all]'
	build/newest/bin/pip install --quiet --no-deps $(CLIENTS)
	build/newest/bin/pytest $(PARALLEL) $(TESTS)

# Everything that pyproject.toml names, build tools included, at the lowest version that it allows.
test-lowest: .venv/has-pip
	$(PIP) install --quiet 'uv>=0.8'
	.venv/bin/python -m venv --clear --without-pip build/lowest
	.venv/bin/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' | \
		$(LOWEST) -r - -r pyproject.toml --all-extras --group test
	$(LOWEST) --no-deps --no-build-isolation --editable .
	build/lowest/bin/pytest $(PARALLEL) $(TESTS)

clean:
	rm -rf .venv .web build dist *.egg-info
	find ngram -name '*.so' -delete

.venv/has-pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet 'pip>=25.1'
	@touch $@

.venv/has-package: .venv/has-pip pyproject.toml setup.py $(NATIVE)
	@echo "Compiling and installing into .venv; this takes about a minute."
	$(PIP) install --quiet --editable .
	@.venv/bin/python -m compileall -q ngram
	@touch $@

.venv/has-words: .venv/has-package
	$(PIP) install --quiet 'ngram-predict[words]'
	@touch $@

# The package is built by then; only what its extras require is added.
.venv/has-test .venv/has-lint: .venv/has-%: .venv/has-package
	$(PIP) install --quiet --group $* 'ngram-predict[all]'
	@touch $@

# The tests are run with this version of PyTorch.
.venv/has-train: .venv/has-package
	$(PIP) install --quiet 'ngram-predict[train]' torch==2.13.0
	@touch $@

.venv/has-ibus: .venv/has-package
	$(PIP) install --quiet 'ngram-predict[ibus]'
	@touch $@

# Without pyctcdecode's pin, so that its tests run on today's numpy. test-lowest has the oldest.
.venv/has-clients: .venv/has-test
	$(PIP) install --quiet --no-deps $(CLIENTS)
	@touch $@

# From conda-forge, into a folder that joins the import path; or else as spaCy's users get it.
.venv/has-tagger: .venv/has-test
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.venv/tagger" \
			--channel conda-forge spacy-model-en_core_web_sm=3.8 && \
		echo "$(CURDIR)/.venv/tagger" > "$$(echo .venv/lib/python*/site-packages)/tagger.pth"; \
	else .venv/bin/python -m spacy download en_core_web_sm; fi
	.venv/bin/python -c 'import en_core_web_sm'
	@touch $@
