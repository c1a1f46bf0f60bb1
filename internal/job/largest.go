package job

import "sort"

// Largest returns the largest size between two that try accepts, with what it gave, or zero. Every smaller size must be accepted too.
// It tries both ends first, since one of them most often settles it.
func Largest[T any](least, most int, try func(int) (T, bool)) (size int, best T) {
	refuses := func(n int) bool {
		tried, accepted := try(n)
		if accepted {
			size, best = n, tried
		}
		return !accepted
	}
	if least <= most && refuses(most) && least < most && !refuses(least) {
		sort.Search(most-least-1, func(more int) bool { return refuses(least + 1 + more) })
	}
	return size, best
}
