package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// windowsText has a row for each window, and then each note once, with the queues that it is about.
func windowsText(r cluster.WindowsReport) string {
	if len(r.Queues) == 0 {
		return "No queue is open to all. Name one with --queue.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if slices.ContainsFunc(r.Queues, func(q cluster.QueueWindowsReport) bool { return len(q.Windows) > 0 }) {
		fmt.Fprintln(table, "QUEUE\tMODEL\tGPUS\tMOST ON A NODE\tCPUS\tWHOLE NODES\tFOR UP TO\tLIMITED BY")
	}
	var notes []string
	var oldest time.Time
	about := map[string][]string{}
	for _, q := range r.Queues {
		name := queueName(r, q)
		for _, w := range q.Windows {
			length, limit := windowEnd(w)
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s\n", name, w.Model, w.GPUs, w.MostGPUs, w.CPUs, w.WholeNodes, length, limit)
		}
		if q.Note != "" {
			notes = job.AppendNew(notes, q.Note)
			about[q.Note] = append(about[q.Note], name)
		}
		if q.Known && (oldest.IsZero() || q.AsOf.Before(oldest)) {
			oldest = q.AsOf
		}
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	for _, note := range notes {
		fmt.Fprintf(&text, "%s: %s\n", strings.Join(about[note], ", "), note)
	}
	if !oldest.IsZero() {
		fmt.Fprintf(&text, "As of %s\n", asOfText(oldest))
	}
	return text.String()
}

// queueName adds the server where there are several.
func queueName(r cluster.WindowsReport, q cluster.QueueWindowsReport) string {
	if slices.ContainsFunc(r.Queues, func(other cluster.QueueWindowsReport) bool { return other.Server != q.Server }) {
		return q.Queue + "@" + q.Server
	}
	return q.Queue
}

func windowEnd(w cluster.WindowReport) (length, limit string) {
	if w.Seconds == nil {
		return "any time", "nothing"
	}
	length = job.FormatDuration(time.Duration(*w.Seconds) * time.Second)
	if w.EndedBy == "" {
		return length, "the queue"
	}
	return length, w.EndedBy.Event()
}
