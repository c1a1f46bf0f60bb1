package main

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/site/sitefile"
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

func newSiteExportCommand() *cobra.Command {
	var database databaseFlags
	cmd := &cobra.Command{
		Use:     "export SITE",
		Short:   "Print the revision in force as a site file",
		Example: `  portal site export SITE > site.yaml`,
		Args:    takesOne("SITE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCatalog(cmd, &database, func(_ *postgres.DB, sites *catalog.Catalog) error {
				s, found := sites.Site(args[0], time.Now())
				if !found {
					return fmt.Errorf("there is no site %s; see portal site list", job.Quote(args[0]))
				}
				data, err := sitefile.Marshal(s)
				if err == nil {
					_, err = cmd.OutOrStdout().Write(data)
				}
				return err
			})
		},
	}
	database.register(cmd)
	return cmd
}

func newSiteListCommand() *cobra.Command {
	var database databaseFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sites, each with its revision in force",
		Example: `  portal site list
  portal site list --demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withCatalog(cmd, &database, func(_ *postgres.DB, sites *catalog.Catalog) error {
				return listSites(cmd.OutOrStdout(), sites, time.Now())
			})
		},
	}
	database.register(cmd)
	return cmd
}

func listSites(out io.Writer, sites *catalog.Catalog, now time.Time) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SITE\tNAME\tSCHEDULER\tUNIT\tREVISION\tSINCE\tBY")
	for _, s := range sites.Sites(now) {
		r, _ := sites.History(s.ID).At(now)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n",
			s.ID, s.Name, s.Scheduler.Title(), s.Unit, r.Number, r.From.UTC().Format("2006-01-02 15:04 MST"), r.By)
	}
	return table.Flush()
}

func takesOne(argument string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s; see %s --help", argument, cmd.CommandPath())
		}
		return nil
	}
}
