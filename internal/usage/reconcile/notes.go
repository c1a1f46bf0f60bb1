package reconcile

import (
	"maps"
	"slices"

	"gpuportal/internal/scheduler/slurm/sreport"
)

// notes say what was left out, and where to look for what is unexplained.
func (t *tally) notes() []string {
	has := func(cause Cause) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(t.accounts)), func(a *accountTally) bool { return a.parts[cause] != nil })
	}
	notes := []string{}
	for _, note := range [...]struct {
		applies bool
		words   string
	}{
		{t.TRES != sreport.Billing, "Time is compared here, and not charges. For charges, compare a report made with -T billing."},
		{len(t.otherClusters) > 0, "The report's rows for " + names(t.otherClusters) + " are left out, since the site has no such cluster."},
		{len(t.otherServers) > 0, "The ledger's runs on " + names(t.otherServers) + " are left out, since the report has no rows for them."},
		{t.Subtotals, "The report has no rows for users, so each account's figure includes its sub-accounts."},
		{t.rolledUp.Before(t.End), "The period has not ended. Slurm adds up use each hour, so the report is taken to run to " + t.site.Moment(t.rolledUp) + "."},
		{has(Missing), "For runs that the ledger lacks, import sacct's records of the period again. " +
			"Slurm also counts the idle time of a reservation, and running jobs, which the portal knows only from a collector."},
		{has(Extra), "For runs that the report lacks, check that it was not limited by accounts= or users=, and have Slurm add up the period again with sacctmgr rollup."},
	} {
		if note.applies {
			notes = append(notes, note.words)
		}
	}
	return notes
}
