//go:build manual

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The manual command is only in the build that makes a release, which keeps its libraries out of rdtop.
func newManualCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:    "manual FOLDER",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "rdtop " + root.Version, Manual: "rdtop manual"}, args[0])
		},
	}
}

func init() { commands = append(commands, newManualCommand) }
