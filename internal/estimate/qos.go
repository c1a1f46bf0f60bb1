package estimate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// qosBreaches returns the limits that the job breaks of one QoS of the destination's order, which may be nil.
func (e *Estimate) qosBreaches(d site.Destination, qos *site.QoS) []breach {
	if qos == nil {
		return nil
	}
	ahead, _ := e.Site.QoSOrder(d)
	if ahead == qos {
		ahead = nil
	}
	limits := qos.Behind(ahead)
	found := e.breaches(d, limits)
	if qos == d.QoS && qos.NeedsReservation && e.Request.Slurm.Reservation == "" {
		found = append(found, needsReservation(job.FieldQoS))
	}
	for _, limit := range qos.TRESLimits {
		if !limit.SetBy(ahead) {
			found = append(found, e.tresBreach(d, limit)...)
		}
	}
	// A job that is checked at submission gets no credit for what rounding or exclusivity will add.
	if found == nil && e.Placement != nil && e.deniesOnLimit(d) {
		asked := e.asSubmitted().Placement
		found = e.shortfalls(limits, limits.BrokenBy(scheduler.For(e.Site).Demand(&e.Request, d.Queue, asked)), asked.Totals())
		for i := range found {
			found[i].fact = strings.Replace(found[i].fact, "takes", "asks for", 1)
		}
	}
	return found
}

func (e *Estimate) deniesOnLimit(d site.Destination) bool {
	first, second := e.Site.QoSOrder(d)
	return first != nil && first.DenyOnLimit || second != nil && second.DenyOnLimit
}

// asSubmitted returns a placed job as Slurm sees it before it chooses nodes: with only what it asks for, on the fewest nodes that it names.
func (e *Estimate) asSubmitted() *Estimate {
	queue, asked := e.Destination.Queue, scheduler.For(e.Site).Extent(e.Request)
	nodes := max(asked.Nodes, min(queue.Limits.MinNodes, e.Placement.Totals().Nodes))
	asked.CPUs = max(asked.CPUs, nodes)
	each := e.Placement.Groups[0].Node().Asked
	if asked.Mem == 0 && !e.Request.Slurm.Mem.Set {
		asked.Mem = queue.Defaults.MemPerCPU * job.Size(asked.CPUs)
	}
	asked.Mem = cmp.Or(asked.Mem, each.Mem*job.Size(nodes))
	each = job.Resources{CPUs: asked.CPUs / nodes, GPUs: asked.GPUs / nodes, Mem: asked.Mem / job.Size(nodes)}
	group := func(count int, share job.Resources) job.NodeGroup {
		g := e.Placement.Groups[0]
		g.Count, g.Vnodes = count, []job.Vnode{{Asked: share, Assigned: share, Held: share}}
		return g
	}
	submitted := *e
	submitted.Placement = &job.Placement{Groups: []job.NodeGroup{group(1, asked.Sub(each.Times(nodes-1))), group(nodes-1, each)}}
	return &submitted
}

var tresFindings = map[site.Resource]struct {
	over, under job.Code
	field       job.Field
}{
	site.GPU:          {CodeGPULimit, CodeTooFewGPUs, job.FieldGPUs},
	site.Shard:        {CodeGPULimit, CodeTooFewGPUs, job.FieldGPUs},
	site.MPS:          {CodeGPULimit, CodeTooFewGPUs, job.FieldGPUs},
	site.CPU:          {CodeCPULimit, CodeTooFewCPUs, job.FieldCPUs},
	site.Memory:       {CodeMemoryLimit, CodeTooLittleMemory, job.FieldMemory},
	site.Node:         {CodeNodeLimit, CodeTooFewNodes, job.FieldNodes},
	site.BillingUnits: {CodeBillingLimit, CodeBillingLimit, job.FieldQoS},
	site.Job:          {CodeJobLimit, CodeJobLimit, job.FieldArray},
}

// tresBreach holds the job to a limit as if no other ran. A limit that only makes it wait for others is no breach.
func (e *Estimate) tresBreach(d site.Destination, limit site.TRESLimit) []breach {
	const key = "tres_limits"
	as := tresFindings[limit.Resource]
	counts := limit.Limit.Meaning().Counts
	switch {
	case limit.Resource == site.Job && limit.Amount == 0:
		return []breach{{
			limit: key, code: as.over, field: job.FieldQoS, rule: "allows no jobs", fact: "would never start", brief: "no jobs", onlyAtStart: counts == site.RunningJobs,
		}}
	case counts == site.QueuedJobs && e.Request.Jobs() > limit.Amount:
		return []breach{over(key, as.over, as.field, limit.Allowed(), "is an array of "+job.Number(e.Request.Jobs()))}
	case limit.Resource == site.Job || e.Placement == nil:
		return nil
	}
	n := e.counted(d, limit)
	switch {
	case counts == site.Minutes:
		return e.minutesBreach(d, limit, n)
	case limit.Limit == site.MinTRES && n < limit.Amount:
		return []breach{under(key, as.under, as.field, limit.Allowed(), "takes "+limit.Quantity(n))}
	case limit.Limit == site.MinTRES || n <= limit.Amount:
		return nil
	}
	b := over(key, as.over, as.field, limit.Allowed(), "takes "+limit.Quantity(n))
	if limit.Limit != site.MaxTRESPerNode {
		b.resize = e.onNodes(e.Placement.Totals().Nodes * limit.Amount / n)
	}
	if limit.Resource == site.GPU && limit.Amount > 0 && b.resize.apply == nil {
		b.resize = e.withGPUsPerNode(limit.Amount)
	}
	return []breach{b}
}

