package pbs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// ruledOption is an option that a site can require, recommend or forbid.
type ruledOption struct {
	key, shown string
	field      job.Field
	given      bool
	remove     func(*job.Request)
}

func (p *placer) ruledOptions() [9]ruledOption {
	flag, name := p.projectFlag()
	has := &p.request
	return [...]ruledOption{
		{keyQueue, "-q", job.FieldQueue, has.Queue+has.Server != "", func(r *job.Request) { r.Queue, r.Server = "", "" }},
		{keySelect, "-l select", job.FieldNodes, len(has.PBS.Chunks) > 0 && !p.site.Rules.TotalsBecomeNodes, func(r *job.Request) { r.PBS, r.Sharing = job.PBSRequest{}, "" }},
		{keyPlace, "-l place", job.FieldArrangement, formatPlace(*has) != "", func(r *job.Request) { r.PBS.Arrangement, r.PBS.Group, r.Sharing = "", "", "" }},
		{keyWalltime, "-l walltime", job.FieldWalltime, has.Walltime.Set, func(r *job.Request) { r.Walltime = job.Optional[time.Duration]{} }},
		{keyArray, "-J", job.FieldArray, has.Array.String() != "", func(r *job.Request) { r.Array = job.Array{} }},
		{keyName, "-N", job.FieldName, has.Name != "", func(r *job.Request) { r.Name = "" }},
		{keyProject, strings.TrimRight(flag+" "+name, " ="), job.FieldProject, has.Project != "", func(r *job.Request) { r.Project = "" }},
		{keyMail, "-M", job.FieldMail, has.Mail.Address != "", func(r *job.Request) { r.Mail = job.Mail{} }},
		{keyInteractive, "-I", "", has.Interactive, func(r *job.Request) { r.Interactive = false }},
	}
}

// checkOptions holds the request to the site's required, recommended and forbidden options.
func (p *placer) checkOptions() {
	rules := &p.site.Rules
	for _, o := range p.ruledOptions() {
		switch {
		case o.given && rules.Forbids(o.key):
			p.report(job.Errorf(job.CodeForbiddenOption, o.field, "%s does not allow %s.", p.site.Name, o.shown).WithChange("Remove "+o.shown, p.request, o.remove), "no "+o.shown)
		case o.given, o.key == keyQueue && p.Queue == "": // A job with no queue has been told so.
		case slices.Contains(rules.RequiredOptions, o.key):
			p.report(p.supply(o.key, job.Errorf(job.CodeMissingOption, o.field, "%s requires %s.", p.site.Name, o.shown)), "needs "+o.shown)
		case slices.Contains(rules.RecommendedOptions, o.key):
			p.report(p.supply(o.key, job.Warnf(job.CodeMissingOption, o.field, "%s asks that jobs give %s.", p.site.Name, o.shown)), "no "+o.shown)
		}
	}
}

// supply adds the fix that writes out a missing option's default, where it has one.
func (p *placer) supply(key string, f job.Finding) job.Finding {
	switch key {
	case keyQueue:
		entered := p.Queue
		if len(p.Route) > 0 {
			entered = p.Route[0]
		}
		return f.WithChange("Use "+entered, p.request, func(r *job.Request) { r.Queue = entered })
	case keySelect:
		return p.withChunk(f, "Ask for one chunk", 0, func(*job.Chunk) {})
	case keyPlace:
		return f.WithChange("Use place=free", p.request, func(r *job.Request) { r.PBS.Arrangement = job.Free })
	case keyWalltime:
		walltime := p.Walltime.Or(time.Hour)
		timed := p.request.With(func(r *job.Request) { r.Walltime = job.Some(walltime) })
		// With no default, an hour is a guess, and could stop the job early.
		return f.WithFix(job.Fix{Label: "Ask for " + job.FormatDuration(walltime), Request: &timed, Optional: !p.Walltime.Set})
	}
	return f
}

// checkChunks holds each term to the site's required resources and minimums.
func (p *placer) checkChunks() {
	rules := &p.site.Rules
	for i, t := range p.terms {
		if len(p.Findings) >= mostFindings {
			return
		}
		for _, name := range rules.RequiredResources {
			if !asksFor(t.Chunk, name) {
				p.reportMissingResource(i, name)
			}
		}
		for _, d := range dimensions {
			asked, least := d.of(t.needs), d.of(rules.ChunkMinimum)
			if asked < least {
				f := job.Errorf(job.CodeInvalidValue, d.field, "A chunk at %s needs at least %s, and this one asks for %s.", p.site.Name, d.show(least), d.show(asked))
				p.report(p.withChunk(f, "Use "+d.show(least), i, func(c *job.Chunk) { d.set(c, least) }), d.show(least)+" at least")
			}
		}
	}
}

