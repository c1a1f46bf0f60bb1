package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newSiteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "site",
		Short: "Check, import, export and list sites",
		Example: `  portal site list
  portal site export SITE > site.yaml
  portal site check site.yaml
  portal site import site.yaml`,
		// A command that cannot be run would answer a mistyped subcommand with its help and status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSiteCheckCommand(), newSiteFromSchedulerCommand(), newSiteImportCommand(), newSiteExportCommand(), newSiteListCommand())
	return cmd
}

func takesOne(argument string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s; see %s --help", argument, cmd.CommandPath())
		}
		return nil
	}
}
