package slurm

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// The releases that were compared with the engine. Those in between may follow either.
const (
	oldVersion = "22.05"
	newVersion = "24.11"
)

// version holds the ways in which Slurm 22.05 allocates differently. The zero value is Slurm 24.11 and later.
type version struct {
	old bool
	// overlooksReserved says that CoreSpecCount does not yet count, as on a node that has not registered.
	overlooksReserved bool
	// spreadsGPUJobs deals a job's cores out to all sockets, which Slurm 22.05 does to some GPU jobs and not to others.
	spreadsGPUJobs bool
}

func versionOf(s *site.Site) version {
	return version{old: s.Rules.SlurmVersion != "" && s.Rules.SlurmVersion <= oldVersion}
}

// mayBeOld reports whether the site is not known to run Slurm 24.11 or later.
func (a *attempt) mayBeOld() bool { return a.site.Rules.SlurmVersion < newVersion }

// otherVersions returns the ways, besides its own, in which the site's Slurm may treat the job.
func (a *attempt) otherVersions() []version {
	if !a.mayBeOld() {
		return nil
	}
	var others []version
	counts := slices.ContainsFunc(a.eligible, func(m *site.Model) bool { return m.CoreSpecCount() > 0 })
	reserves := slices.ContainsFunc(a.eligible, func(m *site.Model) bool { return m.ReservedCores > 0 })
	gpusOnSockets := a.unit == site.Sockets && (a.wantsGPUs() || a.gpuShares.Count > 0)
	coresForGPUs := a.site.Rules.OneTaskPerCore && a.cpusPerGPU > 0 && a.wantsGPUs()
	if counts || !a.old && (a.addsCPUs || coresForGPUs || a.unit == site.Sockets || a.maxCPUs > 0) {
		others = append(others, version{old: true, overlooksReserved: counts})
	}
	if gpusOnSockets {
		others = append(others, version{old: true, spreadsGPUJobs: true})
	}
	if a.old && (gpusOnSockets || reserves && a.maxCPUs > 0) {
		others = append(others, version{})
	}
	return others
}

// withVersions adds to an outcome what other versions of Slurm would make of the job.
func (a *attempt) withVersions(destination site.Destination, out job.Outcome) job.Outcome {
	for _, v := range a.otherVersions() {
		other := Scheduler{a.site, v}.try(a.queue, a.request)
		if a.runsIn(destination) != other.runsIn(destination) {
			out.Findings = append(out.Findings, job.Warnf(job.CodeUncertain, job.FieldCPUs,
				"Under the settings of %s, some versions of Slurm run this job and others refuse it.", a.queue.Name))
			return out
		}
		if a.shares != nil && other.shares != nil {
			out.Alternatives = append(out.Alternatives, job.Alternative{
				Placement: *other.placement(other.shares), When: "Under Slurm before " + newVersion, Reason: "it may be given other CPUs or memory",
			})
		}
	}
	return out
}

// runsIn reports whether the job fits, and what it is given keeps within the destination's limits.
func (a *attempt) runsIn(destination site.Destination) bool {
	if a.shares == nil {
		return false
	}
	limits := a.site.LimitsIn(destination)
	return limits.BrokenBy(Scheduler{}.Demand(&a.request, a.queue, a.placement(a.shares))) == 0
}
