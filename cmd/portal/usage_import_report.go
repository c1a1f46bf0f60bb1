package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// importJSON never adds units up, so an amount in another unit than the site's is apart.
type importJSON struct {
	Imported        int                   `json:"imported"`
	Duplicates      int                   `json:"duplicates"`
	Unmatched       int                   `json:"unmatched"`
	RejectedRows    int                   `json:"rejected_rows"`
	Charged         job.Amount            `json:"charged"`
	Unit            string                `json:"unit"`
	ChargedInOthers map[string]job.Amount `json:"charged_in_other_units,omitempty"`
	Unpriced        int                   `json:"unpriced"`
	Flagged         int                   `json:"flagged"`
	Filled          int                   `json:"filled"`
	Disagreements   int                   `json:"disagreements"`
	HeldBack        int                   `json:"held_back"`
	Import          int                   `json:"import,omitempty"`
	Changed         int                   `json:"changed,omitempty"`
	ChangedBy       map[string]job.Amount `json:"changed_by,omitempty"`
}

func byUnit(amounts usage.Charged) map[string]job.Amount {
	all := map[string]job.Amount{}
	for _, a := range amounts {
		all[a.Unit] = a.Amount
	}
	return all
}

func printImport(out io.Writer, r *usage.Importing, preview bool, unit string, asJSON bool) error {
	others := slices.DeleteFunc(slices.Clone(r.Charged), func(a usage.UnitAmount) bool { return a.Unit == unit })
	if asJSON {
		return json.NewEncoder(out).Encode(importJSON{
			Imported: r.Imported, Duplicates: r.Duplicates, Unmatched: r.Unmatched, RejectedRows: r.RejectedRows,
			Charged: r.Charged.In(unit), Unit: unit, ChargedInOthers: byUnit(others), Unpriced: r.Unpriced, Flagged: r.Flagged, Filled: r.Filled,
			Disagreements: r.Disagreements, HeldBack: r.HeldRuns(), Import: r.Number, Changed: r.Changed, ChangedBy: byUnit(r.ChangedBy),
		})
	}
	headline := "Imported %s, charged %s."
	if preview {
		headline = "This would import %s, and charge %s. Nothing was changed."
	}
	charged := append(usage.Charged{{Unit: unit, Amount: r.Charged.In(unit)}}, others...)
	lines := []string{fmt.Sprintf(headline, job.Count(r.Imported, "run"), charged.Exact())}
	if r.Changed > 0 {
		lines = append(lines, r.Changes())
	}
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
			lines = append(lines, line.label+": "+job.Number(line.count))
		}
	}
	if r.Number != 0 {
		lines = append(lines, fmt.Sprintf("This is import %d.", r.Number))
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}
