package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/api"
)

const (
	mostJobRows = 10_000
	mostJobDays = 3660
	longestPage = 500
)

type jobsFlags struct {
	server              serverFlag
	site, project, name string
	from, to            string
	days, limit         int
	byName, json        bool
}

// jobsReport is what --json prints. Programs rely on its keys.
type jobsReport struct {
	Sites []siteJobs `json:"sites"`
}

// siteJobs is the caller's live jobs at one site, and their finished runs of some days.
type siteJobs struct {
	api.OwnJobsAt
	From      usage.Day      `json:"from"`
	To        usage.Day      `json:"to"`
	UsageUpTo time.Time      `json:"usage_up_to,omitzero"`
	RunTotals []api.RunTally `json:"finished_totals"`
	Runs      []api.Run      `json:"finished,omitzero"`
	RunNames  []api.RunTally `json:"finished_names,omitzero"`
	RunsCut   bool           `json:"finished_cut"`
}

func newJobsCommand() *cobra.Command {
	var flags jobsFlags
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List your jobs, with what each cost",
		Long: `List your own running, waiting and finished jobs with what each cost, from a running portal.

On a login node that runs portal hook serve, it needs neither an address nor a token. Elsewhere it needs a personal
API token with the scopes jobs:read and usage:read in PORTAL_TOKEN. Make one in the portal, under your name.
The totals cover every job that matches, even when the list is cut short. Days are those of the site's calendar.`,
		Example: `  portal jobs --server https://portal.example.org
  portal jobs --name 'align-*' --days 90
  portal jobs --by-name --project PROJECT --from 2026-10-01 --to 2026-12-31`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected %s: give a job's name with --name, and put a pattern in quotes, as in --name 'align-*'", job.Quote(args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	flags.server.register(cmd)
	cmd.Flags().StringVar(&flags.site, "site", "", "only the jobs at this `SITE`")
	cmd.Flags().StringVar(&flags.project, "project", "", "only the jobs of this `PROJECT`")
	cmd.Flags().StringVar(&flags.name, "name", "", "only the jobs with this `NAME`, in which * stands for any text and ? for one character")
	cmd.Flags().BoolVar(&flags.byName, "by-name", false, "print a total for each name, in place of the jobs")
	cmd.Flags().IntVar(&flags.days, "days", 30, "the jobs that ended in the last `N` days")
	cmd.Flags().StringVar(&flags.from, "from", "", "the jobs that ended on this `DAY` or later, such as 2026-10-01")
	cmd.Flags().StringVar(&flags.to, "to", "", "the jobs that ended on this `DAY` or earlier (default today)")
	cmd.Flags().IntVar(&flags.limit, "limit", 20, "list up to `N` live jobs and N finished ones, or N names")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("days", "from")
	return cmd
}

func (f *jobsFlags) run(cmd *cobra.Command) error {
	switch {
	case f.days < 1 || f.days > mostJobDays:
		return fmt.Errorf("--days takes a number from 1 to %s", job.Number(mostJobDays))
	case f.limit < 1 || f.limit > mostJobRows:
		return fmt.Errorf("--limit takes a number from 1 to %s", job.Number(mostJobRows))
	case cmd.Flags().Changed("name") && f.name == "":
		// A script's unset variable would otherwise give the total of every job.
		return errors.New("--name needs a job's name or a pattern")
	case cmd.Flags().Changed("project") && f.project == "":
		return errors.New("--project needs a project's code")
	}
	portal, err := f.server.remoteOrSocket()
	if err != nil {
		return err
	}
	report, err := f.read(cmd.Context(), portal)
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(cmd.OutOrStdout(), report)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), escapeControls(f.text(report)))
	return err
}

