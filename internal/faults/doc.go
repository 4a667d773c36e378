// Package faults holds only tests. They check the promise that jobs make: whenever rdtop, the
// connection or a server dies, each key that rdtop removed or gave a TTL can be had back with
// the value that it had then.
//
// A round runs the real binary against real servers, beside a writer, and breaks things at
// random moments. Its seed fixes the data, the job and the faults, but not the scheduling.
// The rounds have consecutive seeds, and need Linux:
//
//	RDTOP_FAULT_SEED=1000 RDTOP_FAULT_ROUNDS=500 go test -v -timeout 1h ./internal/faults
//
// With RDTOP_TEST_SERVERS, each side of a round takes one of those servers.
package faults
