package report

import (
	"fmt"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Cautions are the sentences that a reader needs about this report in particular.
func (r *Report) Cautions() []string {
	if len(r.Months) == 0 {
		return []string{"The ledger has no runs for " + r.Asked.Words() + "."}
	}
	var cautions []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			cautions = append(cautions, fmt.Sprintf(format, args...))
		}
	}
	described := usage.DayOf(r.Site.Local(r.Described))
	uncompared := r.Total.Uncompared().Value
	add(r.Asked.First < r.LedgerBegins, "The ledger's first run ended on %s, so available hours are counted from that day.", allocation.Date(r.LedgerBegins))
	add(r.Asked.Last >= usage.DayOf(r.Site.Local(r.LedgerEnds)),
		"The figures stop at %s, when the ledger's latest run ended. Jobs that were still running are missing, so the last days read low.", r.Site.Moment(r.LedgerEnds))
	add(r.Total.Assumed, "Some available hours are assumed. They lie before the site was first described, on %s, or on hardware whose count it marks as assumed.", allocation.Date(described))
	add(slices.ContainsFunc(slices.Concat(r.Hardware, r.Months), overfull),
		"In some rows more was allocated than was available. The site's description lacks hardware that it had then, or jobs were given the same GPUs.")
	add(!uncompared.IsZero(), "The share of available leaves out %s held before the ledger's first day, or on hardware that the site did not list at the time.", uncompared.DisplayIn("GPU-hours"))
	add(r.Total.LeftOut > 0, "The figures leave out %s with no price or an unknown number of GPUs, so more may have been allocated.", job.Count(r.Total.LeftOut, "run"))
	return cautions
}

func overfull(r Row) bool { return r.AllocatedPercent().Value.Cmp(job.Whole(100)) > 0 }

// Note says how one kind of figure is worked out.
type Note struct{ Subject, Text string }

// Method holds for every report.
var Method = []Note{
	{"Available", "The GPUs that the site's revisions say were installed, times the hours. Downtime is not taken off. Queues share nodes, so they have no available hours of their own."},
	{"Allocated", "Other pages call these hours held. They are the GPU time that finished runs had, asked for or not, in whole cards. " +
		"A run is spread evenly from its start to its end, " +
		"so these hours differ from the Usage page's, which books a whole run on the day that it ended. " +
		"Jobs that are still running are left out, and a day that was never imported reads as unallocated. A run on several models, or on an unknown one, has a row apart."},
	{"Really used", "Each measured GPU's time, weighted by its mean utilisation. It covers only the measured share of the allocated time, and is never scaled up to the rest."},
	{"Idle", "The measured time of GPUs whose mean utilisation in a run was 0, asked for or not. " +
		"A GPU that worked at 60% is not idle: 60% of its time is really used, and the other 40% is spare."},
	{"Waits", "From when a job became eligible until its first start, while its queue was open, by the day of its submission. An array counts once. " +
		fmt.Sprintf("Jobs that never started or that ran in a reservation are left out, and a row needs %d jobs.", cluster.FewestWaits)},
	{"Users and projects", "Those who held a GPU, counted afresh for each row, so the rows do not add up. A person with two user names is one user. Jobs without GPUs count nowhere in this report."},
}
