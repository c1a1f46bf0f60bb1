// Package assoc reads sacctmgr's list of associations, and compares it with a site's projects.
package assoc

import (
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
)

// Show is a command whose output is read.
const Show = "sacctmgr -P show associations format=Cluster,Account,ParentName,User,Partition"

// Root is the account at the top of every cluster's tree.
const Root = "root"

// Association is an account's own row, which has no User, or a user's place in an account. A column that was not listed is empty.
type Association struct {
	Cluster, Account string
	// Parent is only on an account's own row.
	Parent string
	// Partition is set where the user's place holds for one partition only.
	User, Partition    string
	GrpJobs, GrpSubmit job.Optional[int]
	QoS                []string
	// GrpTRESRunMins is a list such as cpu=600,mem=2G.
	GrpTRESRunMins string
}

// Read reads the output of sacctmgr show associations, with -p or -P. It needs the columns Account and User, in any order.
// With -n, they must begin as in Show, and the rest are not read.
func Read(f setting.File) ([]Association, error) {
	lines := strings.Split(f.Text, "\n")
	headings, first := findColumns(lines)
	if headings == nil {
		return nil, f.Fault(1, "this is not the output of %s: %s", Show, whyNot(f.Text))
	}
	var all []Association
	for i := first; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" {
			continue
		}
		cells := strings.Split(line, "|")
		if len(cells) != len(headings) {
			return nil, f.Fault(i+1, "the row has %s, and the header %d", job.Count(len(cells), "field"), len(headings))
		}
		var a Association
		for j, cell := range cells {
			if !a.set(headings[j], cell) {
				return nil, f.Fault(i+1, "%s is not a number of jobs", job.Quote(cell))
			}
		}
		if a.Account == "" {
			return nil, f.Fault(i+1, "the row has no account")
		}
		all = append(all, a)
	}
	return all, nil
}

// findColumns returns the headings, and the index of the first row.
func findColumns(lines []string) (headings []string, first int) {
	if at := slices.IndexFunc(lines, isHeader); at >= 0 {
		return headingsOf(lines[at]), at + 1
	}
	if !isBare(lines) {
		return nil, 0
	}
	first = slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "|") })
	headings = make([]string, len(headingsOf(lines[first])))
	copy(headings, bareHeadings)
	return headings, first
}

func whyNot(text string) string {
	if !strings.Contains(text, "|") && Recognises(text) {
		return "it has no | between its columns, and without -P sacctmgr cuts long names off"
	}
	return "no header has Account and User"
}

func headingsOf(line string) []string {
	return strings.Split(strings.ToLower(strings.Join(strings.Fields(line), "")), "|")
}

func isHeader(line string) bool {
	headings := headingsOf(line)
	return slices.Contains(headings, "account") && slices.Contains(headings, "user")
}

// set reports whether the cell could be read.
func (a *Association) set(heading, cell string) (ok bool) {
	ok = true
	switch heading {
	case "cluster":
		a.Cluster = cell
	case "account":
		// With the option tree, sacctmgr indents accounts.
		a.Account = strings.TrimSpace(cell)
	case "parentname", "parname":
		a.Parent = cell
	case "user":
		a.User = cell
	case "partition":
		a.Partition = cell
	case "grpjobs":
		a.GrpJobs, ok = ReadLimit(cell)
	case "grpsubmit":
		a.GrpSubmit, ok = ReadLimit(cell)
	case "grptresrunmins":
		a.GrpTRESRunMins = cell
	case "qos":
		a.QoS = strings.FieldsFunc(cell, func(r rune) bool { return r == ',' })
	}
	return ok
}

// ReadLimit reads a limit on jobs, which is empty where there is none.
func ReadLimit(cell string) (limit job.Optional[int], ok bool) {
	if cell == "" {
		return limit, true
	}
	n, err := strconv.Atoi(cell)
	return job.Some(n), err == nil && n >= 0
}
