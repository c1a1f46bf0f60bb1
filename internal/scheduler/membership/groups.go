package membership

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
)

const (
	// firstOwnID is GID_MIN in login.defs, as Linux systems ship it.
	firstOwnID = 1000

	groupFields, userFields = 4, 7
)

var (
	// groupStart begins a line of groups or of users, and no row of a spreadsheet.
	groupStart = regexp.MustCompile(`(?m)^[^:,;|\t\n]+:[x*!]*:\d+:`)
	// nobodyIDs are those of nobody and nogroup, in 16 and 32 bits.
	nobodyIDs = []uint64{65533, 65534, 65535, 1<<32 - 2}
)

// groupFile holds the lines of /etc/group and /etc/passwd, in any order.
type groupFile struct {
	// A group may have several lines, as when it is both local and in a directory, or too long for NIS.
	ids     map[string]uint64
	members map[string][]string
	// primary lists the users whose primary group has an id.
	primary map[uint64][]string
}

func readGroups(f setting.File) (Listing, error) {
	g := groupFile{ids: map[string]uint64{}, members: map[string][]string{}, primary: map[uint64][]string{}}
	for i, line := range strings.Split(f.Text, "\n") {
		line = strings.TrimSpace(line)
		// A sign begins a line that only points to NIS.
		skipped := line == "" || line[0] == '+' || line[0] == '-'
		if !skipped && !g.add(strings.Split(line, ":")) {
			return Listing{}, f.Fault(i+1, "%s is neither a group, such as ab123:x:2001:user001,user002, nor a user", job.Quote(line))
		}
	}
	if len(g.ids) == 0 {
		return Listing{}, errors.New("the file lists users and no groups; give the output of " + Groups.Command())
	}
	l := Listing{Kind: Groups}
	if len(g.primary) == 0 {
		l.Notes = []string{"The file lacks the output of getent passwd, so it does not show who is in a group because it is their primary group."}
	}
	for name := range g.ids {
		l.Entries = append(l.Entries, g.entry(name))
	}
	return l.sorted(), nil
}

// add reports whether the fields are a group's or a user's.
func (g groupFile) add(fields []string) bool {
	name := fields[0]
	switch len(fields) {
	case groupFields:
		id, err := strconv.ParseUint(fields[2], 10, 32)
		g.ids[name] = id
		g.members[name] = append(g.members[name], usersIn(fields[3])...)
		return err == nil && name != ""
	case userFields:
		id, err := strconv.ParseUint(fields[3], 10, 32)
		g.primary[id] = append(g.primary[id], name)
		return err == nil && name != ""
	}
	return false
}

func usersIn(list string) []string {
	return slices.DeleteFunc(job.Each(strings.Split(list, ","), strings.TrimSpace), func(user string) bool { return user == "" })
}

func (g groupFile) entry(name string) Entry {
	id := g.ids[name]
	e := Entry{Name: name, Users: slices.Concat(g.members[name], g.primary[id])}
	switch {
	case id < firstOwnID || slices.Contains(nobodyIDs, id):
		e.NoProject = System
	case len(e.Users) == 0:
		e.NoProject = Empty
	case !slices.ContainsFunc(e.Users, func(user string) bool { return user != name }):
		e.NoProject = Private
	}
	return e
}
