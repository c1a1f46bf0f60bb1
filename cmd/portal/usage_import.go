package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func newUsageImportCommand() *cobra.Command {
	flags := databaseFlags{creates: unlessForPortal}
	var siteID string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import --site SITE FILE…",
		Short: "Price finished runs and put them into the ledger",
		Long: `Price finished runs and put them into the ledger. A run that is there already is not charged again,
so files may overlap, and an import that was stopped can be run again.

` + accountingFiles,
		Example: `  portal usage import --site SITE /var/spool/pbs/server_priv/accounting/202610*
  sacct -a -X -D --json -S 2026-10-01 | portal usage import --site SITE --json -`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if siteID == "" {
				return errors.New("give --site; see portal site list")
			}
			return withStores(cmd, &flags, func(all stores.Stores) error {
				s, found := all.Catalog.Site(siteID, time.Now())
				if !found {
					return fmt.Errorf("there is no site %s; see portal site list", job.Quote(siteID))
				}
				isProject, err := all.Projects.IsProject(cmd.Context(), access.Operator(), s.ID)
				if err != nil {
					return err
				}
				report, err := importFiles(cmd, all.Ledger, usage.Import{Site: s.ID, IsProject: isProject}, paths)
				if err != nil && !errors.Is(err, errInputFault) {
					if report.Imported > 0 {
						err = fmt.Errorf("%w; %s went in, and the same command adds the rest", err, job.Count(report.Imported, "run"))
					}
					return err
				}
				return cmp.Or(printImport(cmd.OutOrStdout(), report, s.Unit, asJSON), err)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&siteID, "site", "", "the `SITE` whose scheduler wrote the files")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func importFiles(cmd *cobra.Command, ledger *usage.Ledger, into usage.Import, paths []string) (usage.Report, error) {
	var total usage.Report
	err := eachAccountingFile(cmd, paths, func(in *accountingInput) error {
		into.Diagnostic = func(p usage.Diagnostic) { in.report(p.Line, p.Message, p.Kind != usage.Notice) }
		var otherServer string
		into.OtherServer = func(name string) bool {
			otherServer = name
			return true
		}
		report, err := ledger.ImportFile(cmd.Context(), into, in)
		total.Add(report)
		if otherServer != "" && report.Imported > 0 {
			in.say(fmt.Sprintf("%s: warning: %s has no server or cluster %s, whose runs went in all the same", in.name, into.Site, job.Quote(otherServer)))
		}
		return err
	})
	return total, err
}

func printImport(out io.Writer, r usage.Report, unit string, asJSON bool) error {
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
		}{r.Imported, r.Duplicates, r.Unmatched, r.RejectedRows, r.Charged.In(unit), unit, otherUnits, r.Unpriced, r.Flagged, r.Filled, r.Disagreements})
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Imported %s, charged %s.\n", job.Count(r.Imported, "run"), strings.Join(charged, " and "))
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
		{"Rejected rows", r.RejectedRows},
	} {
		if line.count > 0 {
			fmt.Fprintf(&text, "%s: %s\n", line.label, job.Number(line.count))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
