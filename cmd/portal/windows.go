package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

type windowsFlags struct {
	site     siteFlags
	listings listingFiles
	queue    string
	asJSON   bool
}

func newWindowsCommand() *cobra.Command {
	var f windowsFlags
	cmd := &cobra.Command{
		Use:   "windows --site SITE [flags]",
		Short: "Show how many GPUs are free, and for how long",
		Long: `Show how many GPUs each queue has free, and the longest time limit with which a job would start on them now.

A row includes the longer rows of its model, and queues that share nodes each count them. A queue's limits on a job's size
and on each user still apply, so check a job with portal estimate.

With --server, or else PORTAL_URL, the answer is that portal's, and PORTAL_TOKEN holds an API token if it needs one.
With --cluster it is worked out here, from listings of the nodes, the jobs and the reservations.
` + whichListings,
		Example: `  portal windows --site SITE --server https://portal.example.org
  portal windows --site SITE --queue QUEUE --cluster nodes.json --cluster jobs.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.site.register(cmd)
	f.listings.register(cmd)
	cmd.Flags().StringVar(&f.queue, "queue", "", "only this `QUEUE` or partition (default those that are open to all)")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *windowsFlags) run(cmd *cobra.Command) error {
	if f.site.name == "" {
		return fmt.Errorf("--site is required: %s", siteChoices())
	}
	at, err := f.site.choose()
	if err != nil {
		return err
	}
	var report cluster.WindowsReport
	switch listed := len(f.listings) > 0; {
	case at.local == nil && listed:
		err = errListingsNeedSite(at.portal)
	case at.local == nil:
		report, err = f.askPortal(cmd, at)
	case listed:
		report, err = f.onListings(cmd, at.local)
	default:
		err = errors.New("give a site's id with --server or PORTAL_URL, or the scheduler's listings with --cluster; see portal windows --help")
	}
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd.OutOrStdout(), report)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), escapeControls(windowsText(report)))
	return err
}

func (f *windowsFlags) askPortal(cmd *cobra.Command, at chosenSite) (cluster.WindowsReport, error) {
	route := at.portal.siteRoute(at.id, "queues/windows")
	route.RawQuery = url.Values{"queue": {f.queue}}.Encode()
	report, err := callRemote[cluster.WindowsReport](cmd.Context(), at.portal, http.MethodGet, route, nil)
	if err == nil && report.Queues == nil {
		err = at.portal.errNoPortal("with no windows")
	}
	return report, err
}

func (f *windowsFlags) onListings(cmd *cobra.Command, s *site.Site) (cluster.WindowsReport, error) {
	view, feed, err := f.listings.read(cmd, s, time.Now())
	if err != nil {
		return cluster.WindowsReport{}, err
	}
	named := cluster.QueuesNamed(s, f.queue)
	listed := slices.DeleteFunc(slices.Clone(named), func(q *site.Queue) bool { return !s.SameServer(q.Server, feed.Server) })
	switch {
	case feed.NodesOnly:
		err = errors.New("no --cluster file lists the jobs, which say how long the nodes stay free: add the output of " + listCommand(s, record.Jobs))
	case f.queue != "" && len(named) == 0:
		err = fmt.Errorf("%s has no queue %s", s.Name, job.Quote(f.queue))
	case f.queue != "" && len(listed) == 0:
		err = mustServe(s, feed, named[0])
	}
	return view.WindowsReport(s, listed, feed.Taken), err
}
