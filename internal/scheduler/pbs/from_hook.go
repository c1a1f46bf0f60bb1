package pbs

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// FromHook completes the reading of what a server's hook sent. Queued says that PBS already has the job.
func (s Scheduler) FromHook(reading directive.Reading, server string, queued bool) directive.Reading {
	r, rules := &reading.Request, &s.site.Rules
	server, _, _ = strings.Cut(server, ".")
	if r.Server == "" && len(s.site.Servers) > 1 && s.site.Server(server) != nil {
		r.Server = server
	}
	// The hook sends no name, and qsub gives every job one.
	if r.Name == "" && slices.Contains(rules.RequiredOptions, keyName) {
		r.Name = "job"
	}
	if !queued {
		return reading
	}
	// Routing, defaults and the site's own hooks have given the job what its user could not have asked for.
	*r = s.asSubmitted(*r, r.Queue, "")
	r.PBS.Routed = true
	if rules.Forbids(keyPlace) && !r.Sharing.Exclusive() {
		removePlace(r)
	}
	reading.Findings = slices.DeleteFunc(slices.Clone(reading.Findings), func(f job.Finding) bool { return f.Severity == job.Error })
	return reading
}
