package qmgr

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// forEntity matches one entry of a limit such as [g:physics=8].
var forEntity = regexp.MustCompile(`\[[^\]]*=\s*([^\]\s]*)\s*\]`)

// flagSharedLimit flags what the site does not say of a limit on several jobs together.
// On an empty cluster that touches only a job, or an array, which breaks the limit by itself.
func (m *importer) flagSharedLimit(o *object, of class, u site.Unmodelled) {
	name := u.Setting
	_, resource, _ := strings.Cut(name, ".")
	amounts := o.unkeptAmounts(name, len(u.Models) > 0)
	if len(amounts) == 0 {
		return
	}
	least := slices.Min(job.Each(amounts, func(text string) int64 { return amountOf(resource, text) }))
	u.Effect = "A job that goes beyond it is refused, is routed to another queue, or never starts."
	if of == queuedJobs || strings.Contains(name, "queued") {
		arrays := u
		arrays.Jobs = site.ArrayJobs
		if of != queuedJobs || least < int64(cmp.Or(m.Site.Rules.MaxArraySize, math.MaxInt32)) {
			m.Flag(arrays)
		}
	}
	switch {
	case of == sharedAmount && !slices.Contains(counted, resource) && resource != "nodect" && resource != "walltime" && site.IsName(resource):
		u.Resources = []string{resource}
	case least <= 0 && resource == "ngpus":
		u.Jobs = site.GPUJobs
	case least <= 0, resource == "walltime":
	case of != sharedAmount:
		u.Jobs, u.Effect = site.NoJobs, "Jobs beyond it wait, or are refused until others have ended."
	case resource == "mem":
		u.Above.Mem = max(job.MiB, min(job.Size(least), site.LargestSize))
	case resource == "ncpus":
		u.Above.CPUs = int(min(least, math.MaxInt32))
	case resource == "ngpus":
		u.Above.GPUs = int(min(least, math.MaxInt32))
	case resource == "nodect":
		u.Above.Chunks = int(min(least, math.MaxInt32))
	}
	m.Flag(u)
}

// unkeptAmounts returns the amounts of a limit, but for that of each user where a queue has a figure for it.
func (o *object) unkeptAmounts(name string, ofNode bool) []string {
	text := o.get(name)
	kept := !ofNode && slices.ContainsFunc(attributes, func(a setting.Figure) bool { return a.PBS == name || a.OldPBS == name })
	switch {
	case !strings.Contains(text, "[") && kept:
		return nil
	case !strings.Contains(text, "["):
		return []string{text}
	case kept:
		text = eachUser.ReplaceAllString(text, "")
	}
	return job.Each(forEntity.FindAllStringSubmatch(text, -1), func(entry []string) string { return entry[1] })
}

// amountOf reads what it cannot make sense of as 0, which is the strictest.
func amountOf(resource, text string) int64 {
	if resource == "mem" {
		size, _ := pbs.Size(text)
		return int64(size)
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
