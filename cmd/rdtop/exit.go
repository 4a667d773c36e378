package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	exitDone = iota
	exitFailed
	exitUsage
	exitPartial
	exitFailOn
)

// usageError is a wrong command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// partialError is work that finished in part. A [*keyspace.PartialError] counts as one too.
type partialError struct{ error }

// failOnError is a finding as bad as --fail-on.
type failOnError struct{ error }

// exit says in one line what went wrong, if anything did, and returns the exit code.
func exit(stderr io.Writer, err error) int {
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(stderr, "rdtop:", oneLine(err))
	switch {
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.As(err, new(failOnError)):
		return exitFailOn
	case errors.As(err, new(partialError)), errors.As(err, new(*keyspace.PartialError)), errors.Is(err, context.Canceled):
		return exitPartial
	}
	return exitFailed
}

// urlLogin finds the login of a URL that a library quoted, having been given it in the wrong place.
var urlLogin = regexp.MustCompile(`:/+.*@`)

// oneLine makes an error safe to show. Names in it that are spelt already stay as they are.
func oneLine(err error) string {
	text := strings.NewReplacer("\n", "; ", context.Canceled.Error(), "stopped").Replace(strings.TrimSpace(err.Error()))
	pieces := strings.Split(urlLogin.ReplaceAllString(text, "://***@"), `\`)
	for i, piece := range pieces {
		pieces[i] = keyspace.Spell(piece)
	}
	return strings.Join(pieces, `\`)
}

// rewordFlagError replaces the flag parser's errors that name Go's functions, or that would quote
// a password given to the wrong flag.
func rewordFlagError(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		return errors.New("unknown flag: -" + unknown.GetSpecifiedName())
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		switch flag := invalid.GetFlag(); flag.Value.Type() {
		case "bool":
			return fmt.Errorf("--%s takes no value", flag.Name)
		case "int", "int64":
			return fmt.Errorf("--%s takes a whole number in plain digits", flag.Name)
		}
	}
	return err
}
