# gsql needs no C toolchain to build; only the benchmark's DuckDB does.
export CGO_ENABLED ?= 0

GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint bench

build:
	go build -o gsql ./cmd/gsql

test:
	go test -timeout 30m ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# For example: make bench BENCH='-device cpu,gpu operators tpch:10'
BENCH ?= operators:1M tpch:0.1

bench:
	cd tests/bench && CGO_ENABLED=1 go build -o ../../bin/bench .
	bin/bench $(BENCH)
