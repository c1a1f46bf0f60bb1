package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
)

// tally gathers the ledger's runs and a report's rows by account.
type tally struct {
	sreport.Report
	site      *site.Site
	revisions map[int]*site.Site
	// rolledUp is where Slurm's totals stop: at the period's end, or at the last whole hour.
	rolledUp time.Time
	accounts map[string]*accountTally
	// reported holds the report's clusters, and recorded those of the runs.
	reported, recorded map[string]bool
	// otherClusters are left out of the report, and otherServers out of the ledger.
	otherClusters, otherServers map[string]bool
}

type accountTally struct {
	ledger job.Amount
	parts  map[Cause]*DifferencePart
	users  map[string]*userTally
}

// userTally counts in seconds of the TRES.
type userTally struct {
	rows int
	// expected is what the report should give for runs, each of which has its own part of that as its amount.
	reported, expected job.Amount
	runs               []ExampleJob
	// leeway is how far expected may be off, since no record says when a job was suspended.
	leeway job.Amount
}

func newTally(s *site.Site, history catalog.History, report sreport.Report, now time.Time) *tally {
	t := &tally{
		Report: report, site: s, revisions: map[int]*site.Site{}, accounts: map[string]*accountTally{},
		rolledUp: job.Earlier(report.End, sreport.WholeHour(s.Local(now))),
		reported: map[string]bool{}, recorded: map[string]bool{}, otherClusters: map[string]bool{}, otherServers: map[string]bool{},
	}
	for _, revision := range history {
		t.revisions[revision.Number] = revision.Site
	}
	for _, row := range report.Rows {
		if row.Cluster != "" {
			t.reported[row.Cluster] = true
		}
	}
	return t
}

// account ignores case, as Slurm does.
func (t *tally) account(name string) *accountTally {
	name = strings.ToLower(name)
	if t.accounts[name] == nil {
		t.accounts[name] = &accountTally{parts: map[Cause]*DifferencePart{}, users: map[string]*userTally{}}
	}
	return t.accounts[name]
}

func (a *accountTally) user(name string) *userTally {
	name = strings.ToLower(name)
	if a.users[name] == nil {
		a.users[name] = &userTally{}
	}
	return a.users[name]
}

func (a *accountTally) part(cause Cause) *DifferencePart {
	if a.parts[cause] == nil {
		a.parts[cause] = &DifferencePart{Cause: cause, Examples: []ExampleJob{}}
	}
	return a.parts[cause]
}

func (t *tally) serverOf(r *job.Run) string { return cmp.Or(r.Server, t.site.Servers[0].Name) }

// covers is false for a run on one of several clusters, if the report is only about the others.
func (t *tally) covers(r *job.Run) bool {
	server := t.serverOf(r)
	if len(t.site.Servers) > 1 && t.site.Server(server) != nil && len(t.reported) > 0 && !t.reported[server] {
		t.otherServers[server] = true
		return false
	}
	t.recorded[server] = true
	return true
}

// addRows comes after the runs, which may have been taken in under a cluster's name that the site does not give.
func (t *tally) addRows() error {
	for _, row := range t.Rows {
		if t.site.Server(row.Cluster) == nil && !t.recorded[row.Cluster] {
			t.otherClusters[row.Cluster] = true
			continue
		}
		u := t.account(row.Account).user(row.User)
		u.rows++
		u.reported = u.reported.Add(job.Whole(row.Seconds))
	}
	if len(t.otherClusters) > 0 && len(t.otherClusters) == len(t.reported) {
		return errcode.Refuse(sreport.InReport, "the report is about %s, and %s is %s; make it with -M %s",
			names(t.otherClusters), t.site.Name, job.List(job.Each(t.site.ServerNames(), job.Quote), "and"), strings.Join(t.site.ServerNames(), ","))
	}
	return nil
}

func names(set map[string]bool) string {
	return job.List(job.Each(slices.Sorted(maps.Keys(set)), job.Quote), "and")
}
