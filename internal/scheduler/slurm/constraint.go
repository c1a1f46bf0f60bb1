package slurm

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// constraint is a --constraint expression, as names and operators in the order written.
type constraint []string

var (
	constraintToken = regexp.MustCompile(`[&|,()\[\]]|[^&|,()\[\]]+`)
	featureForm     = regexp.MustCompile(`^[\w.=:+/@-]+(\*\d+)?$`)
	errConstraint   = errors.New("feature names joined by & or |, such as a&b")
)

func parseConstraint(text string) (constraint, error) {
	tokens := constraintToken.FindAllString(text, job.MaxTerms+1)
	if len(tokens) > job.MaxTerms {
		return nil, limitError{job.Count(job.MaxTerms, "term")}
	}
	var open []string
	wantName := true
	for _, token := range tokens {
		switch {
		case wantName && (token == "[" && len(open) == 0 || token == "(" && !slices.Contains(open, ")")):
			open = append(open, map[string]string{"(": ")", "[": "]"}[token])
		case wantName && featureForm.MatchString(token):
			wantName = false
		case !wantName && len(open) > 0 && token == open[len(open)-1]:
			open = open[:len(open)-1]
		case !wantName && (token == "&" || token == "|" || token == ","):
			wantName = true
		case wantName || token[0] != '*':
			return nil, errConstraint
		}
	}
	if len(open) > 0 {
		return nil, errConstraint
	}
	return tokens, nil
}

// features returns the names that the expression holds.
func (c constraint) features() []string {
	var names []string
	for _, token := range c {
		if featureForm.MatchString(token) {
			name, _, _ := strings.Cut(token, "*")
			names = append(names, name)
		}
	}
	return names
}

// counts reports a term such as a*2, which asks for a feature on some of the job's nodes.
func (c constraint) counts() bool {
	return slices.ContainsFunc(c, func(token string) bool { return strings.Contains(token, "*") })
}

// holds evaluates from left to right, as Slurm does: & does not bind tighter than |.
func (c constraint) holds(features []string) bool {
	type level struct{ value, or bool }
	levels := []level{{value: true}}
	combine := func(value bool) {
		top := &levels[len(levels)-1]
		top.value = top.or && (top.value || value) || top.value && value
	}
	for _, token := range c {
		switch token {
		case "&", ",", "|":
			levels[len(levels)-1].or = token == "|"
		case "(", "[":
			levels = append(levels, level{value: true})
		case ")", "]":
			inner := levels[len(levels)-1].value
			levels = levels[:len(levels)-1]
			combine(inner)
		default:
			combine(strings.Contains(token, "*") || slices.Contains(features, token))
		}
	}
	return levels[0].value
}

// choices splits [a|b], where all nodes must match one side, into the expressions that Slurm tries in turn.
func (c constraint) choices() []constraint {
	start, end := slices.Index(c, "["), slices.Index(c, "]")
	if start < 0 {
		return []constraint{c}
	}
	var all []constraint
	from, grouped := start+1, false
	for i := from; i <= end; i++ {
		grouped = c[i] == "(" || grouped && c[i] != ")"
		if i == end || c[i] == "|" && !grouped {
			all = append(all, slices.Concat(c[:start+1], c[from:i], c[end:]))
			from = i + 1
		}
	}
	return all
}
