package site

import (
	"path"
	"strings"

	"gpuportal/internal/job"
)

// ModelOfHost returns the first model that lists a host, by its whole name or without its domain, or nil.
func (s *Site) ModelOfHost(host string) *Model {
	short, _, _ := strings.Cut(host, ".")
	return job.Find(s.Models, func(m *Model) bool {
		for _, pattern := range m.Hosts {
			// A published site has no bad pattern.
			if matched, _ := path.Match(pattern, host); matched && host != "" {
				return true
			}
			if matched, _ := path.Match(pattern, short); matched && short != host {
				return true
			}
		}
		return false
	})
}

// RecordedCode returns the project that the scheduler records for a job that names one: Slurm lower-cases an account,
// and PBS drops the host after a group.
func (s *Site) RecordedCode(named string) string {
	switch {
	case s.Scheduler == Slurm:
		return strings.ToLower(named)
	case s.Rules.ProjectOption == GroupList && !strings.Contains(named, ","):
		named, _, _ = strings.Cut(named, "@")
	}
	return named
}

// ProjectCode returns whichever of a job's three names the site charges by.
func (s *Site) ProjectCode(account, group, project string) string {
	switch s.Rules.ProjectOption {
	case GroupList:
		return group
	case Project:
		return project
	default:
		return account
	}
}
