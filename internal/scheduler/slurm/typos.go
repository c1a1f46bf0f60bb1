package slurm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"gpuportal/internal/job"
)

// Each of these functions returns what a value that sbatch refuses plainly stands for, or something that it refuses too.

func meantTime(value string) string {
	limit, err := job.ParseDuration(value)
	if err != nil {
		return ""
	}
	return job.FormatClock(limit)
}

func meantMemory(value string) string {
	size, err := job.ParseSize(value)
	if err != nil {
		return ""
	}
	return formatMemory(size.RoundUp(job.MiB))
}

func meantCount(value string) string {
	n, err := job.ParseCount(strings.TrimRight(value, ",;"), 1)
	if err != nil {
		return ""
	}
	return strconv.Itoa(n)
}

var (
	gpuWord    = regexp.MustCompile(`^(?i:gpus?)[:=]?`)
	countFirst = regexp.MustCompile(`^(\d+):([A-Za-z].*)$`)
)

func meantGPUs(value string) string {
	return countFirst.ReplaceAllString(gpuWord.ReplaceAllString(strings.TrimRight(value, ",;"), ""), "$2:$1")
}

func meantGres(value string) string { return cmp.Or(meantShares(value), "gpu:"+meantGPUs(value)) }

func meantHint(value string) string { return nearest(value, hints) }

func meantConstraint(value string) string {
	return strings.NewReplacer(" ", "", "&&", "&", "||", "|", "“", "", "”", "", "‘", "", "’", "").Replace(value)
}

// nearest returns the one name that a misspelt one is close to, if there is just one. It is stricter than
// site.Nearest, since its answer is applied as a fix and not only suggested.
func nearest(typed string, names []string) string {
	const longest = 64
	if len(typed) > longest {
		return ""
	}
	best, least := "", min(2, len(typed)/4)+1
	for _, name := range names {
		switch d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); {
		case d < least:
			best, least = name, d
		case d == least && name != best:
			best = ""
		}
	}
	return best
}