// minutesBreach holds n of a resource, for all of the job's time, to a limit.
func (e *Estimate) minutesBreach(d site.Destination, limit site.TRESLimit, n int) []breach {
	walltime := e.walltimeIn(d)
	minutes := int(math.Ceil(walltime.Minutes()))
	if n == 0 || walltime > 0 && n*minutes <= limit.Amount || e.timeIsInDoubt(d) && e.deniesOnLimit(d) {
		return nil
	}
	b := over("tres_limits", CodeMinutesLimit, job.FieldWalltime, limit.Allowed(), "takes "+limit.Quantity(n*minutes))
	if walltime == 0 {
		b.fact = "has no time limit"
	}
	if longest := time.Duration(limit.Amount/n) * time.Minute; longest > 0 {
		b.resize = change{"Ask for " + job.FormatDuration(longest), func(r *job.Request) { r.Walltime, r.Slurm.Unlimited = job.Some(longest), false }}
	}
	return []breach{b}
}

// timeIsInDoubt reports a job under a limit on minutes that has no time when Slurm checks it.
// Under DenyOnLimit Slurm gives it what the limit leaves, and otherwise it may count the job as endless.
func (e *Estimate) timeIsInDoubt(d site.Destination) bool {
	if e.Request.Walltime.Set || e.Request.Slurm.Unlimited || d.Queue.Defaults.Walltime > 0 || e.Site.QoSWalltime(d) > 0 && !e.deniesOnLimit(d) {
		return false
	}
	first, second := e.Site.QoSOrder(d)
	onMinutes := func(l site.TRESLimit) bool { return l.Limit.Meaning().Counts == site.Minutes }
	return first != nil && slices.ContainsFunc(first.TRESLimits, onMinutes) || second != nil && slices.ContainsFunc(second.TRESLimits, onMinutes)
}

// counted returns how much of a limit's resource Slurm counts against it. For a limit on each node, that is the mean.
func (e *Estimate) counted(d site.Destination, limit site.TRESLimit) int {
	totals := e.Placement.Totals()
	n := totals.Nodes
	switch limit.Resource {
	case site.GPU:
		n = e.countedGPUs(limit.GPUType)
	case site.CPU:
		n = totals.Assigned.CPUs
	case site.Memory:
		n = int(totals.Memory().In(job.MiB))
	case site.BillingUnits:
		n = e.countedBilling(d.Queue.Name)
	case site.Shard, site.MPS:
		n = 0
		shares := e.Placement.Shares()
		if site.Resource(shares.Kind) == limit.Resource && (limit.GPUType == "" || limit.GPUType == e.Request.Slurm.Shares.Type) {
			n = shares.Count
		}
	case site.Node, site.Job:
	}
	if limit.Limit == site.MaxTRESPerNode {
		return n / totals.Nodes
	}
	return n
}

// countedHoldings follows Slurm in knowing the type of a job's GPUs before it starts only if it names one, or takes whole nodes.
func (e *Estimate) countedHoldings() []charge.Holding {
	holdings, totals := charge.Holdings(e.Site, *e.Placement), e.Placement.Totals()
	if e.Request.Slurm.GPUType() != "" || e.Request.Sharing.Exclusive() || totals.Assigned.GPUs > totals.Asked.GPUs {
		return holdings
	}
	for _, holding := range holdings {
		for i := range holding.GPUs {
			holding.GPUs[i].Type = ""
		}
	}
	return holdings
}

func (e *Estimate) countedGPUs(gpuType string) int {
	if gpuType == "" {
		return e.Placement.Totals().Assigned.GPUs
	}
	n := 0
	for _, holding := range e.countedHoldings() {
		for _, g := range holding.GPUs {
			if g.Type == gpuType {
				n += g.Count
			}
		}
	}
	return n
}

// countedBilling returns Slurm's billing figure by a queue's weights, which has none of the factors of the queue and the QoS.
func (e *Estimate) countedBilling(queue string) int {
	price, err := charge.PriceOf(e.Site, site.Destination{Queue: &site.Queue{Name: queue}}, e.asked(), e.countedHoldings())
	if err != nil {
		return 0
	}
	n, _ := strconv.Atoi(price.PerHour().Floor().String())
	return n
}
