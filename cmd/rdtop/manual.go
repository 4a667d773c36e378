//go:build manual

package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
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
			// The help of cobra's own command holds shell code, which quoting would spoil.
			completion, _, _ := root.Find([]string{"completion"})
			root.RemoveCommand(completion)
			quoteMarkdown(root)
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "rdtop " + root.Version, Manual: "rdtop manual"}, args[0])
		},
	}
}

// quoteMarkdown keeps the generator, which reads help as Markdown, from dropping <n> as a tag.
func quoteMarkdown(cmd *cobra.Command) {
	quote := strings.NewReplacer("<", `\<`, "*", `\*`).Replace
	cmd.Long = quote(cmd.Long)
	cmd.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = quote(flag.Usage) })
	for _, child := range cmd.Commands() {
		quoteMarkdown(child)
	}
}

func init() { commands = append(commands, newManualCommand) }
