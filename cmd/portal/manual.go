//go:build manual

package main

import (
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Only the build that packages the portal has this command, since its Markdown libraries would slow every start.
func init() {
	packagingCommands = append(packagingCommands, &cobra.Command{
		Use:     "manual DIR",
		Short:   "Write the manual pages",
		Example: "  portal manual man1",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			helpToMarkdown(root)
			return doc.GenManTree(root, &doc.GenManHeader{Source: "GPU Portal", Manual: "GPU Portal"}, args[0])
		},
	})
}

var indentedLines = regexp.MustCompile(`(?m)(^  .*\n?)+`)

// helpToMarkdown keeps tables and commands from being run together as prose.
func helpToMarkdown(cmd *cobra.Command) {
	cmd.Long = indentedLines.ReplaceAllString(cmd.Long+"\n", "\n```\n$0```\n")
	if cmd.Long == "\n" {
		cmd.Long = cmd.Short
	}
	for _, child := range cmd.Commands() {
		helpToMarkdown(child)
	}
}
