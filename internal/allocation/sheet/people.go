package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

var roles = map[string]access.Role{
	"": access.Member, "member": access.Member, "user": access.Member,
	"manager": access.Manager, "pi": access.PI, "principalinvestigator": access.PI,
}

var (
	// addressee is how mail programs write a person: Surname, Given <address>.
	addressee = regexp.MustCompile(`[^<>;@\n]*<([^<>\s]+@[^<>\s]+)>`)
)

// entries divides a cell where nothing but a list would be divided. A comma may also stand inside a person's name, as a space does.
func entries(text string) []string {
	if strings.Contains(text, "<") {
		text = addressee.ReplaceAllString(text, ";$1;")
	}
	return split(text, ";|\n")
}

func split(text, separators string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return parts
}

// commaUse is what the commas of one entry show.
type commaUse int

const (
	noComma commaUse = iota
	dividesList
	// insideName is for Surname, Given, and eitherUse for the same in lower case, which could be two user names.
	insideName
	eitherUse
)

func commaUseOf(entry string) commaUse {
	parts := split(entry, ",")
	if len(parts) < 2 {
		return noComma
	}
	words := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		return !isNameWords(part) || allocation.IsPlaceholder(part)
	})
	switch {
	case len(words) < 2:
		return dividesList
	case strings.ContainsFunc(strings.Join(words, ""), unicode.IsUpper):
		return insideName
	case len(parts) == 2:
		return eitherUse
	}
	return dividesList
}

// listsWithCommas reports whether some cell shows that the file puts commas between user names.
func listsWithCommas(cells []placedCell) bool {
	return slices.ContainsFunc(cells, func(c placedCell) bool {
		return slices.ContainsFunc(entries(c.text), func(entry string) bool { return commaUseOf(entry) == dividesList })
	})
}

// names leaves placeholders in, since only the portal's records can tell them from a user who has such a name.
func (r *rowReader) names(col column) (names []string) {
	all := entries(r.header.cell(r.record, col).text)
	for _, entry := range all {
		use := commaUseOf(entry)
		switch {
		case use == insideName:
			r.fault(col, "%s looks like a person's own name; write their user name, such as ab123, or their account's e-mail address", job.Quote(entry))
		case use == eitherUse && (len(all) > 1 || !r.commaLists):
			r.fault(col, "%s could be one person's name or two user names; put semicolons between user names", job.Quote(entry))
		default:
			names = append(names, split(entry, ",")...)
		}
	}
	return names
}

// members applies Role, Joined and Left on to the Members column, or to the others in a row that leaves it empty.
func (r *rowReader) members() (all []allocation.RowMember) {
	role, known := roles[allocation.Fold(r.text(colRole))]
	if !known {
		r.fault(colRole, "%s is not member, manager or PI", job.Quote(r.text(colRole)))
	}
	joined := r.day(colJoined)
	left := r.day(colLeft)
	add := func(col column, role access.Role) {
		for _, name := range r.names(col) {
			n := allocation.Newcomer{User: name, Role: role, Typed: true}
			if strings.Contains(name, "@") {
				n.User, n.Account = "", name
			}
			if col == colMembers || r.text(colMembers) == "" {
				n.Joined, n.Left = joined, left
			}
			all = append(all, allocation.RowMember{Newcomer: n, Column: col})
		}
	}
	add(colPI, access.PI)
	add(colManagers, access.Manager)
	add(colMembers, role)
	return all
}

// isNameWords reports whether text is written as a person's name is: letters, and after the first also spaces and . ' ’ -
func isNameWords(text string) bool {
	other := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" \t\n\f\r.'’-", r) }
	return strings.IndexFunc(text, unicode.IsLetter) == 0 && !strings.ContainsFunc(text, other)
}
