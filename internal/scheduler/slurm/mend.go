package slurm

import (
	"regexp"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// Each mend function returns what a value that sbatch refuses plainly stands for, or something that it refuses too.

func mendTime(value string) string {
	limit, err := job.ParseDuration(value)
	if err != nil {
		return ""
	}
	return job.FormatClock(limit)
}

func mendMemory(value string) string {
	size, err := job.ParseSize(value)
	if err != nil {
		return ""
	}
	return formatMemory(job.Size(size.In(job.MiB)) * job.MiB)
}

func mendCount(value string) string {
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

func mendGPUs(value string) string {
	return countFirst.ReplaceAllString(gpuWord.ReplaceAllString(strings.TrimRight(value, ",;"), ""), "$2:$1")
}

func mendGres(value string) string { return "gpu:" + mendGPUs(value) }

func mendHint(value string) string { return nearest(value, hints) }

func mendConstraint(value string) string {
	return strings.NewReplacer(" ", "", "&&", "&", "||", "|", "“", "", "”", "", "‘", "", "’", "").Replace(value)
}

// nearest returns the one name that a misspelt one is close to, if there is just one.
func nearest(typed string, names []string) string {
	const longest = 64
	if len(typed) > longest {
		return ""
	}
	best, least := "", min(2, len(typed)/4)+1
	for _, name := range names {
		switch d := distance(strings.ToLower(typed), strings.ToLower(name)); {
		case d < least:
			best, least = name, d
		case d == least && name != best:
			best = ""
		}
	}
	return best
}

// distance counts the bytes that must be added, dropped or changed to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
