package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// mostSpread is how far apart listings may have been made and still describe one state.
const mostSpread = 5 * time.Minute

// listedServer is one server as its listings show it, in a view of the site that knows no other.
type listedServer struct {
	view cluster.View
	feed *cluster.Feed
}

// joinListings warns of what makes the listings less sure. If none has a time, they are taken to be of undated.
func joinListings(cmd *cobra.Command, s *site.Site, server string, listings []record.Listing, undated time.Time) (*listedServer, error) {
	snap := listing.Snapshot(listings...)
	if len(snap.Nodes) == 0 {
		return nil, errors.New("no --cluster file lists a node: add the output of " + listCommand(s, record.Nodes))
	}
	snap.Server, snap.Interval = server, mostSpread
	if snap.Taken.IsZero() {
		snap.Taken = undated
	}
	if err := snap.Check(); err != nil {
		return nil, err
	}
	for _, l := range listings {
		if l.Problems != nil {
			warn(cmd, "The answer leaves out %s of the %s, which could not be read. The first is %s.", job.Number(len(l.Problems)), l.Of, l.Problems[0])
		}
		if l.Caveat != "" {
			warn(cmd, "In the listing of the %s, %s.", l.Of, l.Caveat)
		}
	}
	if slices.ContainsFunc(listings, func(l record.Listing) bool { return !l.Taken.IsZero() && snap.Taken.Sub(l.Taken) > mostSpread }) {
		warn(cmd, "The listings were made more than %s apart, so they may not agree.", job.FormatDuration(mostSpread))
	}
	if snap.Jobs != nil && hidesJobs(&snap) {
		warn(cmd, "The listed jobs hold less than half of the CPUs in use. If other people's jobs are hidden from you, the answer is too hopeful: ask a portal.")
	}
	view := cluster.ViewOf(s, &snap)
	feed := job.Find(view.Feeds, func(f *cluster.Feed) bool { return f.Server == server })
	feed.NodesOnly = snap.Jobs == nil
	return &listedServer{view, feed}, checkNodes(cmd, s, feed.Nodes)
}

// hidesJobs allows for jobs that started or ended between the listings.
func hidesJobs(snap *job.Snapshot) bool {
	inUse, held := 0, 0
	for i := range snap.Nodes {
		_, assigned := snap.Nodes[i].Sum()
		inUse += assigned.CPUs
	}
	for i := range snap.Jobs {
		held += snap.Jobs[i].Assigned.CPUs
	}
	return 2*held < inUse
}

// checkNodes refuses listings of which the site describes no node, and says which are left out if it describes only some.
func checkNodes(cmd *cobra.Command, s *site.Site, nodes []cluster.Node) error {
	unknown := job.Each(job.Where(nodes, func(n *cluster.Node) bool { return n.Model == "" }), func(n *cluster.Node) string { return n.Name })
	switch len(unknown) {
	case 0:
	case len(nodes):
		return fmt.Errorf("%s describes none of the listed nodes (%s): check --site, and the hosts of its node models", s.Name, hostsText(unknown))
	default:
		warn(cmd, "No job is placed on %s, which %s does not describe.", hostsText(unknown), s.Name)
	}
	return nil
}

// mustServe refuses a queue of another server.
func (l *listedServer) mustServe(s *site.Site, q *site.Queue) error {
	if !s.SameServer(q.Server, l.feed.Server) {
		return fmt.Errorf("the listings are from the server %s, and the queue %s is on %s: list that one", l.feed.Server, q.Name, s.Server(q.Server).Name)
	}
	return nil
}

// windows gives those of the queues that are on this server.
func (l *listedServer) windows(s *site.Site, queues []*site.Queue) cluster.WindowsReport {
	return l.view.WindowsReport(s, queuesOn(s, l.feed.Server, queues), l.feed.Taken)
}

func queuesOn(s *site.Site, server string, queues []*site.Queue) []*site.Queue {
	return slices.DeleteFunc(slices.Clone(queues), func(q *site.Queue) bool { return !s.SameServer(q.Server, server) })
}

func listCommand(s *site.Site, of record.Subject) string {
	commands := map[site.Scheduler]map[record.Subject]string{
		site.PBS:   {record.Nodes: "pbsnodes -av -F json", record.Jobs: "qstat -f -t -F json"},
		site.Slurm: {record.Nodes: "sinfo --json (Slurm 22.05) or scontrol --json show nodes", record.Jobs: "squeue --json"},
	}
	return commands[s.Scheduler][of]
}

func warn(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(escapeControls(fmt.Sprintf(format, args...)))
}
