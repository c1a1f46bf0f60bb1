package slurm

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// missing is the finding for an option that the site wants and the job lacks.
type missing struct {
	job.Finding
	name string
}

func missingOptions(s *site.Site, given func(name string) bool) []missing {
	var found []missing
	for _, name := range s.Rules.RequiredOptions {
		if !given(name) {
			found = append(found, missing{job.Errorf(job.CodeMissingOption, "", "%s needs --%s.", s.Name, name), name})
		}
	}
	for _, name := range s.Rules.RecommendedOptions {
		if !given(name) {
			found = append(found, missing{job.Warnf(job.CodeMissingOption, "", "%s expects --%s, and this job has none.", s.Name, name), name})
		}
	}
	return found
}

func forbidden(s *site.Site, name string, field job.Field) job.Finding {
	f := job.Errorf(job.CodeForbiddenOption, field, "%s refuses --%s in sbatch.", s.Name, name)
	f.Brief = "no --" + name
	switch {
	case strings.HasPrefix(name, "ntasks"), name == "cpus-per-task":
		f.Message += " Give it to srun inside the script."
	case field == job.FieldMemory && slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.Defaults.MemPerGPU > 0 }):
		f.Message += " Each GPU brings its share of the memory."
	}
	return f
}

// optionRules reports options that the site demands or refuses.
func (s Scheduler) optionRules(r job.Request) []job.Finding {
	var found []job.Finding
	given := func(name string) bool {
		o := modelledOption(name)
		// A missing QoS, and a missing partition with no default, are reported with their choices.
		return o == nil || o.write(&r) != "" || name == "qos" && s.requires(name) && !slices.ContainsFunc(s.site.QoS, func(q site.QoS) bool { return q.Default }) ||
			name == "partition" && !slices.ContainsFunc(s.site.Queues, func(q site.Queue) bool { return q.Default })
	}
	for _, m := range missingOptions(s.site, given) {
		m.Field, m.Brief = modelledOption(m.name).field, "no --"+m.name
		if m.name == "time" {
			m.Finding = m.WithChoice("Ask for 1 h", r, func(r *job.Request) { r.Walltime = job.Some(time.Hour) }).
				WithChoice("Ask for 10 min", r, func(r *job.Request) { r.Walltime = job.Some(10 * time.Minute) })
		}
		found = append(found, m.Finding)
	}
	for _, name := range s.site.Rules.ForbiddenOptions {
		if o := modelledOption(name); o != nil && o.write(&r) != "" {
			f := forbidden(s.site, name, o.field)
			if o.clear != nil {
				f = f.WithChange("Remove --"+name, r, o.clear)
			}
			found = append(found, f)
		}
	}
	if s.site.Rules.RequireExclusive && !r.Sharing.Exclusive() {
		f := job.Errorf(codeWholeNodes, job.FieldSharing, "%s runs jobs on whole nodes only, so it needs --exclusive.", s.site.Name)
		f.Brief = "exclusive only"
		found = append(found, f.WithChange("Add --exclusive", r, func(r *job.Request) { r.Sharing = job.ExclusiveNodes }))
	}
	return found
}

// nodeRules reports the site's rules that depend on where the job lands.
func (a *attempt) nodeRules() []job.Finding {
	return slices.Concat(a.wholeNodes(), a.exclusiveMemory(), a.gpuCeiling(), a.nvlinkDomain())
}

func (a *attempt) askedGPUs() int { return job.Sum(a.shares, func(s share) int { return s.gpus }) }

func (a *attempt) wholeNodes() []job.Finding {
	nodes := len(a.shares)
	each := a.shares[0].model.Node().GPUs
	if !a.site.Rules.WholeNodesAboveOne || nodes == 1 || a.exclusive && a.askedGPUs() >= nodes*each {
		return nil
	}
	field := job.FieldSharing
	if a.askedGPUs() < nodes*each {
		field = job.FieldGPUs
	}
	f := job.Errorf(codeWholeNodes, field, "At %s a job of %s needs --exclusive and all %s of each: %d in all, where this job asks for %d.",
		a.site.Name, job.Count(nodes, "node"), job.Count(each, "GPU"), nodes*each, a.askedGPUs())
	if field == job.FieldSharing {
		f.Message = fmt.Sprintf("At %s a job of %s needs --exclusive.", a.site.Name, job.Count(nodes, "node"))
	}
	f.Brief = "whole nodes only"
	if gpus := a.askedGPUs(); gpus > 0 && ceilDiv(gpus, each) < nodes {
		f = a.offerNodes(f, gpus, each, "", func(*job.Request) {})
	}
	return []job.Finding{f.WithChange("Take "+job.Count(nodes, "whole node"), a.request, func(r *job.Request) {
		r.Sharing = job.ExclusiveNodes
		setNodes(r, nodes)
		setGPUsPerNode(r, each, nodes)
	})}
}

