package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
	"gpuportal/web/api"
)

// onListings judges the job as if it were submitted when the listings were made.
func (f *estimateFlags) onListings(cmd *cobra.Command, s *site.Site, undated time.Time) (*cluster.NowReport, error) {
	likely := ""
	if q := f.query.Check(s, undated).Destination.Queue; q != nil {
		likely = q.Server
	}
	listed, err := f.listings.read(cmd, s, likely, undated)
	if err != nil {
		return nil, err
	}
	check := f.query.Check(s, listed.feed.Taken)
	if q := check.Destination.Queue; q != nil {
		if err := listed.mustServe(s, q); err != nil {
			return nil, err
		}
	}
	return listed.view.Report(&check, cmp.Or(f.user, os.Getenv("USER"))), nil
}

// nowText says in a few lines where and when the job would start.
func nowText(r api.Report) string {
	now := r.Now
	if now == nil || !r.OK {
		return ""
	}
	var text strings.Builder
	row := func(label, value string) { fmt.Fprintf(&text, "%-7s%s\n", label, value) }
	row("When", cmp.Or(now.Headline, "Start unknown, as the jobs were not listed"))
	if now.Reason != "" {
		row("", now.Reason)
	}
	if w := now.Waits; w != nil {
		row("Waits", fmt.Sprintf("median %s, 90%% within %s (%s)", inMinutes(w.MedianSeconds), inMinutes(w.NinetiethSeconds), job.Count(w.Jobs, "similar job")))
	}
	if now.Room != nil {
		row("Room", roomText(now, r.Cost))
	}
	for _, o := range now.Offers {
		row("Or", o.Label+priceText(", for ", o.Cost))
		row("", "gives up: "+o.GivesUp)
		if len(o.Options) > 0 {
			row("", "ask for: "+directive.Join(job.InCommand, o.Options...))
		}
		if len(o.Drop) > 0 {
			row("", "leave out: "+directive.Join(job.InCommand, o.Drop...))
		}
	}
	if !now.AsOf.IsZero() {
		row("As of", asOfText(now.AsOf)+userText(now))
	}
	return text.String()
}

// roomText repeats the price only where it is not that of the empty cluster.
func roomText(now *cluster.NowReport, empty *estimate.CostReport) string {
	if now.Placement == nil {
		return "none: what is free does not hold the job"
	}
	text := "on " + hostsText(now.Placement.Hosts)
	if now.Cost != nil && (empty == nil || empty.TotalMin != nil || empty.Total.Cmp(now.Cost.Total) != 0) {
		text += priceText(", for ", now.Cost)
	}
	return text
}

func priceText(before string, cost *estimate.CostReport) string {
	if cost == nil {
		return ""
	}
	return before + cost.Total.DisplayIn(cost.Unit)
}

func hostsText(hosts []string) string {
	const most = 6
	if len(hosts) > most {
		return strings.Join(hosts[:most-1], ", ") + " and " + job.Count(len(hosts)-most+1, "more node")
	}
	return job.List(hosts, "and")
}

func userText(now *cluster.NowReport) string {
	if now.User == "" {
		return ""
	}
	return ", counting the other jobs of " + now.User
}

const asOfLayout = "Mon 2 Jan 2006 15:04 -07:00"

// asOfText keeps the offset that the time came with, which is the site's. It points out a listing that is no longer current.
func asOfText(taken time.Time) string {
	text := taken.Format(asOfLayout)
	if age := time.Since(taken); age > mostSpread {
		text += " (" + job.FormatDuration(age.Truncate(time.Minute)) + " ago; the answer is for that time)"
	}
	return text
}

func inMinutes(seconds int64) string {
	return job.FormatDuration(time.Duration(max(1, (seconds+59)/60)) * time.Minute)
}
