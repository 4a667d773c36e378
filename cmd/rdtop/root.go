package main

import (
	"github.com/spf13/cobra"
)

// version is the release that this source is, or leads up to. The Makefile reads it from here.
const version = "0.1.0"

var commands = []func(*app) *cobra.Command{
	newDemoCommand, newScanCommand, newDoctorCommand, newDiffCommand, newCapacityCommand, newReportCommand,
	newDeleteCommand, newExpireCommand, newMoveCommand, newUndoCommand, newResumeCommand, newJobsCommand,
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "rdtop [TARGET]",
		Short: "Find what fills a Redis or Valkey server, and clean it up safely",
		Long: `Find what fills a Redis or Valkey server, and clean it up safely.

TARGET is a redis://, rediss://, valkey:// or valkeys:// URL, host:port, a unix
socket, a name from targets.toml, or a dump file (- for standard input).
The default is 127.0.0.1:6379.`,
		Args:          cobra.MaximumNArgs(1),
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(rewordFlagError)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	// Declared here so that cobra leaves -h to mean the host, as in redis-cli.
	root.PersistentFlags().Bool("help", false, "show this help")
	a.connection.register(root.PersistentFlags())
	addWatch(a, root)
	for _, newCommand := range commands {
		root.AddCommand(newCommand(a))
	}
	return root
}
