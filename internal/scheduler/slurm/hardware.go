package slurm

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// unknownHardware reports GPU types and features that no node of the site has.
func (s Scheduler) unknownHardware(r job.Request) []job.Finding {
	found := slices.Concat(s.unknownFeature(r, modelledOption("constraint")), s.unknownFeature(r, modelledOption("prefer")))
	typed := r.Slurm.GPUType()
	if typed == "" || s.site.GPUType(typed) != nil {
		return found
	}
	names := job.Each(s.site.GPUTypes, func(t site.GPUType) string { return t.Name })
	f := job.Errorf(job.CodeUnknownHardware, job.FieldGPUs, "%s has no GPU type %s. %s", s.site.Name, job.Quote(typed), offered(names))
	f.Brief = "no such GPU"
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) }); i >= 0 {
		f.Message += " Capitals matter."
		return append(found, f.WithChange("Write "+names[i], r, retype(names[i])))
	}
	return append(found, f.WithChoice("Take any GPU", r, retype("")))
}

// offerHardware adds a choice for each kind of hardware in the partition that takes the job as it is. The widest comes
// first, since it gives up the least, and then the others as the site lists them.
func (a *attempt) offerHardware(f job.Finding) job.Finding {
	if f.Severity != job.Error {
		return f
	}
	hardware := slices.DeleteFunc(a.otherHardware(), func(h site.Hardware) bool { return !a.works(a.askingFor(h)) })
	if len(hardware) == 0 {
		return f
	}
	first := directive.Widest(hardware)
	others := slices.DeleteFunc(hardware, func(h site.Hardware) bool { return h.Name == first.Name })
	for _, h := range slices.Insert(others[:min(len(others), mostSuggestions-1)], 0, first) {
		f = f.WithChoice("Ask for "+h.Name, a.request, a.askingFor(h))
	}
	return f
}

// otherHardware returns the kinds in the partition that have GPUs if the job wants them, and allow a job that many.
func (a *attempt) otherHardware() []site.Hardware {
	gpus := New(a.site).Extent(a.request).GPUs
	unsuited := func(m *site.Model) bool {
		return m.MaxGPUsPerJob > 0 && gpus > m.MaxGPUsPerJob || (a.wantsGPUs() || a.gpuShares.Count > 0) != (len(m.GPUs) > 0)
	}
	return slices.DeleteFunc(a.site.Hardware(), func(h site.Hardware) bool {
		return !a.site.Offers(a.queue, h) || slices.ContainsFunc(h.Models, unsuited)
	})
}

func (a *attempt) askingFor(h site.Hardware) func(*job.Request) {
	return func(r *job.Request) { New(a.site).SetHardware(r, h) }
}

// SetHardware keeps the job's constraint, unless all that it does is choose one of the site's kinds of hardware.
func (s Scheduler) SetHardware(r *job.Request, h site.Hardware) {
	r.Slurm.SetGPUType("")
	chooses := func(known site.Hardware) bool { return known.Constraint == r.Slurm.Constraint }
	if r.Slurm.Constraint != "" && slices.ContainsFunc(s.site.Hardware(), chooses) {
		r.Slurm.Constraint = ""
	}
	h.AskSlurm(&r.Slurm)
}

func offered(names []string) string {
	if len(names) == 0 {
		return "It has none."
	}
	return "It has " + job.List(names, "and") + "."
}

// retype changes the type in every GPU option of a request.
func retype(name string) func(*job.Request) {
	return func(r *job.Request) { r.Slurm.SetGPUType(name) }
}

func (s Scheduler) unknownFeature(r job.Request, o *option) []job.Finding {
	text := o.write(&r)
	if text == "" {
		return nil
	}
	c, err := parseConstraint(text)
	if err != nil {
		return []job.Finding{job.Errorf(job.CodeInvalidValue, job.FieldHardware, "--%s takes %v, and not %s.", o.name, errConstraint, job.Quote(text))}
	}
	known := slices.Clone(s.site.Rules.OtherFeatures)
	for _, m := range s.site.Models {
		known = append(known, m.Features...)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	names := slices.DeleteFunc(c.features(), func(name string) bool { return slices.Contains(known, name) })
	if len(names) == 0 {
		return nil
	}
	name := names[0]
	f := job.Errorf(job.CodeUnknownHardware, job.FieldHardware, "No node at %s has the feature %s, and sbatch refuses that even as one choice of several. %s",
		s.site.Name, job.Quote(name), offered(known))
	f.Brief = "no such feature"
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
		respelt := regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\b`).ReplaceAllLiteralString(text, known[i])
		f = f.WithChange("Write "+known[i], r, func(r *job.Request) { _ = o.read(r, respelt) })
	}
	for _, t := range s.site.GPUTypes {
		if strings.EqualFold(t.Name, text) && namesGPUs(r.Slurm) {
			f.Message += " A GPU type goes in the GPU option."
			f = f.WithChange("Ask for "+t.Name+" GPUs", r, func(r *job.Request) { o.clear(r); retype(t.Name)(r) })
		}
	}
	return []job.Finding{f.WithChoice("Remove --"+o.name, r, o.clear)}
}
