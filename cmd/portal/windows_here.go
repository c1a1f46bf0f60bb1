package main

import (
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/cluster"
	"gpuportal/internal/collector"
	"gpuportal/internal/scheduler/query"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// listingTimeout is how long one of the scheduler's commands may take.
const listingTimeout = time.Minute

const otherWays = "run this on a login node, name a portal with --server or PORTAL_URL, or give listings with --cluster"

// windowsHere asks the scheduler, as on a login node. It leaves out a server that fails, unless all do.
func windowsHere(cmd *cobra.Command, s *site.Site, queues []*site.Queue) (cluster.WindowsReport, error) {
	report := cluster.WindowsReport{Site: s.ID, Queues: []cluster.QueueWindowsReport{}}
	program := map[site.Scheduler]string{site.PBS: "qstat", site.Slurm: "squeue"}[s.Scheduler]
	if _, err := exec.LookPath(program); err != nil {
		return report, fmt.Errorf("%s is not on the PATH: %s", program, otherWays)
	}
	var failures []error
	for _, server := range s.ServerNames() {
		if len(queuesOn(s, server, queues)) == 0 {
			continue
		}
		listed, err := listServer(cmd, s, server)
		if err != nil {
			failures = append(failures, fmt.Errorf("list %s: %w", server, err))
			continue
		}
		report.Queues = append(report.Queues, listed.windows(s, queues).Queues...)
	}
	if failures != nil && (len(report.Queues) == 0 || cmd.Context().Err() != nil) {
		return report, fmt.Errorf("%w; %s", errors.Join(failures...), otherWays)
	}
	for _, failure := range failures {
		warn(cmd, "Could not %v.", failure)
	}
	return report, nil
}

// listServer runs the commands that the collector would.
func listServer(cmd *cobra.Command, s *site.Site, server string) (*listedServer, error) {
	address := ""
	if len(s.Servers) > 1 {
		address = server
	}
	commands, err := query.For(s.Scheduler, address, collector.Runner(listingTimeout)).Listings(cmd.Context())
	if err != nil {
		return nil, err
	}
	var listings []record.Listing
	for _, command := range commands {
		l, err := command.List(cmd.Context())
		switch {
		case err == nil:
			listings = append(listings, l)
		case command.Needed() || cmd.Context().Err() != nil:
			return nil, err
		default:
			warn(cmd, "Could not list the %s of %s: %v.", command.Of, server, err)
		}
	}
	return joinListings(cmd, s, server, listings, time.Now())
}
