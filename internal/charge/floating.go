package charge

import (
	"math"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// slurmsOrder is the order in which Slurm adds resources up, on which the last bit of its sum depends.
var slurmsOrder = [...]site.Resource{site.CPU, site.Memory, site.Node, site.GPU, site.Shard, site.MPS}

// fallsShort reports whether a whole hourly figure comes out just below itself in Slurm's arithmetic, as 50 × 0.58 does.
// The conversions keep the compiler from fusing a product with its sum.
func (p *Part) fallsShort() bool {
	var largest, added float64
	for _, resource := range slurmsOrder {
		for _, item := range p.Items {
			if item.Term.Resource != resource {
				continue
			}
			hourly := float64(float64(item.Billed) * (float(item.Term.Price) / float64(item.Term.Quantity())))
			if p.Rate.Adds(item.Term) {
				added += hourly
			} else {
				largest = max(largest, hourly)
			}
		}
	}
	total := largest + added
	return total < math.Round(total)
}

func float(a job.Amount) float64 {
	f, _ := strconv.ParseFloat(a.String(), 64)
	return f
}
