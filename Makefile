# gsql needs no C toolchain to build; only the benchmark's DuckDB does.
export CGO_ENABLED ?= 0

GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint

build:
	go build -o gsql ./cmd/gsql

test:
	go test -timeout 30m ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
