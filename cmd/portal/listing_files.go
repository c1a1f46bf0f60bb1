package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

const whichListings = `Give --cluster once for each listing of one server, in any order. The answer is for the time at which they were made.

  PBS:    pbsnodes -av -F json   qstat -f -t -F json   pbs_rstat -f
  Slurm:  scontrol --json show nodes   squeue --json   scontrol --json show reservations`

// mostSpread is how far apart listings may have been made and still describe one state.
const mostSpread = 5 * time.Minute

// listingFiles are the paths that --cluster gives.
type listingFiles []string

func (paths *listingFiles) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(paths), "cluster", nil, "a `FILE` that lists the cluster's nodes, jobs or reservations; - is standard input")
}

func errListingsNeedSite(portal remote) error {
	return fmt.Errorf("--cluster is worked out here, and %s names a portal: go without one of them, or give --site a site file", portal.setting)
}

// read returns the cluster that the listings show, and the feed of their server. Those with no time are taken to be of undated.
func (paths listingFiles) read(cmd *cobra.Command, s *site.Site, undated time.Time) (cluster.View, *cluster.Feed, error) {
	listings, server, err := paths.ofOneServer(cmd, s)
	if err != nil {
		return cluster.View{}, nil, err
	}
	snap := listing.Snapshot(listings...)
	if len(snap.Nodes) == 0 {
		return cluster.View{}, nil, errors.New("no --cluster file lists a node: add the output of " + listCommand(s, record.Nodes))
	}
	if slices.ContainsFunc(listings, func(l record.Listing) bool { return !l.Taken.IsZero() && snap.Taken.Sub(l.Taken) > mostSpread }) {
		cmd.PrintErrf("The listings were made more than %s apart, so they may not agree.\n", job.FormatDuration(mostSpread))
	}
	snap.Server = server
	if snap.Taken.IsZero() {
		snap.Taken = undated
	}
	view := cluster.ViewOf(s, &snap)
	feed := job.Find(view.Feeds, func(f *cluster.Feed) bool { return f.Server == server })
	feed.NodesOnly = snap.Jobs == nil
	return view, feed, checkNodes(cmd, s, feed.Nodes)
}

// ofOneServer also returns the site's name for that server.
func (paths listingFiles) ofOneServer(cmd *cobra.Command, s *site.Site) (listings []record.Listing, server string, err error) {
	var named, namedIn string
	for _, path := range paths {
		in := &accountingInput{cmd: cmd, name: path, bar: progressbar.DefaultSilent(-1)}
		err := in.readWith(func(in *accountingInput) error {
			l, err := readListing(in)
			listings = append(listings, l)
			return err
		})
		if err != nil {
			return nil, "", fmt.Errorf("--cluster %s: %w", in.name, err)
		}
		switch l := listings[len(listings)-1]; {
		case l.Of == record.Other:
			return nil, "", fmt.Errorf("--cluster takes listings of nodes, jobs and reservations, and %s is none", in.name)
		case l.Scheduler != s.Scheduler:
			return nil, "", fmt.Errorf("%s is from %s, and %s runs %s: check --site", in.name, l.Scheduler.Title(), s.Name, s.Scheduler.Title())
		case l.Server == "":
		case named != "" && !sameHost(named, l.Server):
			return nil, "", fmt.Errorf("%s is from the server %s and %s from %s: give the listings of one", namedIn, named, in.name, l.Server)
		default:
			named, namedIn = l.Server, in.name
		}
	}
	// A site's name for its only server need not be the scheduler's.
	if len(s.Servers) == 1 || named == "" {
		return listings, s.Servers[0].Name, nil
	}
	server, found := job.First(s.ServerNames(), func(name string) bool { return sameHost(name, named) })
	if !found {
		return nil, "", fmt.Errorf("%s is from the server %s, and %s has %s: check --site", namedIn, named, s.Name, job.List(s.ServerNames(), "and"))
	}
	return listings, server, nil
}

func sameHost(a, b string) bool {
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return strings.EqualFold(a, b)
}

// checkNodes refuses listings of which the site describes no node, and says which are left out if it describes only some.
func checkNodes(cmd *cobra.Command, s *site.Site, nodes []cluster.Node) error {
	unknown := job.Each(job.Where(nodes, func(n *cluster.Node) bool { return n.Model == "" }), func(n *cluster.Node) string { return n.Name })
	switch len(unknown) {
	case 0:
	case len(nodes):
		return fmt.Errorf("%s describes none of the listed nodes (%s): check --site, and the hosts of its node models", s.Name, hostsText(unknown))
	default:
		cmd.PrintErrln(escapeControls(fmt.Sprintf("No job is placed on %s, which %s does not describe.", hostsText(unknown), s.Name)))
	}
	return nil
}

// mustServe refuses a queue of another server than the one that was listed.
func mustServe(s *site.Site, feed *cluster.Feed, q *site.Queue) error {
	if !s.SameServer(q.Server, feed.Server) {
		return fmt.Errorf("the listings are from the server %s, and the queue %s is on %s: list that one", feed.Server, q.Name, s.Server(q.Server).Name)
	}
	return nil
}

func listCommand(s *site.Site, of record.Subject) string {
	commands := map[site.Scheduler]map[record.Subject]string{
		site.PBS:   {record.Nodes: "pbsnodes -av -F json", record.Jobs: "qstat -f -t -F json"},
		site.Slurm: {record.Nodes: "sinfo --json (Slurm 22.05) or scontrol --json show nodes", record.Jobs: "squeue --json"},
	}
	return commands[s.Scheduler][of]
}
