package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

const (
	defaultMaxArraySize = 1001
	// highestIndex is the highest that any Slurm can be set to allow.
	highestIndex = 4_000_000
)

var (
	indexRange = regexp.MustCompile(`^(\d+)(?:-(\d+)(?::(\d+))?)?$`)
	errArray   = errors.New("indices such as 0-9, 1,3,5-7 or 0-20:2, with an optional limit such as %4")
	// typedArray turns what people type for a range into what sbatch reads.
	typedArray = strings.NewReplacer("...", "-", "..", "-", "…", "-", "–", "-", "—", "-", "to", "-", ";", ",", "{", "", "}", "")
	blankComma = regexp.MustCompile(`(\d)\s+(\d)`)
)

// ParseArray reads an array's indices, with any throttle, as a user types them into a form.
func (Scheduler) ParseArray(text string) (job.Array, error) {
	if strings.TrimSpace(text) == "" {
		return job.Array{}, nil
	}
	array, err := parseArray(meantArray(text))
	switch {
	case errors.As(err, new(limitError)):
		return job.Array{}, fmt.Errorf("%s is over %w", job.Quote(text), err)
	case err != nil:
		return job.Array{}, fmt.Errorf("%s is not a list of %w", job.Quote(text), err)
	}
	return array, nil
}

func meantArray(text string) string {
	// Twice, because matches cannot overlap in "1 2 3".
	listed := blankComma.ReplaceAllString(blankComma.ReplaceAllString(text, "$1,$2"), "$1,$2")
	return typedArray.Replace(strings.Join(strings.Fields(listed), ""))
}

func parseArray(text string) (job.Array, error) {
	indices, throttle, _ := strings.Cut(text, "%")
	if strings.HasPrefix(indices, "[") && strings.HasSuffix(indices, "]") {
		indices = indices[1 : len(indices)-1]
	}
	all, err := expandIndices(indices)
	if err != nil {
		return job.Array{}, err
	}
	array := job.Array{Indices: indices, Tasks: len(all)}
	if throttle != "" {
		array.Throttle, err = parseCount(throttle, 0)
		if err != nil && !errors.As(err, new(limitError)) {
			err = errArray
		}
	}
	return array, err
}

// expandIndices returns each index once, in rising order.
func expandIndices(indices string) ([]int, error) {
	var all []int
	for item := range strings.SplitSeq(indices, ",") {
		if item == "" {
			continue
		}
		m := indexRange.FindStringSubmatch(item)
		if m == nil {
			return nil, errArray
		}
		first, firstOK := bounded(m[1], highestIndex)
		last, lastOK := bounded(cmp.Or(m[2], m[1]), highestIndex)
		step, stepOK := bounded(cmp.Or(m[3], "1"), highestIndex)
		switch {
		case !firstOK || !lastOK || !stepOK:
			return nil, limitError{job.Number(highestIndex) + " for an index"}
		case last < first || step == 0:
			return nil, errArray
		case int64(len(all))+(last-first)/step >= job.MaxCount:
			return nil, limitError{job.Count(job.MaxCount, "task")}
		}
		for index := first; index <= last; index += step {
			all = append(all, int(index))
		}
	}
	if all == nil {
		return nil, errArray
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// arrayFits reports an index that Slurm refuses: MaxArraySize bounds the indices, not their number.
func (s Scheduler) arrayFits(r job.Request) []job.Finding {
	if r.Array.Indices == "" {
		return nil
	}
	size := cmp.Or(s.site.Rules.MaxArraySize, defaultMaxArraySize)
	all, _ := expandIndices(r.Array.Indices)
	allowed, _ := slices.BinarySearch(all, size)
	if allowed == len(all) {
		return nil
	}
	f := job.Errorf(job.CodeArrayTooLarge, job.FieldArray, "Array indices go up to %s here and this array reaches %s. Submit it in parts, and add an offset in the script.",
		job.Number(size-1), job.Number(all[len(all)-1]))
	f.Brief = "index " + job.Number(size-1) + " at most"
	if allowed == 0 || all[allowed-1]-all[0] != allowed-1 {
		return []job.Finding{f}
	}
	kept := fmt.Sprintf("%d-%d", all[0], all[allowed-1])
	return []job.Finding{f.WithChoice("Run "+kept, r, func(r *job.Request) { r.Array.Indices, r.Array.Tasks = kept, allowed })}
}
