package job

import "slices"

// Each converts every item of a list. It returns nil for an empty one.
func Each[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Where returns the addresses of the items that pass a test, since a site's queues and models are known by address.
func Where[T any](items []T, keep func(*T) bool) []*T {
	var kept []*T
	for i := range items {
		if keep(&items[i]) {
			kept = append(kept, &items[i])
		}
	}
	return kept
}

// Find returns the address of the first item that passes a test, or nil.
func Find[T any](items []T, matches func(*T) bool) *T {
	for i := range items {
		if matches(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

// First returns a copy of the first item that passes a test, or else a zero one.
func First[T any](items []T, matches func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i], true
	}
	return item, false
}

// Sum adds up a count over every item of a list.
func Sum[T any](items []T, count func(T) int) int {
	total := 0
	for _, item := range items {
		total += count(item)
	}
	return total
}

// AppendNew appends an item unless the list has it already.
func AppendNew[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