// read asks for the live jobs before and after the finished ones. If they differ, a job may have ended in between, and be in both.
func (f *jobsFlags) read(ctx context.Context, portal remote) (jobsReport, error) {
	const tries = 4
	before, err := f.readLive(ctx, portal)
	if err != nil {
		return jobsReport{}, err
	}
	for range tries {
		var report jobsReport
		for _, live := range before {
			at, err := f.addFinished(ctx, portal, live)
			if err != nil {
				return jobsReport{}, err
			}
			report.Sites = append(report.Sites, at)
		}
		after, err := f.readLive(ctx, portal)
		if err != nil || reflect.DeepEqual(before, after) {
			return report, err
		}
		before = after
	}
	return jobsReport{}, errors.New("your jobs kept changing while they were read; try again")
}

func (f *jobsFlags) readLive(ctx context.Context, portal remote) ([]api.OwnJobsAt, error) {
	query := url.Values{"site": {strings.ToLower(f.site)}, "project": {f.project}, "name": {f.name}, "limit": {strconv.Itoa(f.limit)}}
	if f.byName {
		query.Set("by", "name")
	}
	route := portal.base.JoinPath("api/v1/jobs/mine")
	route.RawQuery = query.Encode()
	own, err := callRemote[api.OwnJobs](ctx, portal, http.MethodGet, route, nil)
	if err == nil && len(own.Sites) == 0 {
		err = portal.errNoPortal("with no sites")
	}
	return own.Sites, err
}

func (f *jobsFlags) addFinished(ctx context.Context, portal remote, live api.OwnJobsAt) (at siteJobs, err error) {
	at.OwnJobsAt = live
	at.From, at.To, err = f.span(live.Today)
	if err != nil {
		return at, err
	}
	if !at.includesToday() {
		at.Totals, at.Jobs, at.Names, at.Cut = live.Totals[:0], live.Jobs[:0], live.Names[:0], false
	}
	lists := "sites/" + url.PathEscape(live.Site)
	query := url.Values{"user": {live.User}, "project": {f.project}, "name": {f.name}, "from": {at.From.String()}, "to": {at.To.String()}}
	tallies := func(page api.RunTallies) ([]api.RunTally, api.Page) {
		at.UsageUpTo = page.UsageUpTo
		return page.Totals, page.Page
	}
	at.RunTotals, err = listRemote(ctx, portal, lists+"/usage/names", maps.Clone(query), tallies)
	if err != nil {
		return at, err
	}
	if f.byName {
		query.Set("by", "name")
		at.RunNames, at.RunsCut, err = listFirst(ctx, portal, lists+"/usage/names", query, f.limit, tallies)
		return at, err
	}
	at.Runs, at.RunsCut, err = listFirst(ctx, portal, lists+"/runs", query, f.limit, func(page api.RunList) ([]api.Run, api.Page) { return page.Runs, page.Page })
	return at, err
}

// includesToday reports whether live jobs belong with the span's runs.
func (at siteJobs) includesToday() bool { return at.To >= at.Today }

func (f *jobsFlags) span(today usage.Day) (first, last usage.Day, err error) {
	last, err = usage.ParseDay(cmp.Or(f.to, today.String()))
	if err != nil {
		return 0, 0, fmt.Errorf("--to: %w", err)
	}
	if f.from == "" {
		return min(last, today) - usage.Day(f.days) + 1, last, nil
	}
	first, err = usage.ParseDay(f.from)
	if err != nil {
		return 0, 0, fmt.Errorf("--from: %w", err)
	}
	return first, last, nil
}

// listFirst is listRemote for the start of a list, and reports whether there is more.
func listFirst[Answer, Item any](ctx context.Context, r remote, list string, query url.Values, most int, split func(Answer) ([]Item, api.Page)) ([]Item, bool, error) {
	query.Set("limit", strconv.Itoa(min(most, longestPage)))
	read, more := 0, false
	all, err := listRemote(ctx, r, list, query, func(answer Answer) ([]Item, api.Page) {
		items, page := split(answer)
		read += len(items)
		if read < most {
			return items, page
		}
		more = read > most || page.NextCursor != ""
		return items, api.Page{}
	})
	return all[:min(len(all), most)], more, err
}
