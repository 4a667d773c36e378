package main

import (
	"context"
	"errors"
	"io"
	"os"
)

// openInput opens a file, or standard input for "-". Its error does not repeat the path.
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	file, err := os.Open(path)
	return file, errors.Unwrap(err)
}

// interruptibly runs a read that a silent pipe could block for ever. When the context ends the
// read is abandoned, so the caller must be about to exit.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
