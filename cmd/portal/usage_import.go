package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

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
  sacct -a -X -D --json -S 2026-10-01 | portal usage import --site SITE --json -`,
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

func printImport(out io.Writer, r *usage.Importing, preview bool, unit string, asJSON bool) error {
	// Units are never added up, so a rate in another unit than the site's is shown apart.
	charged := []string{r.Charged.In(unit).ExactIn(unit)}
	otherUnits := map[string]job.Amount{}
	for _, c := range r.Charged {
		if c.Unit != unit {
			charged = append(charged, c.Amount.ExactIn(c.Unit))
			otherUnits[c.Unit] = c.Amount
		}
	}
	if asJSON {
		return json.NewEncoder(out).Encode(struct {
			Imported      int                   `json:"imported"`
			Duplicates    int                   `json:"duplicates"`
			Unmatched     int                   `json:"unmatched"`
			RejectedRows  int                   `json:"rejected_rows"`
			Charged       job.Amount            `json:"charged"`
			Unit          string                `json:"unit"`
			OtherUnits    map[string]job.Amount `json:"charged_in_other_units,omitempty"`
			Unpriced      int                   `json:"unpriced"`
			Flagged       int                   `json:"flagged"`
			Filled        int                   `json:"filled"`
			Disagreements int                   `json:"disagreements"`
			HeldBack      int                   `json:"held_back"`
			Import        int                   `json:"import,omitempty"`
		}{r.Imported, r.Duplicates, r.Unmatched, r.RejectedRows, r.Charged.In(unit), unit, otherUnits, r.Unpriced, r.Flagged, r.Filled, r.Disagreements, r.HeldRuns(), r.Number})
	}
	var text strings.Builder
	headline := "Imported %s, charged %s.\n"
	if preview {
		headline = "This would import %s, and charge %s. Nothing was changed.\n"
	}
	fmt.Fprintf(&text, headline, job.Count(r.Imported, "run"), strings.Join(charged, " and "))
	for _, line := range [...]struct {
		label string
		count int
	}{
		{"With no price yet", r.Unpriced},
		{"Priced, but with no project yet", r.Unmatched - r.Unpriced},
		{"Billed by Slurm at another rate than the portal's", r.Flagged},
		{"Duplicates", r.Duplicates},
		{"Duplicates that added facts", r.Filled},
		{"Duplicates that disagree with the ledger", r.Disagreements},
		{"Held back", r.HeldRuns()},
		{"Rejected rows", r.RejectedRows},
	} {
		if line.count > 0 {
			fmt.Fprintf(&text, "%s: %s\n", line.label, job.Number(line.count))
		}
	}
	if r.Number != 0 {
		fmt.Fprintf(&text, "This is import %d.\n", r.Number)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
