package slurm

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// FromHook completes the reading of what FilterArgs gave on one of the site's clusters.
func (s Scheduler) FromHook(reading directive.Reading, cluster string) directive.Reading {
	// The job may well have the options that the site demands and the filter leaves out.
	reading.Findings = slices.DeleteFunc(slices.Clone(reading.Findings), func(f job.Finding) bool { return f.Code == job.CodeMissingOption })
	for name, standIn := range map[string]string{"job-name": "job", "mail-user": "user", "mail-type": "END"} {
		if o := modelledOption(name); s.requires(name) && o.write(&reading.Request) == "" {
			_ = o.read(&reading.Request, standIn) // Each is valid.
		}
	}
	switch {
	case len(s.site.Servers) < 2:
	case cluster != "" && s.site.Server(cluster) != nil:
		reading.Request.Server = cluster
	default:
		reading.Findings = append(reading.Findings, job.Warnf(job.CodeUncertain, "",
			"The filter does not say which cluster of %s this is: %s.", s.site.Name, job.List(s.site.ServerNames(), "or")))
	}
	return reading
}
