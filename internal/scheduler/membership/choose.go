package membership

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"gpuportal/internal/job"
)

// Patterns are names, in which * stands for any text and ? for one character. Case does not count.
type Patterns []string

// MaxPatterns bounds the work of matching every name against each.
const MaxPatterns = 500

// ParsePatterns reads a list with blanks, commas or semicolons between.
func ParsePatterns(text string) (Patterns, error) {
	patterns := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	if len(patterns) > MaxPatterns {
		return nil, fmt.Errorf("give at most %d names; one such as proj* stands for many", MaxPatterns)
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("%s is neither a name nor a pattern such as proj*", job.Quote(pattern))
		}
	}
	return patterns, nil
}

func (all Patterns) match(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(all, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // ParsePatterns has checked it.
		return matches
	})
}

// Choice narrows a listing. Only left empty takes all, and a name that it gives in full is taken whatever it seems to be.
type Choice struct{ Only, Except Patterns }

// LeftOut is the names that are not taken for one reason.
type LeftOut struct {
	Kind  Kind
	Why   Reason
	Names []string
}

// String counts them, and says why.
func (o LeftOut) String() string {
	return job.Count(len(o.Names), string(o.Kind)) + " left out as " + string(o.Why)
}

// Choose returns the entries to make projects of, each with its users on all clusters, and the rest.
// What isProject says is a project already is not left out for what it seems to be.
func (l Listing) Choose(c Choice, isProject func(name string) bool) (chosen []Entry, rest []LeftOut) {
	leftOut := map[Reason][]string{}
	for _, e := range l.merged() {
		switch {
		case c.Except.match(e.Name) || len(c.Only) > 0 && !c.Only.match(e.Name):
			e.NoProject = Unchosen
		case slices.Contains(c.Only, strings.ToLower(e.Name)) || isProject(e.Name):
			e.NoProject = ""
		}
		if e.NoProject == "" {
			chosen = append(chosen, e)
		} else {
			leftOut[e.NoProject] = append(leftOut[e.NoProject], e.Name)
		}
	}
	for _, why := range [...]Reason{Root, Parent, System, Private, Empty, Unchosen} {
		if names := leftOut[why]; len(names) > 0 {
			rest = append(rest, LeftOut{l.Kind, why, names})
		}
	}
	return chosen, rest
}

// merged makes one entry of an account's on several clusters, which is a project if it is one on any.
func (l Listing) merged() []Entry {
	var all []Entry
	for _, e := range l.Entries {
		if len(all) == 0 || all[len(all)-1].Name != e.Name {
			all = append(all, Entry{Name: e.Name, NoProject: e.NoProject})
		}
		last := &all[len(all)-1]
		last.Users = append(last.Users, e.Users...)
		if e.NoProject == "" {
			last.NoProject = ""
		}
	}
	return Listing{Entries: all}.sorted().Entries
}
