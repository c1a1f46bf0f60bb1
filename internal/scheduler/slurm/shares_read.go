package slurm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// parseShares reads what follows shard: or mps: in a list of resources, which is written as for GPUs.
func parseShares(kind job.ShareKind, text string) (job.GPUShares, error) {
	g, err := parseGPUs(cmp.Or(text, "1"))
	if g.Count == 0 {
		return job.GPUShares{}, err
	}
	return job.GPUShares{Kind: kind, Type: g.Type, Count: g.Count}, nil
}

var shareWord = regexp.MustCompile(`^(?i:(shard|mps)s?)(?:[:=]|$)`)

// meantShares reads shards=2 as shard:2. It is empty for a value that is not about shares.
func meantShares(value string) string {
	m := shareWord.FindStringSubmatch(value)
	if m == nil {
		return ""
	}
	return strings.ToLower(m[1]) + ":" + cmp.Or(meantGPUs(value[len(m[0]):]), "1")
}

// sharesPerTask is the part of --tres-per-task that asks for shares. sbatch has no option of its own for it.
var sharesPerTask = option{
	name: "shares-per-task", field: job.FieldGPUs,
	read: func(r *job.Request, value string) error {
		list, err := parseGres(strings.Replace(value, "=", ":", 1))
		if len(list.shares) > 0 {
			r.Slurm.SharesPerTask = list.shares[0]
		}
		return err
	},
	write: func(r *job.Request) string {
		if r.Slurm.SharesPerTask.Count == 0 {
			return ""
		}
		return r.Slurm.SharesPerTask.TRES()
	},
}

var sharesInTres = regexp.MustCompile(`^gres[/:](?:shard|mps)(?:$|[:=])`)

// judgeShares refuses a --gres that lists both kinds, and returns the doubt about one that lists several types.
func (r *reader) judgeShares(u use, shares []job.GPUShares) string {
	switch {
	case slices.ContainsFunc(shares, func(s job.GPUShares) bool { return s.Kind != shares[0].Kind }):
		r.refuse(job.Errorf(job.CodeDoesNotFit, job.FieldGPUs, "--gres asks for shards and MPS shares, and no node has both.").OnLine(u.span.Line))
	case slices.ContainsFunc(shares, func(s job.GPUShares) bool { return s.Type != shares[0].Type }):
		return "lists " + shares[0].Kind.Noun() + "s of several types"
	}
	return ""
}
