package site

import (
	"maps"
	"slices"
	"strings"
)

// Status says how far a fact can be trusted.
type Status string

// Documented facts are the centre's own, reported ones come from its users, and assumed ones have no source.
const (
	Documented Status = "documented"
	Reported   Status = "reported"
	Assumed    Status = "assumed"
)

// Path names a fact by the site file's keys, with each list item called by its name or Key: "models.big.cores".
type Path string

// Statuses holds the status of every fact that is not documented. A path covers all that lies under it.
// A limit that is left out and assumed is unknown, where one that is merely left out does not exist.
type Statuses map[Path]Status

// Of returns the status of the fact at a path, given key by key.
func (s Statuses) Of(keys ...string) Status {
	path := make([]byte, 0, 96) // On the stack: an estimate asks dozens of times.
	for i, key := range keys {
		if i > 0 {
			path = append(path, '.')
		}
		path = append(path, key...)
	}
	// It goes up key by key, since a name may itself hold a dot.
	for _, key := range slices.Backward(keys) {
		if status, listed := s[Path(path)]; listed {
			return status
		}
		path = path[:max(0, len(path)-len(key)-1)]
	}
	return Documented
}

// At returns the status of the fact at a path.
func (s Statuses) At(path Path) Status {
	for ; path != ""; path = path.Parent() {
		if status, listed := s[path]; listed {
			return status
		}
	}
	return Documented
}

// Within returns the status of a fact that has parts, such as a rate: the weakest of its own and theirs.
func (s Statuses) Within(keys ...string) Status {
	whole := Path(strings.Join(keys, "."))
	status := s.Of(keys...)
	for path, part := range s {
		if part != status && whole.Covers(path) {
			status = Weakest(status, part)
		}
	}
	return status
}

// SetStatus gives one status to a fact and to all its parts.
func (s *Site) SetStatus(path Path, status Status) {
	if s.Statuses == nil {
		s.Statuses = Statuses{}
	}
	maps.DeleteFunc(s.Statuses, func(listed Path, _ Status) bool { return path.Covers(listed) })
	if s.Statuses.At(path) != status {
		s.Statuses[path] = status
	}
}

// Weakest returns the status that is least to be trusted.
func Weakest(statuses ...Status) Status {
	for _, weak := range [...]Status{Assumed, Reported} {
		if slices.Contains(statuses, weak) {
			return weak
		}
	}
	return Documented
}
