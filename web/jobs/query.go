package jobs

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// The ledger holds no run outside these years.
const firstYear, lastYear = 2000, 2999

// Days reads the first and last day of an address. One that it leaves out is the fallback's, which may be zero.
func Days(query url.Values, fallback allocation.Span) (allocation.Span, error) {
	first, firstErr := day(query.Get("from"), fallback.First)
	last, lastErr := day(query.Get("to"), fallback.Last)
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return fallback, err
	}
	if last != 0 && last < first {
		return fallback, fmt.Errorf("the last day, %s, is before the first, %s", allocation.Date(last), allocation.Date(first))
	}
	return allocation.Span{First: first, Last: last}, nil
}

func day(text string, fallback usage.Day) (usage.Day, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return fallback, nil
	}
	parsed, err := usage.ParseDay(text)
	if year := parsed.Time().Year(); err == nil && (year < firstYear || year > lastYear) {
		err = fmt.Errorf("%s is outside the years %d to %d", job.Quote(text), firstYear, lastYear)
	}
	return parsed, err
}

// readFilter reads what link.RunQuery writes.
func readFilter(query url.Values) (usage.RunFilter, error) {
	name := func(key string) job.Optional[string] {
		return job.Optional[string]{Value: query.Get(key), Set: query.Has(key)}
	}
	days, err := Days(query, allocation.Span{})
	f := usage.RunFilter{
		Filter: usage.Filter{
			Site: query.Get("site"), Project: name("project"), User: name("user"), Queue: name("queue"), Model: name("hardware"),
			From: days.First, To: days.Last,
		},
		Search: strings.TrimSpace(query.Get("job")), EndState: job.EndState(query.Get("ending")),
		Avoidable: usage.Avoidable(query.Get("avoidable")), Cause: usage.Cause(query.Get("cause")),
		Unpriced: query.Get("unpriced") != "", Flagged: query.Get("flagged") != "", Refunded: query.Get("refunded") != "",
		SatIdle: query.Get("sat_idle") != "",
	}
	number, numberErr := strconv.ParseInt(cmp.Or(query.Get("import"), "0"), 10, 32)
	f.Import = int(number)
	switch {
	case numberErr != nil:
		err = fmt.Errorf("%s is not the number of an import", job.Quote(query.Get("import")))
	case f.EndState != "" && !slices.Contains(endStates, f.EndState):
		err = fmt.Errorf("%s is not a way for a job to end", job.Quote(string(f.EndState)))
	case f.Avoidable != "" && AvoidableTitle(f.Avoidable) == "":
		err = fmt.Errorf("%s is not a kind of avoidable spend", job.Quote(string(f.Avoidable)))
	case f.Cause != "" && CauseTitle(f.Cause) == "":
		err = fmt.Errorf("%s is not a cause of a missing price", job.Quote(string(f.Cause)))
	}
	return f, err
}
