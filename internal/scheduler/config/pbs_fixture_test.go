package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// smallPBS routes jobs of up to 2 h to short, and the rest to long. Its hosts g1 and g2 each have two vnodes of 8 CPUs, 1 GPU and 64 GB.
const smallPBS = `create resource ngpus type=long,flag=hn
create queue entry queue_type=Route,enabled=True,started=True
set queue entry route_destinations = short,long
create queue short queue_type=Execution,enabled=True,started=True,resources_max.walltime=2:00:00
create queue long queue_type=Execution,enabled=True,started=True,resources_max.walltime=48:00:00
set server default_queue = entry
set server resources_default.ncpus = 1
set server default_chunk.ncpus = 1
set server max_array_size = 10000
`

// smallPBSWith adds lines of qmgr's to smallPBS, each without its "set". A line for node g1 or g2 sets both its vnodes.
func smallPBSWith(lines string) file {
	text := smallPBS
	for _, host := range []string{"g1", "g2"} {
		text += node(host+"[0]", "ncpus = 8", "ngpus = 1", "mem = 64gb") + node(host+"[1]", "ncpus = 8", "ngpus = 1", "mem = 64gb")
	}
	for line := range strings.SplitSeq(lines, "; ") {
		switch words := strings.SplitN(line, " ", 3); {
		case line == "":
		case words[0] == "create":
			text += line + "\n"
		case words[0] == "node" && len(words[1]) == len("g1"):
			text += fmt.Sprintf("set node %[1]s[0] %[2]s\nset node %[1]s[1] %[2]s\n", words[1], words[2])
		default:
			text += "set " + line + "\n"
		}
	}
	return file{"qmgr", text}
}

// pricedPBS charges 1 for each hour of a GPU.
func pricedPBS(t *testing.T, lines string) *site.Site {
	t.Helper()
	s := made(t, smallPBSWith(lines)).Site
	s.Rates = []site.Rate{{Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(1)}}}}
	return s
}

func submitted(s *site.Site, args string) estimate.Check {
	return estimate.Source(s, job.Source{Args: strings.Fields(args)}, time.Time{})
}

// outcomeOf words the first error of an estimate, or else its queue and what the job gets there.
func outcomeOf(e *estimate.Estimate) string {
	if !e.OK() {
		return e.Findings[0].Message
	}
	totals := e.Placement.Totals()
	return fmt.Sprintf("%s: %s, %d nodes, %d CPUs, %d GPUs, %s, holds %d", e.Destination.Queue.Name, job.FormatDuration(e.Walltime.Value),
		totals.Nodes, totals.Assigned.CPUs, totals.Assigned.GPUs, totals.Assigned.Mem, totals.Held.GPUs)
}
