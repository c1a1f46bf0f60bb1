package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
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
		Long: `Show how many GPUs each queue has free, and for how long a job that is submitted now could have them.

A row includes the longer rows of its model, and queues that share nodes each count them. A queue's limits on a job's size
and on each user still apply, so check a job with portal estimate.

With --server, or else PORTAL_URL, the answer is that portal's, and PORTAL_TOKEN holds an API token if it needs one.
With neither, or with a site file, it is worked out here. On a login node the command then runs the scheduler's commands
below, which only read. Anywhere else, give it their output with --cluster.

` + whichListings,
		Example: `  portal windows --site SITE
  portal windows --site SITE --server https://portal.example.org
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
	switch {
	case at.local != nil:
		report, err = f.workOut(cmd, at.local)
	case len(f.listings) > 0:
		err = errListingsNeedSite(at.portal)
	default:
		report, err = f.askPortal(cmd, at)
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

// workOut answers without a portal.
func (f *windowsFlags) workOut(cmd *cobra.Command, s *site.Site) (cluster.WindowsReport, error) {
	queues, likely := cluster.QueuesNamed(s, f.queue), ""
	if f.queue != "" && len(queues) == 0 {
		return cluster.WindowsReport{}, fmt.Errorf("%s has no queue %s", s.Name, job.Quote(f.queue))
	}
	if len(f.listings) == 0 {
		return windowsHere(cmd, s, queues)
	}
	if f.queue != "" {
		likely = queues[0].Server
	}
	listed, err := f.listings.read(cmd, s, likely, time.Now())
	if err != nil {
		return cluster.WindowsReport{}, err
	}
	report := listed.windows(s, queues)
	switch {
	case listed.feed.NodesOnly:
		err = errors.New("no --cluster file lists the jobs, which say how long the nodes stay free: add the output of " + listCommand(s, record.Jobs))
	case f.queue != "" && len(report.Queues) == 0:
		err = listed.mustServe(s, queues[0])
	}
	return report, err
}
