package slurmconf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// addRate makes a partition's price the billing figure that Slurm gives its jobs.
func (c *conf) addRate(im *setting.Import, partition line) error {
	name := partition.get("PartitionName")
	rate := site.Rate{Queue: name, FloorHourly: true}
	for _, weight := range partition.list("TRESBillingWeights") {
		term, ok := termOf(weight)
		if !ok {
			return partition.fault("%s in TRESBillingWeights is not a weight such as CPU=1.0 or Mem=0.25G", job.Quote(weight))
		}
		c.checkTracked(im, weight)
		if term.Resource == "" || term.Price.Sign() < 0 {
			noteUnpriced(im, partition, weight, term)
			continue
		}
		for _, gpuType := range setting.TypesLike(im.Site, term.GPUType) {
			term.GPUType = gpuType
			// Of two weights for one resource, Slurm keeps the last.
			rate.Terms = slices.DeleteFunc(rate.Terms, func(t site.Term) bool { return t.Resource == term.Resource && t.GPUType == gpuType })
			rate.Terms = append(rate.Terms, term)
		}
	}
	switch {
	case partition.get("TRESBillingWeights") == "":
		rate.Terms = []site.Term{{Resource: site.CPU, Price: job.Whole(1)}}
		im.Assume("rates", name)
		im.Need("A rate for %s. It has no TRESBillingWeights, so it is priced as Slurm then bills it: 1 for each CPU.", name)
	case rate.Terms == nil:
		rate.Terms = []site.Term{{Resource: site.CPU}}
		im.Assume("rates", name)
		im.Need("A rate for %s. Its weights price no CPU, memory, node or GPU, so its jobs are free.", name)
	case c.cluster.has("PriorityFlags", "MAX_TRES_GRES"):
		rate.Combine = site.MaxPlusGPUs
	case c.cluster.has("PriorityFlags", "MAX_TRES"):
		rate.Combine = site.Max
	}
	rate.FloatingPoint = slices.ContainsFunc(rate.Terms, isInexact)
	im.Site.Rates = append(im.Site.Rates, rate)
	return nil
}

// isInexact reports whether a price has no exact form in binary, as 0.25 has and 0.1 has not.
func isInexact(term site.Term) bool {
	scaled := term.Price.Mul(job.Whole(1 << pricePlaces))
	return !scaled.Floor().Equal(scaled)
}

// checkTracked asks about a weight that keeps slurmctld from starting, unless the files lack a part of the configuration.
func (c *conf) checkTracked(im *setting.Import, weight string) {
	name, _, _ := strings.Cut(weight, "=")
	if strings.Contains(name, "/") && !strings.EqualFold(name, "fs/disk") && !c.cluster.has("AccountingStorageTRES", name) {
		im.Need("%s in AccountingStorageTRES. It has a weight, and Slurm does not start with a weight on what it does not track.", setting.Word(name))
	}
}

// noteUnpriced keeps a weight that a rate cannot hold. A job that asks for a licence or another GRES is uncertain anyway.
func noteUnpriced(im *setting.Import, partition line, weight string, term site.Term) {
	name := partition.get("PartitionName")
	u := site.Unmodelled{Setting: weight, Effect: "Slurm's billing figure counts this weight, and the portal's price does not.", Queues: []string{name}}
	switch {
	case term.Price.IsZero():
		return
	case term.Resource != "":
	case !strings.HasPrefix(strings.ToLower(weight), "gres/"):
		u.Jobs = site.NoJobs
		im.Assume("rates", name) // The ledger charges such a job too little.
	case !partition.has("OverSubscribe", "EXCLUSIVE") && !partition.has("Exclusive", "NODE"):
		u.Jobs = site.ExclusiveJobs // They are given all of a node's GRES.
	}
	im.Flag(u)
}

const pricePlaces = 12

// Slurm reads a weight with C's strtod, and then only the first letter of what is left.
var weightValue = regexp.MustCompile(`^([+-]?0X(?:[0-9A-F]+\.?[0-9A-F]*|\.[0-9A-F]+)(?:P[+-]?\d+)?|[+-]?(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)?(?:([KMGTP]).*)?$`)

// termOf reads one weight. Its resource is empty if a rate cannot price it, as with a licence.
func termOf(weight string) (term site.Term, ok bool) {
	name, text, _ := strings.Cut(weight, "=")
	m := weightValue.FindStringSubmatch(strings.ToUpper(text))
	if m == nil || text == "" {
		return term, false
	}
	number := cmp.Or(m[1], "0")
	if strings.Contains(number, "X") && !strings.Contains(number, "P") {
		number += "P0"
	}
	price, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return term, false
	}
	term.Resource, term.GPUType = setting.ReadTRES(name)
	switch unit := unitOf(m[2], term.Resource == site.Memory); {
	case term.Resource == site.BillingUnits: // Slurm passes it over.
		return site.Term{}, true
	case term.Resource == site.Memory:
		per := min(max(1, unit), float64(job.TiB/job.MiB))
		price *= per / max(1, unit)
		term.PerMemory = job.Size(per) * job.MiB
	case unit > job.MaxCount:
		price /= unit
	case unit > 1:
		term.Per = int(unit)
	}
	term.Price, err = job.ParseAmount(strconv.FormatFloat(price, 'f', -1, 64))
	if err != nil { // It has more places than an amount.
		term.Price, err = job.ParseAmount(strconv.FormatFloat(price, 'f', pricePlaces, 64))
	}
	term.Price = term.Price.Round(pricePlaces)
	return term, err == nil
}

// unitOf returns what a letter such as G multiplies a count by, or memory in MB.
func unitOf(letter string, isMemory bool) float64 {
	if letter == "" {
		return 1
	}
	power := 1 + strings.Index("KMGTP", letter)
	if isMemory {
		power -= 2
	}
	return math.Pow(1024, float64(power))
}

// weightsOf writes the TRESBillingWeights that follow a queue's rates, or returns false if none can.
func weightsOf(s *site.Site, q *site.Queue) (string, bool) {
	var all []string
	for _, m := range s.ModelsOf(q) {
		weights, ok := rateWeights(s.Rate(q.Name, m.Name))
		all = append(all, weights)
		if !ok || weights != all[0] {
			return "", false
		}
	}
	return strings.Join(slices.Compact(all), ""), true
}

func rateWeights(rate *site.Rate) (string, bool) {
	if rate == nil {
		return "", true
	}
	var weights []string
	for _, term := range rate.Terms {
		resource := map[site.Resource]string{
			site.CPU: "CPU", site.Node: "Node", site.GPU: "GRES/gpu", site.Memory: "Mem", site.Shard: "GRES/shard", site.MPS: "GRES/mps",
		}[term.Resource]
		price, quantity, suffix := term.Price, job.Whole(max(1, term.Quantity())), ""
		if term.Resource == site.Memory {
			price, suffix = price.Mul(job.Whole(int64(job.GiB))), "G"
		}
		if term.GPUType != "" {
			resource += ":" + term.GPUType
		}
		each := price.Div(quantity)
		if !each.Mul(quantity).Equal(price) {
			return "", false
		}
		weights = append(weights, resource+"="+each.String()+suffix)
	}
	return `"` + strings.Join(weights, ",") + `"`, !rate.RoundUpShares
}
