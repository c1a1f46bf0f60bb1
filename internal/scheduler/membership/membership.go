// Package membership reads who is in which Slurm account or Unix group, and tells projects from the rest.
package membership

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/site"
)

// MaxSize is the limit of a file.
const MaxSize = 4 * job.MiB

// Kind is what a listing holds, as a noun.
type Kind string

// The kinds of listing.
const (
	Accounts Kind = "account"
	Groups   Kind = "group"
)

// ChargedAt returns what a site's jobs are charged to. It is empty where the scheduler keeps no list of projects.
func ChargedAt(s *site.Site) Kind {
	switch {
	case s.Scheduler == site.Slurm:
		return Accounts
	case s.Rules.ProjectOption == site.GroupList:
		return Groups
	}
	return ""
}

// Command prints a listing of that kind. The users follow the groups, since a group does not list those whose primary group it is.
func (k Kind) Command() string {
	if k == Accounts {
		return assoc.Show
	}
	return "(getent group; getent passwd)"
}

// SavingCommand writes it to a file.
func (k Kind) SavingCommand() string { return k.Command() + " > " + string(k) + "s.txt" }

// Spell gives a name as the cluster stores it. Slurm puts names in lower case, and Unix tells cases apart.
func (k Kind) Spell(name string) string {
	if k == Accounts {
		return assoc.Name(name)
	}
	return name
}

// Listing is a file that has been read. Drift stores it as JSON.
type Listing struct {
	Kind    Kind    `json:"kind"`
	Entries []Entry `json:"entries"`
	// Notes say what of the file is not read, and what it cannot tell.
	Notes []string `json:"notes,omitempty"`
}

// Entry is an account on one cluster, or a group.
type Entry struct {
	// Cluster is empty for a group, and where the file does not say.
	Cluster string   `json:"cluster,omitempty"`
	Name    string   `json:"name"`
	Users   []string `json:"users,omitempty"`
	// NoProject is empty for what may well be a project.
	NoProject Reason `json:"no_project,omitempty"`
}

// Reason says why an account or a group is not taken for a project.
type Reason string

// The reasons, each of which follows "left out as".
const (
	Root     Reason = "the root of the tree"
	Parent   Reason = "only holding other accounts"
	System   Reason = "the system's own, by group id"
	Private  Reason = "private to one user"
	Empty    Reason = "having no members"
	Unchosen Reason = "not chosen"
)

// ErrNoListing is for a file that is of neither kind.
var ErrNoListing = errors.New("the file holds neither sacctmgr's associations nor Unix groups")

// ErrTooLarge is for a file over MaxSize.
var ErrTooLarge = fmt.Errorf("the file is larger than %s, which is the portal's limit", MaxSize)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// aside is a comment or a shell's prompt, which a copy from a terminal has round the output.
	aside = regexp.MustCompile(`(?m)^(#.*|(\(\S+\) )?(\[[^\]\n]*\]|[^\s|:]*(:[~/]\S*)?) ?[$#%>]( .*)?)$`)
)

// Read reads a file for a site. Its error is in words for the sender.
func Read(content []byte, at *site.Site) (Listing, error) {
	if job.Size(len(content)) > MaxSize {
		return Listing{}, ErrTooLarge
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // These decoders replace what they cannot read.
	f := setting.File{Text: aside.ReplaceAllString(lineEnds.Replace(string(decoded)), "")}
	isGroups := groupStart.MatchString(f.Text)
	switch {
	case strings.Contains(f.Text, "\x00") || !isGroups && !assoc.Recognises(f.Text):
		return Listing{}, ErrNoListing
	case isGroups:
		return readGroups(f)
	}
	return readAccounts(f, at)
}

// sorted puts the entries and their users in order, and names each user once.
func (l Listing) sorted() Listing {
	for i, e := range l.Entries {
		l.Entries[i].Users = slices.Compact(slices.Sorted(slices.Values(e.Users)))
	}
	slices.SortStableFunc(l.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return l
}

// Clusters returns those that the listing covers, in order. That is one with no name if it does not say.
func (l Listing) Clusters() []string {
	return slices.Compact(slices.Sorted(slices.Values(job.Each(l.Entries, func(e Entry) string { return e.Cluster }))))
}
