PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO := out/demo
DEMO_TERM := out/demo-term

.PHONY: demo demo-term install test test-slow lint verify image-test bench

demo: $(INSTALLED)
	$(BIN)/autograder release grouped-cv
	rm -rf $(DEMO)
	$(BIN)/python examples/sample_class.py $(DEMO)/submissions
	$(BIN)/autograder grade grouped-cv $(DEMO)/submissions --out $(DEMO)/grades
	@echo
	@echo "Open the class in a browser with: $(BIN)/autograder serve $(DEMO)/grades"

demo-term: $(INSTALLED)
	rm -rf $(DEMO_TERM)
	$(BIN)/python examples/sample_term.py $(DEMO_TERM)
	@echo
	@echo "Open the term in a browser with: $(BIN)/autograder serve $(DEMO_TERM)/term"

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/autograder release --check

verify: $(INSTALLED)
	$(BIN)/autograder verify

image-test: $(INSTALLED)
	tests/image/run

# A benchmark exits with 1 where it misses a target, and the others should still run.
bench: $(INSTALLED)
	-$(BIN)/python -m benchmarks.rescore
	-$(BIN)/python -m benchmarks.class_page
	-$(BIN)/python -m benchmarks.term
	-$(BIN)/python -m benchmarks.nbgrader
	-$(BIN)/python -m benchmarks.coach
	-$(BIN)/python -m benchmarks.similarity
	$(BIN)/python -m benchmarks

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[course,web,cluster,dev]"
	touch $@
