VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/rdtop/root.go)

.PHONY: build demo test lint bench dist

build:
	CGO_ENABLED=0 go build -o bin/rdtop ./cmd/rdtop

# make demo SCENARIO=big-key
demo: build
	@server=$$(scripts/server) && RDTOP_SERVER=$$server bin/rdtop demo $(SCENARIO)

# make test TESTFLAGS='-race -run Undo'
test:
	@server=$$(scripts/server) && RDTOP_SERVER=$$server go test -timeout 30m $(TESTFLAGS) ./...

lint:
	golangci-lint run --build-tags browser,manual ./...
	go vet -tags browser,manual ./...

# make bench BENCHFLAGS=-help
bench: build
	go run ./internal/bench $(BENCHFLAGS)

dist:
	scripts/dist $(VERSION)
