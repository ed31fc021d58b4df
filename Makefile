# gsql needs no C toolchain to build; only the Python wheel and the benchmark's DuckDB do.
export CGO_ENABLED ?= 0

GOLANGCI_LINT ?= golangci-lint

# The linter's cache holds absolute paths, so one that another checkout filled gives false findings.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

.PHONY: build test test-gpu test-race lint bench dist

build:
	go build -o gsql ./cmd/gsql

# The longest package starts first, the tools collect less garbage than the tests do, and vetting is left to lint.
test:
	GOGC=300 go test -exec 'env -u GOGC' -vet=off -timeout 30m ./tests ./...

# Needs a card and compute-sanitizer. For example: make test-gpu PARTS='generated sanitizers'
test-gpu: bin/gsql.test
	tests/test-gpu.sh $(PARTS)

# On a host with no Go, run tests/test-gpu.sh with a copy of this binary.
.PHONY: bin/gsql.test
bin/gsql.test:
	go test -c -ldflags '-s -w' -o $@ ./tests

# The race detector needs cgo, though gsql does not.
test-race:
	CGO_ENABLED=1 go test -race -timeout 30m . ./catalog/... ./exec/cpu ./engine ./remote ./tests/durable
	CGO_ENABLED=1 go test -race -timeout 30m -run 'Concurrent|GoldenOnCPU|GeneratedOnCPU|GPUSplits|InTheBackground' ./tests

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	export CGO_ENABLED=1 && go vet ./integrations/... && $(GOLANGCI_LINT) run ./integrations/...
	cd tests/bench && export CGO_ENABLED=1 && go vet ./... && $(GOLANGCI_LINT) run ./...

# For example: make bench BENCH='-device cpu,gpu operators tpch:10'
BENCH ?= operators:1M tpch:0.1

bench:
	cd tests/bench && CGO_ENABLED=1 go build -o ../../bin/bench .
	bin/bench $(BENCH)

TARGETS ?= linux-amd64 linux-arm64 linux-amd64-static linux-arm64-static darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

dist:
	scripts/dist dist $(TARGETS)

# These need Java, and a Python with PySpark, pyarrow, pytest, ruff and mypy.
.PHONY: test-spark lint-spark

test-spark: build
	cd integrations/spark && pytest

lint-spark:
	cd integrations/spark && ruff check . && ruff format --check . && mypy

PYTHON ?= python3

.PHONY: wheel test-python lint-python

wheel:
	rm -f dist/gsql-*.whl
	$(PYTHON) integrations/python/backend/gsql_backend.py dist

# These need the Python packages that .ci/run lists. The tests run on the wheel, as pip installs it.
test-python: wheel
	rm -rf bin/python
	$(PYTHON) -m pip install --quiet --no-deps --no-index --target bin/python dist/gsql-*.whl
	cd integrations/python && PYTHONPATH=$(CURDIR)/bin/python $(PYTHON) -m pytest

lint-python:
	cd integrations/python && ruff check . && ruff format --check . && mypy
