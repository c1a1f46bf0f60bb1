package ledger

import (
	"net/http"
	"slices"

	"gpuportal/web/form"
	"gpuportal/web/link"
)

const pageSize = 50

// page is a stretch of the list at an address.
type page[T any] struct {
	items []T
	pager
}

// pager has the id that a page follows, and the one that the next does. Zero stands for none.
type pager struct {
	address     string
	place, next int64
}

func placeOf(r *http.Request) int64 { return form.ID(r.URL.Query().Get(link.KeyPlace)) }

// cut keeps the first page of the items that follow a place.
func cut[T any](address string, place int64, items []T, id func(T) int64) page[T] {
	if len(items) <= pageSize {
		return page[T]{items, pager{address, place, 0}}
	}
	return page[T]{items[:pageSize], pager{address, place, id(items[pageSize-1])}}
}

// latestFirst cuts the page that a request asks for out of a whole list whose ids fall.
func latestFirst[T any](r *http.Request, address string, all []T, id func(T) int64) page[T] {
	place := placeOf(r)
	rest := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return place != 0 && id(item) >= place })
	return cut(address, place, rest, id)
}
