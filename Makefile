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

# make bench BENCHFLAGS=-help. The peers need Redis 8.8's redis-cli, and a dump by Redis 7.0.
bench:
	@server=$$(scripts/server redis-server=8.8.0) && old=$$(scripts/server redis-server=7.0.12) && \
		PATH=$$(dirname "$$server"):$$PATH go run ./internal/bench -servers "$$server" -dump-server "$$old" $(BENCHFLAGS)

dist:
	scripts/dist $(VERSION)
