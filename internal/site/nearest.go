package site

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"gpuportal/internal/job"
)

// Nearest returns the known word that another is most likely a misspelling of.
func Nearest(word string, known []string) (nearest string, found bool) {
	if len(word) > longestName {
		return "", false
	}
	best := max(1, (len(word)+1)/3) + 1
	for _, candidate := range known {
		if len(candidate) > longestName {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < best {
			nearest, found, best = candidate, true, distance
		}
	}
	return nearest, found
}

// hint ends a message about an unknown name with the nearest known one, or with all of them if they are few.
func hint(name string, known []string) string {
	const few = 6
	if nearest, found := Nearest(name, known); found {
		return "; did you mean " + job.Quote(nearest) + "?"
	}
	if len(known) == 0 || len(known) > few {
		return ""
	}
	return "; it has " + job.List(job.Each(known, job.Quote), "and")
}