// gpuCeiling reports a job with more GPUs than are allowed on some model that its type and features let it land on.
func (a *attempt) gpuCeiling() []job.Finding {
	gpus := a.askedGPUs()
	tooSmall := func(m *site.Model) bool { return m.MaxGPUsPerJob > 0 && gpus > m.MaxGPUsPerJob }
	m, found := job.First(a.eligible, tooSmall)
	if !found {
		return nil
	}
	f := job.Errorf(codeGPUCeiling, job.FieldHardware, "%s nodes take jobs of %s at most, and this job asks for %d. Name other hardware for it.",
		m.Name, job.Count(m.MaxGPUsPerJob, "GPU"), gpus)
	f.Brief = job.Count(m.MaxGPUsPerJob, "GPU") + " at most"
	return []job.Finding{a.offerHardware(f)}
}

// nvlinkDomain checks --segment, which keeps each group of that many nodes inside one domain.
func (a *attempt) nvlinkDomain() []job.Finding {
	m, nodes, segment := a.shares[0].model, len(a.shares), a.request.Slurm.Segment
	domain := m.DomainNodes
	room := func(size int) int { return m.Nodes/domain*(domain/size*size) + m.Nodes%domain/size*size }
	var f job.Finding
	switch {
	case domain == 0 && segment > 0:
		return []job.Finding{job.Warnf(codeIgnoredOption, job.FieldArrangement, "%s nodes are not grouped into blocks, so --segment does nothing. Slurm before 24.05 refuses it.", m.Name).
			WithChange("Remove --segment", a.request, remove("segment"))}
	case domain == 0, segment == 0 && nodes <= domain:
		return nil
	case segment == 0:
		f = job.Warnf(codeNVLinkDomain, job.FieldArrangement, "One NVLink domain has %s and this job takes %d, so some of its GPUs talk over the slower network. "+
			"--segment keeps equal groups of nodes inside a domain.", job.Count(domain, "node"), nodes)
	case segment > domain:
		f = job.Errorf(codeNVLinkDomain, job.FieldArrangement, "One NVLink domain has %s, and --segment asks for %d.", job.Count(domain, "node"), segment)
	case nodes > segment && nodes%segment != 0:
		f = job.Errorf(codeNVLinkDomain, job.FieldArrangement, "%s do not divide into segments of %d.", job.Count(nodes, "node"), segment)
	case nodes > room(segment):
		f = job.Errorf(codeNVLinkDomain, job.FieldArrangement, "In segments of %d, the NVLink domains hold %s, and this job takes %d.", segment, job.Count(room(segment), "node"), nodes)
	default:
		return nil
	}
	f.Brief = job.Count(domain, "node") + " a domain"
	size := min(domain, nodes)
	for nodes%size != 0 || nodes > room(size) {
		size--
	}
	return []job.Finding{f.WithChange(fmt.Sprintf("Use --segment=%d", size), a.request, func(r *job.Request) { r.Slurm.Segment = size })}
}

// Sharings returns those that the site allows.
func (s Scheduler) Sharings() []job.Sharing {
	switch {
	case s.site.Rules.RequireExclusive:
		return []job.Sharing{job.ExclusiveNodes}
	case s.site.Rules.Forbids("exclusive"):
		return []job.Sharing{job.Shared}
	}
	return []job.Sharing{job.Shared, job.ExclusiveNodes}
}

// Smallest changes r to ask for one CPU and 1 MB beside the GPUs, in options that the site does not forbid.
func (s Scheduler) Smallest(r *job.Request, h site.Hardware, nodes, gpus int) {
	rules := &s.site.Rules
	if nodes > 1 {
		setNodes(r, nodes)
	}
	switch {
	case !rules.Forbids("gres"):
		r.Slurm.Gres.Count = gpus
	case !rules.Forbids("gpus-per-node"):
		r.Slurm.GPUsPerNode.Count = gpus
	default:
		r.Slurm.GPUs.Count = gpus * nodes
	}
	if !rules.Forbids("cpus-per-task") {
		r.Slurm.CPUsPerTask = 1
	}
	switch {
	case !rules.Forbids("mem"):
		r.Slurm.Mem = job.Some(job.MiB)
	case !rules.Forbids("mem-per-cpu"):
		r.Slurm.MemPerCPU = job.Some(job.MiB)
	}
	h.AskSlurm(&r.Slurm)
}