func (p *placer) reportMissingResource(index int, name string) {
	t := p.terms[index]
	f := job.Errorf(job.CodeMissingOption, job.FieldHardware, "%s requires %s= in every chunk of -l select.", p.site.Name, name).OnChunk(index)
	for _, d := range dimensions {
		if d.name == name {
			amount := max(d.of(t.needs), d.of(job.Resources{CPUs: 1, GPUs: 1, Mem: job.GiB}))
			f.Field = d.field
			f = p.withChunk(f, "Ask for "+d.show(amount), index, func(c *job.Chunk) { d.set(c, amount) })
		}
	}
	queue := p.site.Queue(p.Queue, p.Server)
	for _, value := range labelValues(job.Where(p.site.Models, func(m *site.Model) bool { return t.matches(m) && (queue == nil || p.site.Reaches(queue, m)) }), name) {
		f = p.withChunk(f, "Add "+name+"="+value, index, setLabel(job.Label{Name: name, Value: value}))
	}
	p.report(f, "needs "+name)
}

func (p *placer) checkArray() {
	array := p.request.Array
	if most := cmp.Or(p.site.Rules.MaxArraySize, defaultMaxArraySize); array.Tasks > most {
		p.report(job.Errorf(job.CodeArrayTooLarge, job.FieldArray, "An array at %s can have %s, and this one has %s. Submit it in parts.",
			p.site.Name, job.Count(most, "task"), job.Number(array.Tasks)), job.Count(most, "task")+" at most")
	}
	if array.Tasks > 0 && p.request.Interactive {
		p.report(job.Errorf(job.CodeConflictingOptions, job.FieldArray, "An interactive job cannot be an array.").
			WithChange("Run one job", p.request, func(r *job.Request) { r.Array = job.Array{} }), "not as an array")
	}
}

const longestName = 230

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9_.+-]+`)
	groupList = regexp.MustCompile(`^[\w.+-]+(@[\w.-]+)?(,[\w.+-]+@[\w.-]+)*$`)
	mailList  = regexp.MustCompile(`^[^\s,@]+(@[^\s,@]+)?(, *[^\s,@]+(@[^\s,@]+)?)*$`)
)

// checkNames reports a job name, project or mail address that PBS would refuse.
func (p *placer) checkNames() {
	r := p.request
	if r.Name == "" && r.Project == "" && r.Mail.Address == "" {
		return
	}
	if name := notInName.ReplaceAllString(r.Name, "_"); name != r.Name || len(name) > longestName {
		name = name[:min(len(name), longestName)]
		p.report(job.Errorf(job.CodeInvalidValue, job.FieldName, "PBS refuses the name %s. It takes up to %d letters, digits, dots, hyphens, underscores and plus signs.",
			job.Quote(r.Name), longestName).
			WithChange("Name it "+job.Quote(name), r, func(r *job.Request) { r.Name = name }), "invalid name")
	}
	switch {
	case r.Project != "" && p.projectOption() == site.GroupList && !groupList.MatchString(r.Project):
		p.report(job.Errorf(job.CodeInvalidValue, job.FieldProject, "The project is the name of a Unix group, and %s cannot be one.", job.Quote(r.Project)), "invalid project")
	case strings.ContainsFunc(r.Project, unicode.IsControl):
		p.report(job.Errorf(job.CodeInvalidValue, job.FieldProject, "The project must be one line of text, and %s is not.", job.Quote(r.Project)), "invalid project")
	}
	unprintable := func(c rune) bool { return unicode.Is(unicode.C, c) }
	if address := r.Mail.Address; address != "" && (!mailList.MatchString(address) || strings.ContainsFunc(address, unprintable)) {
		p.report(job.Errorf(job.CodeInvalidValue, job.FieldMail, "%s is not a mail address, or a list of them with commas between.", job.Quote(address)), "invalid address")
	}
}

// Sharings returns every sharing, unless jobs give totals, which have no place statement.
func (s Scheduler) Sharings() []job.Sharing {
	if s.site.Rules.TotalsBecomeNodes {
		return []job.Sharing{job.Shared}
	}
	return []job.Sharing{job.Shared, job.ExclusiveVnodes, job.ExclusiveNodes}
}

// Smallest changes r to ask for a chunk on each node, with the least that the site's rules allow.
func (s Scheduler) Smallest(r *job.Request, h site.Hardware, nodes, gpus int) {
	rules := &s.site.Rules
	chunk := job.Chunk{
		Count: nodes, GPUs: job.Some(gpus), Labels: slices.Clone(h.Labels),
		CPUs: job.Some(max(1, rules.ChunkMinimum.CPUs)), Mem: job.Some(max(job.MiB, rules.ChunkMinimum.Mem)),
	}
	for _, name := range rules.RequiredResources {
		if slices.Contains(rules.OtherResources, name) && !job.HasLabel(chunk.Labels, name) {
			chunk.Labels = append(chunk.Labels, job.Label{Name: name, Value: "any"})
		}
	}
	if rules.CoresFollowGPUs && gpus > 0 || rules.TotalsBecomeNodes && nodes > 1 {
		chunk.CPUs = job.Some(h.Models[0].Share(gpus).CPUs)
	}
	if !rules.Forbids(keySelect) || rules.TotalsBecomeNodes {
		r.PBS.Chunks = []job.Chunk{chunk}
	}
	if nodes > 1 {
		r.PBS.Arrangement = job.Scatter
	}
}
