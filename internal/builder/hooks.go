package builder

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// readFactors reads the choices of price factor. Where the form makes none, those among the other options stand.
func (j *Job) readFactors(others job.Request) {
	var chosen job.ResourceList
	for text := range strings.FieldsFuncSeq(j.Form.Factors, func(c rune) bool { return c == ',' }) {
		name, value, _ := strings.Cut(text, "=")
		switch label := (job.Label{Name: name, Value: value}); {
		case j.Site.PriceFactor(label) == nil:
			j.fault(Slot{Key: KeyFactors}, job.Quote(text)+" is not one of the choices here")
		case !job.HasLabel(chosen.Labels(), name):
			chosen = chosen.With(label)
		}
	}
	j.Form.Factors = string(chosen)
	j.Request.PBS.Choices = cmp.Or(chosen, others.PBS.Choices)
}

// Chose reports whether the form itself names a price factor.
func (j *Job) Chose(f *site.PriceFactor) bool {
	return strings.Contains(","+j.Form.Factors+",", ","+f.Key()+",")
}

// WritesTotals reports whether the script asks for job-wide totals, which the site lays out itself.
func (j *Job) WritesTotals() bool { return j.Site.Rules.TotalsBecomeNodes }

// shareOfChunk is Share, or more where the site's rules or the queue would take no less.
func (j *Job) shareOfChunk(count, gpus int) job.Resources {
	share, node := j.Share(gpus), j.Model().Node()
	switch {
	case j.WritesTotals() && count > 1 && gpus == 0:
		share.CPUs, share.Mem = node.CPUs, share.Mem*job.Size(j.Model().Cores)
	case j.Site.Rules.CoresFollowGPUs && gpus > 0:
		share.CPUs = j.Model().Share(gpus).CPUs
	}
	if least := j.leastAdmitted().Mem; least > 0 {
		share.Mem = max(share.Mem, min(node.Mem, job.Size(least.In(job.MiB*job.Size(count)))*job.MiB))
	}
	return share
}

// leastAdmitted returns the fewest GPUs and the least memory with which the chosen queue sends a job to the chosen hardware.
func (j *Job) leastAdmitted() job.Resources {
	least := job.Resources{GPUs: j.Destination.Queue.Limits.MinGPUs, Mem: j.Destination.Queue.Limits.MinMem}
	if !j.Destination.Queue.Routes() {
		return least
	}
	ends := slices.DeleteFunc(j.Site.Ends(j.Destination.Queue), func(q *site.Queue) bool { return !j.Site.Offers(q, j.Hardware) })
	for i, q := range ends {
		own := job.Resources{GPUs: q.Limits.MinGPUs, Mem: q.Limits.MinMem}
		if i == 0 {
			least = own
		}
		least = least.Min(own)
	}
	return least
}
