package slurmconf

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// addRate makes a partition's price the billing figure that Slurm gives its jobs.
func (c *conf) addRate(im *setting.Import, partition line) error {
	name := partition.get("PartitionName")
	rate, sure := site.Rate{Queue: name, FloorHourly: true}, true
	for _, weight := range partition.list("TRESBillingWeights") {
		term, known, ok := termOf(weight)
		switch {
		case !ok:
			return partition.fault("%s in TRESBillingWeights is not a weight such as CPU=1.0 or Mem=0.25G", job.Quote(weight))
		case !known:
			sure = false
			im.Drop("Partition %s: the weight %s.", name, setting.Word(weight))
		case term.GPUType == "" || im.Site.GPUType(term.GPUType) != nil:
			rate.Terms = append(rate.Terms, term)
		}
	}
	switch {
	case c.cluster.has("PriorityFlags", "MAX_TRES_GRES"):
		im.Need("A rate for %s, since no rate can follow how Slurm bills it.", name)
		return nil
	case partition.get("TRESBillingWeights") == "":
		rate.Terms, sure = []site.Term{{Resource: site.CPU, Price: job.Whole(1)}}, false
		im.Need("A rate for %s. It has no TRESBillingWeights, so it is priced as Slurm then bills it: 1 for each CPU.", name)
	case rate.Terms == nil:
		rate.Terms, sure = []site.Term{{Resource: site.CPU}}, false
		im.Need("A rate for %s. Its weights price no CPU, memory, node or GPU, so its jobs are free.", name)
	case c.cluster.has("PriorityFlags", "MAX_TRES"):
		rate.Combine = site.Max
	}
	if !sure {
		im.Assume("rates", name)
	}
	im.Site.Rates = append(im.Site.Rates, rate)
	return nil
}

// termOf reads one weight. known is false for a resource that a rate cannot price, such as a licence.
func termOf(weight string) (term site.Term, known, ok bool) {
	resource, text, _ := strings.Cut(weight, "=")
	number := strings.TrimRight(text, "KMGTkmgt")
	suffix := text[len(number):]
	if strings.HasPrefix(number, ".") {
		number = "0" + number
	}
	price, err := job.ParseAmount(strings.TrimSuffix(number, "."))
	if err != nil || len(suffix) > 1 {
		return term, false, false
	}
	const pricePlaces = 12
	term.Price = price.Round(pricePlaces)
	resource, term.GPUType, _ = strings.Cut(resource, ":")
	switch strings.ToLower(resource) {
	case "mem":
		term.Resource = site.Memory
		term.PerMemory, err = job.ParseSizeIn("1"+suffix, job.MiB)
		if term.PerMemory == job.KiB {
			term.Price, term.PerMemory = term.Price.Mul(job.Whole(1024)), job.MiB
		}
		return term, true, err == nil
	case "cpu":
		term.Resource = site.CPU
	case "node":
		term.Resource = site.Node
	case "gres/gpu":
		term.Resource = site.GPU
	case "gres/shard":
		term.Resource = site.Shard
	case "gres/mps":
		term.Resource = site.MPS
	}
	return term, term.Resource != "" && suffix == "", true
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
