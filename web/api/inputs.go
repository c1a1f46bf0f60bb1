package api

import (
	"net/url"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/web/jobs"
)

// find returns the item that an address names, or errcode.ErrNotFound.
func find[T any](items []T, named func(T) bool) (none T, _ error) {
	if at := slices.IndexFunc(items, named); at >= 0 {
		return items[at], nil
	}
	return none, errcode.ErrNotFound
}

// Days is the input of a route that needs a span.
type Days struct {
	From string `query:"from" required:"true" format:"date" doc:"The first day." example:"2026-10-01"`
	To   string `query:"to" required:"true" format:"date" doc:"The last day." example:"2026-12-31"`
}

func (d Days) span() (allocation.Span, error) { return readDays(d.From, d.To, allocation.Span{}) }

// readDays reads a span as the pages do. A day that is left out is the fallback's.
func readDays(first, last string, fallback allocation.Span) (allocation.Span, error) {
	span, err := jobs.Days(url.Values{"from": {first}, "to": {last}}, fallback)
	if err != nil {
		return span, errcode.Refuse("", "%s", err)
	}
	return span, nil
}

// given reads a filter, which is not set while it is empty.
func given(name string) job.Optional[string] {
	return job.Optional[string]{Value: name, Set: name != ""}
}
