package main

import "github.com/spf13/cobra"

func newSiteCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "site",
		Short: "Check, import, export and list sites",
		Example: `  portal site list
  portal site export SITE > site.yaml
  portal site check site.yaml
  portal site import site.yaml`,
	}, newSiteCheckCommand(), newSiteFromSchedulerCommand(), newSiteBacktestCommand(),
		newSiteImportCommand(), newSiteExportCommand(), newSiteListCommand())
}
