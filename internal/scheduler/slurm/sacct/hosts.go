package sacct

import (
	"fmt"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// Hosts expands a node list such as r2i[4-7]n[0-8],x1.
func Hosts(nodeList string) ([]string, error) {
	var hosts []string
	for rest := nodeList; rest != ""; rest = strings.TrimPrefix(rest, ",") {
		names := []string{""}
		for rest != "" && rest[0] != ',' {
			var suffixes []string
			suffixes, rest = nextSuffixes(rest)
			if len(suffixes) == 0 || len(hosts)+len(names)*len(suffixes) > job.MaxCount || len(names[0])+len(suffixes[0]) > longestHost {
				return nil, fmt.Errorf("%s is not a list of up to %s nodes, such as gpu[01-04],x1", job.Quote(nodeList), job.Number(job.MaxCount))
			}
			longer := make([]string, 0, len(names)*len(suffixes))
			for _, name := range names {
				for _, suffix := range suffixes {
					longer = append(longer, name+suffix)
				}
			}
			names = longer
		}
		if names[0] != "" {
			hosts = append(hosts, names...)
		}
	}
	return hosts, nil
}

const longestHost = 255

// nextSuffixes reads plain text, or one pair of brackets. It returns no suffixes if they are malformed.
func nextSuffixes(text string) (suffixes []string, rest string) {
	if text[0] != '[' {
		end := strings.IndexAny(text, ",[")
		if end < 0 {
			end = len(text)
		}
		if strings.ContainsAny(text[:end], "] ") {
			return nil, ""
		}
		return []string{text[:end]}, text[end:]
	}
	ranges, rest, closed := strings.Cut(text[1:], "]")
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if !closed || firstErr != nil || lastErr != nil || last < first || len(from) > 10 || uint64(len(suffixes))+last-first >= job.MaxCount {
			return nil, ""
		}
		for n := first; n <= last; n++ {
			suffixes = append(suffixes, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return suffixes, rest
}
