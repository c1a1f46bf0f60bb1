package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// text leaves out the sites at which nothing matches, unless that is all of them.
func (f *jobsFlags) text(report jobsReport) string {
	sites := slices.DeleteFunc(slices.Clone(report.Sites), siteJobs.isEmpty)
	if len(sites) == 0 {
		sites = report.Sites
	}
	return strings.Join(job.Each(sites, f.siteText), "\n")
}

func (at siteJobs) isEmpty() bool { return len(at.Totals)+len(at.RunTotals) == 0 }

func (f *jobsFlags) siteText(at siteJobs) string {
	if at.isEmpty() {
		return paragraph("No jobs "+f.choice(at)+".") + at.freshness()
	}
	text := paragraph("Jobs "+f.choice(at)) + "\n"
	cut := at.Cut || at.RunsCut
	if f.byName {
		// Past the limit, a name could lack its live jobs or its finished ones.
		rows := joinTallies(at.RunNames, at.Names)
		cut = cut || len(rows) > f.limit
		text += nameTable(rows[:min(len(rows), f.limit)])
	} else {
		text += at.jobTable()
	}
	text += "\n"
	if cut {
		text += paragraph(fmt.Sprintf("The list is cut short by --limit %d. The total covers every job.", f.limit))
	}
	totals := job.Each(joinTallies(at.RunTotals, at.Totals), tallyRow.sentences)
	return text + strings.Join(totals, "") + at.freshness()
}

// choice says which jobs were asked for.
func (f *jobsFlags) choice(at siteJobs) string {
	words := "of " + at.User + " at " + at.Site
	if f.project != "" {
		words += " in " + job.Quote(f.project)
	}
	if f.name != "" {
		words += " named " + job.Quote(f.name)
	}
	return fmt.Sprintf("%s, from %s to %s", words, at.From, at.To)
}

// sentences words the total of one unit.
func (r tallyRow) sentences() string {
	var counts []string
	if r.finished.Runs > 0 {
		counts = append(counts, job.Number(int(r.finished.Runs))+" finished")
	}
	if r.live.Running > 0 {
		counts = append(counts, job.Number(r.live.Running)+" running")
	}
	if r.live.Waiting > 0 {
		counts = append(counts, job.Number(r.live.Waiting)+" waiting")
	}
	jobs := job.List(counts, "and")
	if r.Unit == "" {
		return paragraph("With no price, and in no total: " + jobs + ".")
	}
	text := "Total for " + jobs + ": " + r.cost().DisplayIn(r.Unit)
	switch most := r.atMost(); {
	case most != nil:
		text += " so far, and at most " + most.Figure(r.Unit)
	case r.liveJobs() > 0:
		text += " so far, with no limit on the rest"
	}
	text += "."
	if !r.finished.Refunded.IsZero() {
		text += " That leaves out " + r.finished.Refunded.Figure(r.Unit) + " that was refunded."
	}
	if !r.finished.Prepaid.IsZero() {
		text += " Prepaid blocks covered another " + r.finished.Prepaid.Figure(r.Unit) + "."
	}
	if r.live.Caveats > 0 {
		text += " The price of " + job.Count(r.live.Caveats, "live job") + " is not certain."
	}
	return paragraph(text)
}

// freshness says how far the ledger and each server's listing can be trusted.
func (at siteJobs) freshness() string {
	const layout = "2006-01-02 15:04 MST"
	text := "No finished job has reached the portal yet.\n"
	if !at.UsageUpTo.IsZero() {
		text = "The latest job in the site's ledger ended at " + at.local(at.UsageUpTo).Format(layout) + ".\n"
	}
	if !at.includesToday() {
		return text
	}
	var unlisted []string
	for _, s := range at.Servers {
		switch {
		case s.Taken.IsZero():
			unlisted = append(unlisted, s.Server)
		case !s.Fresh:
			text += paragraph(fmt.Sprintf("The listing of %s is out of date, so its running and waiting jobs are those of %s.", s.Server, at.local(s.Taken).Format(layout)))
		default:
			text += paragraph(fmt.Sprintf("The queue of %s was listed at %s, so newer jobs are not shown yet.", cmp.Or(s.Server, at.Site), at.local(s.Taken).Format("15:04:05 MST")))
		}
	}
	if unlisted != nil {
		text += paragraph("The portal has no listing of " + job.List(unlisted, "or") + ", so running and waiting jobs there are left out.")
	}
	return text
}

// local puts a time on the site's clocks, or leaves it in UTC if this machine does not know the zone.
func (at siteJobs) local(t time.Time) time.Time {
	zone, err := time.LoadLocation(at.TimeZone)
	if err != nil {
		return t.UTC()
	}
	return t.In(zone)
}
