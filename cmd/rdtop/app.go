package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// app is what every command shares: the standard streams and the connection flags.
type app struct {
	stdin, stdout, stderr *os.File
	connection            connectionFlags
}

// execute runs a command line, and returns its exit code.
func (a *app) execute(ctx context.Context, args []string) int {
	root := newRootCommand(a)
	root.SetArgs(args)
	accepted := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseEmpty(cmd.Flags()))
		accepted = err == nil
		return err
	}
	err := root.ExecuteContext(ctx)
	if err != nil && !accepted {
		err = usageError{err}
	}
	return exit(a.stderr, err)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// attended reports whether a person can see a question and answer it.
func (a *app) attended() bool { return isTerminal(a.stdin) && isTerminal(a.stderr) }
