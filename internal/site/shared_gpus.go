package site

import (
	"cmp"
	"regexp"
	"strings"

	"gpuportal/internal/job"
)

// The slices in a card: most that have MIG divide into sevenths, and the smaller ones into quarters.
const (
	sevenths = 7
	quarters = 4
)

var (
	migProfile     = regexp.MustCompile(`(?:^|[^0-9])([1-7])g(?:[._-]?(\d+)gb|$)`)
	cardOfSevenths = regexp.MustCompile(`a100|a800|h100|h800|h20|b100|b200|b300`)
	cardOfQuarters = regexp.MustCompile(`a30(?:$|[^0-9])|pro.?6000`)
)

// MIGSlices reads a name such as a100_3g.40gb as 3 slices of 7, or returns zeros if it is not that of a MIG slice.
// It is sure if the name, or that of a GPU beside it, says which card it is, or if only one class of card has the profile.
func MIGSlices(name string, beside ...string) (slices, perCard int, sure bool) {
	// An import asks for every run, and few names need the pattern.
	if !hasSliceCount(name) {
		return 0, 0, false
	}
	name = strings.ToLower(name)
	profile := migProfile.FindStringSubmatch(name)
	if profile == nil {
		return 0, 0, false
	}
	slices = int(profile[1][0] - '0')
	if slices == 3 || slices > quarters {
		return slices, sevenths, true
	}
	for _, card := range [...]string{name, strings.ToLower(strings.Join(beside, " "))} {
		switch large, small := cardOfSevenths.MatchString(card), cardOfQuarters.MatchString(card); {
		case large && !small:
			return slices, sevenths, true
		case small && !large:
			return slices, quarters, true
		}
	}
	switch profile[1] + "g." + profile[2] {
	case "1g.6", "2g.12", "4g.24", "4g.96":
		return slices, quarters, false
	}
	return slices, sevenths, false
}

func hasSliceCount(name string) bool {
	for i := 1; i < len(name); i++ {
		if name[i]|0x20 == 'g' && name[i-1] >= '1' && name[i-1] <= '7' {
			return true
		}
	}
	return false
}

// Fraction returns how much of a card one GPU of the type is: 3 of 7 for some MIG slices, and 1 of 1 for a whole card.
func (t *GPUType) Fraction() (slices, perCard int) {
	if t.Slices > 0 && t.SlicesPerCard > 0 {
		return t.Slices, t.SlicesPerCard
	}
	slices, perCard, _ = MIGSlices(t.Name)
	slices = cmp.Or(t.Slices, slices)
	if slices == 0 {
		return 1, 1
	}
	return slices, cmp.Or(t.SlicesPerCard, perCard, sevenths)
}

// Cards returns how many cards some GPUs of a type come to, once they are divided into so many parts.
func (s *Site) Cards(gpuType string, gpus int64, parts int) job.Amount {
	slices, perCard := 1, 1
	t := s.GPUType(gpuType)
	if t != nil {
		slices, perCard = t.Fraction()
	}
	if slices == perCard && parts == 1 {
		return job.Whole(gpus)
	}
	return job.Whole(gpus).Mul(job.Whole(int64(slices))).Div(job.Whole(int64(perCard * parts)))
}

// ShareOf is Model.Share for GPUs of one type. Where a node has MIG slices, a larger GPU brings more of it.
func (s *Site) ShareOf(m *Model, gpuType string, gpus int) job.Resources {
	if len(m.GPUs) < 2 || gpuType == "" {
		return m.Share(gpus)
	}
	var parts, whole int
	for _, fitted := range m.GPUs {
		slices, perCard := s.GPUType(fitted.Type).Fraction()
		size := max(1, slices*sevenths*quarters/perCard)
		whole += fitted.Count * size
		if fitted.Type == gpuType {
			parts = gpus * size
		}
	}
	return m.part(gpus, parts, whole)
}

// SharePool is the shards or MPS shares that a node has on its GPUs of one type.
type SharePool struct {
	job.GPUShares
	GPUs int
}

// PerGPU returns the most that one of the GPUs has.
func (p SharePool) PerGPU() int { return (p.Count + p.GPUs - 1) / p.GPUs }

// SharePools returns a node's shards or MPS shares, in the order in which Slurm gives them out.
func (m *Model) SharePools() []SharePool {
	kind, counts := job.Shard, m.Shards
	if len(m.MPS) > 0 {
		kind, counts = job.MPS, m.MPS
	}
	var pools []SharePool
	for _, c := range counts {
		fitted := job.Find(m.GPUs, func(g *job.GPUCount) bool { return g.Type == c.Type })
		if fitted != nil && fitted.Count > 0 && c.Count > 0 {
			pools = append(pools, SharePool{job.GPUShares{Kind: kind, Type: c.Type, Count: c.Count}, fitted.Count})
		}
	}
	return pools
}

// PoolsFor returns the pools that are of the kind and the type of some shares.
func (m *Model) PoolsFor(shares job.GPUShares) []SharePool {
	var pools []SharePool
	for _, p := range m.SharePools() {
		if p.Kind == shares.Kind && (shares.Type == "" || p.Type == shares.Type) {
			pools = append(pools, p)
		}
	}
	return pools
}

// HasShares reports whether any of the site's nodes has shares of a kind.
func (s *Site) HasShares(kind job.ShareKind) bool {
	return job.Find(s.Models, func(m *Model) bool { return len(m.PoolsFor(job.GPUShares{Kind: kind})) > 0 }) != nil
}

// sharedGPUs reports shares that no GPU could give, and a slice that is more than a card.
func (v *validator) sharedGPUs() {
	for i := range v.site.GPUTypes {
		t := &v.site.GPUTypes[i]
		switch slices, perCard := t.Fraction(); {
		case slices > perCard:
			v.report(&t.Slices, "%s are more than the %s of a whole card", job.Count(slices, "slice"), job.Number(perCard))
		case t.SlicesPerCard > 1 && perCard == 1:
			v.report(&t.Slices, "is needed beside slices_per_card, since the name does not give it")
		}
	}
	for i := range v.site.Models {
		m := &v.site.Models[i]
		if len(m.Shards) > 0 && len(m.MPS) > 0 {
			v.report(&m.MPS, "a node shares its GPUs as shards or through MPS, and not both")
		}
		for _, counts := range [...][]job.GPUCount{m.Shards, m.MPS} {
			for j, c := range counts {
				if v.site.GPUType(c.Type) != nil && job.Find(m.GPUs, func(g *job.GPUCount) bool { return g.Type == c.Type }) == nil {
					v.report(&counts[j].Type, "these nodes have no %s GPU to share", job.Quote(c.Type))
				}
			}
		}
	}
}
