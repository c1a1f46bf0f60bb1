package job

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
