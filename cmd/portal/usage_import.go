package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func newUsageImportCommand() *cobra.Command {
	flags := databaseFlags{creates: unlessForPortal}
	var into usage.Import
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import --site SITE FILE…",
		Short: "Price finished runs and put them into the ledger",
		Long: `Price finished runs and put them into the ledger. A run that is there already is not charged again,
so files may overlap, and an import that was stopped can be run again. Each import has a number, with which portal usage void
undoes it. Runs of another cluster, and runs that end in the future, are held back.

` + accountingFiles,
		Example: `  portal usage import --site SITE /var/spool/pbs/server_priv/accounting/202610*
  sacct -a -D --json -S 2026-10-01 | portal usage import --site SITE --json -`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return withSite(cmd, &flags, into.Site, func(all stores.Stores, s *site.Site) (err error) {
				if into.IsProject, err = all.Projects.IsProject(cmd.Context(), access.Operator(), s.ID); err != nil {
					return err
				}
				done, err := importFiles(cmd, all.Ledger, into, paths)
				if err != nil && !errors.Is(err, errInputFault) {
					if done != nil && done.Number != 0 {
						err = fmt.Errorf("%w; %s went in as import %d, and the same command adds the rest", err, job.Count(done.Imported, "run"), done.Number)
					}
					return err
				}
				warnOfHeld(cmd, done.Held)
				return cmp.Or(printImport(cmd.OutOrStdout(), done, into.Preview, s.Unit, asJSON), err)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&into.Site, "site", "", "the `SITE` whose scheduler wrote the files")
	cmd.Flags().BoolVar(&into.Preview, "preview", false, "say what the import would do, and change nothing")
	cmd.Flags().StringSliceVar(&into.OwnServers, "cluster", nil, "take the runs of the cluster or PBS server `NAME` as the site's own")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func importFiles(cmd *cobra.Command, ledger *usage.Ledger, into usage.Import, paths []string) (*usage.Importing, error) {
	var file *accountingInput
	into.Diagnostic = func(p usage.Diagnostic) { file.report(p.Line, p.Message, p.Kind != usage.Notice) }
	importing, err := ledger.Begin(into)
	if err != nil {
		return nil, err
	}
	err = eachAccountingFile(cmd, paths, func(in *accountingInput) error {
		file = in
		_, err := importing.File(cmd.Context(), in.name, in)
		return err
	})
	return importing, cmp.Or(importing.Finish(cmd.Context()), err)
}

func warnOfHeld(cmd *cobra.Command, all []usage.Held) {
	for _, held := range all {
		warning := fmt.Sprintf("warning: held back %s, such as job %s. %s", job.Count(held.Runs, "run"), held.Example, held.Why())
		if held.Cause == usage.OtherCluster {
			warning += " If it is this site's, name it among the site's servers, or give --cluster."
		}
		cmd.PrintErrln(escapeControls(warning))
	}
}
