package assoc

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// rootsUser is a row that every whole listing has.
	rootsUser = regexp.MustCompile(`(?m)^ *([\w.-]+[| ]+)?root[| ]+root([| ]|$)`)
	// ownHeader is one that no spreadsheet of projects has.
	ownHeader = regexp.MustCompile(`(?m)\b(Par(ent)? ?Name|Def QOS)\b|^(Cluster\|)?Account\|User(\|Partition)?\|?$`)
	// alignedHeader is what sacctmgr prints without -p or -P.
	alignedHeader = regexp.MustCompile(`(?m)^.*\bAccount\b.*\n-+ -+[- ]*$`)
	// bareRow is an account's own row or a user's, in the columns of Show.
	bareRow = regexp.MustCompile(`^[\w.-]+\|([^|]+\|([^|]+\||\|[^|]+)|root\|\|)(\||$)`)
)

// Recognises reports whether a text is meant as a list of associations, even one that Read refuses.
// A spreadsheet of projects may have the columns Account and User too.
func Recognises(text string) bool {
	return ownHeader.MatchString(text) || rootsUser.MatchString(text) || alignedHeader.MatchString(text) || isBare(strings.Split(text, "\n"))
}

// bareHeadings are those of the first columns of Show.
var bareHeadings = []string{"cluster", "account", "parentname", "user"}

// isBare reports whether lines are the output of Show with -n. Only an account's own row has a parent, which no other order of columns gives.
func isBare(lines []string) bool {
	rows := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(line, "|") })
	hasParent := false
	for _, row := range rows {
		if !bareRow.MatchString(strings.TrimSpace(row)) {
			return false
		}
		hasParent = hasParent || strings.Split(row, "|")[2] != ""
	}
	return hasParent
}
