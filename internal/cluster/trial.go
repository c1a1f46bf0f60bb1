package cluster

import (
	"strconv"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// trial is a job on one model whose size is still open.
type trial struct {
	site  *site.Site
	model *site.Model
	at    time.Time
	// length is its time limit, if that is not the builder's usual one.
	length job.Optional[time.Duration]
	// idleNodes and roomiest bound the search, which tries part of a node without GPUs only if cutsCPUs is set.
	idleNodes int
	roomiest  job.Resources
	cutsCPUs  bool
	// passes judges a job that the site would run.
	passes func(*estimate.Estimate) bool
	form   builder.Form
}

// accepts returns the form with that row, and whether the site would run it and it passes.
func (t trial) accepts(row builder.Row) (builder.Form, bool) {
	t.form.Rows = []builder.Row{row}
	e := builder.Build(t.site, t.form, t.at).Estimate
	return t.form, e != nil && e.OK() && e.Placer != nil && t.passes(e)
}

func (t trial) wholeNodes(least, most int) Largest {
	node := t.model.Node()
	// The site's count of GPUs may be a guess, and an idle node shows the real one.
	node.GPUs = min(node.GPUs, t.roomiest.GPUs)
	nodes, form := job.Largest(least, most, func(nodes int) (builder.Form, bool) {
		row := builder.Row{Nodes: strconv.Itoa(nodes), GPUs: strconv.Itoa(node.GPUs)}
		if node.GPUs == 0 {
			row.GPUs, row.CPUs, row.Tasks = "", strconv.Itoa(node.CPUs), "1"
		}
		if form, ok := t.accepts(row); ok {
			return form, true
		}
		// Some sites take a job of several nodes only if it asks to have them to itself.
		exclusive := t
		exclusive.form.Share = string(job.ExclusiveNodes)
		return exclusive.accepts(row)
	})
	return Largest{WholeNodes: nodes, GPUs: nodes * node.GPUs, Form: form}
}

// partOfNode gives the GPUs their usual share of cores and memory, or as much of it as is free.
func (t trial) partOfNode() Largest {
	node := t.model.Node()
	if node.GPUs == 0 && t.cutsCPUs {
		cpus, form := job.Largest(1, min(t.roomiest.CPUs, node.CPUs), func(cpus int) (builder.Form, bool) {
			return t.accepts(t.rowWithin(job.Resources{CPUs: cpus, Mem: node.Mem / job.Size(node.CPUs) * job.Size(cpus)}))
		})
		return Largest{CPUs: cpus, Form: form}
	}
	for gpus := min(t.roomiest.GPUs, node.GPUs); gpus > 0; gpus-- {
		usual := builder.Row{Nodes: "1", GPUs: strconv.Itoa(gpus)}
		for _, row := range [...]builder.Row{usual, t.rowWithin(t.model.Share(gpus))} {
			if form, ok := t.accepts(row); ok {
				return Largest{GPUs: gpus, Form: form}
			}
		}
	}
	return Largest{}
}

// rowWithin asks for as much of a share of one node as the roomiest has.
func (t trial) rowWithin(share job.Resources) builder.Row {
	share = share.Min(t.roomiest)
	row := builder.Row{Nodes: "1", Tasks: "1", CPUs: strconv.Itoa(share.CPUs), Mem: (share.Mem - share.Mem%job.MiB).String()}
	if share.GPUs > 0 {
		row.GPUs = strconv.Itoa(share.GPUs)
	}
	return row
}
