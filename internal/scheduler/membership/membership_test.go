package membership_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/site"
)

// file reads one of testdata. All but groups.txt are what Slurm 22.05 printed of two clusters, lab and annex.
func file(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func slurm(servers ...string) *site.Site {
	return &site.Site{Name: "Lab", Scheduler: site.Slurm, Servers: job.Each(servers, func(name string) site.Server { return site.Server{Name: name} })}
}

// chosen words each entry that is taken, and then gives the notes.
func chosen(t *testing.T, text string, at *site.Site, only, except string) []string {
	t.Helper()
	l, err := membership.Read([]byte(text), at)
	if err != nil {
		t.Fatal(err)
	}
	var c membership.Choice
	c.Only, _ = membership.ParsePatterns(only)
	c.Except, _ = membership.ParsePatterns(except)
	entries, rest := l.Choose(c, func(string) bool { return false })
	notes := slices.Concat(l.Notes, job.Each(rest, func(o membership.LeftOut) string { return o.String() + ": " + job.SomeOf(o.Names) + "." }))
	return append(job.Each(entries, func(e membership.Entry) string { return e.Name + ":" + strings.Join(e.Users, ",") }), notes...)
}

func same(t *testing.T, what string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var (
	labProjects = []string{"astro_survey_2027:long.user-name005,user002", "bio:user006", "bio-imaging:user007", "chem:user001,user002", "physics:nobody"}
	labNotes    = []string{"Clusters that are not servers of Lab are left out: “annex”.", "1 account left out as the root of the tree: root."}
)

func TestAssociationsGiveTheSameProjectsHoweverTheyWereSaved(t *testing.T) {
	want := slices.Concat(labProjects, []string{"unused:", labNotes[0], labNotes[1], "1 account left out as only holding other accounts: science."})
	clean := file(t, "parsable2")
	for name, text := range map[string]string{
		"-P": clean, "-p": file(t, "parsable"), "-nP": file(t, "noheader"), "-np": file(t, "noheader-parsable"),
		"show account withassoc": file(t, "show-account-withassoc"),
		"on Windows":             "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"between prompts":        "[root@head ~]# sacctmgr -nP show assoc | tee a\n" + file(t, "noheader") + "root@head:~# ",
	} {
		same(t, name, want, chosen(t, text, slurm("Lab"), "", ""))
	}
}

func TestWithoutParentsNoEmptyAccountIsTaken(t *testing.T) {
	want := slices.Concat(labProjects, []string{labNotes[0], labNotes[1], "2 accounts left out as having no members: science, unused."})
	for _, name := range []string{"default-columns", "tree"} {
		same(t, name, want, chosen(t, file(t, name), slurm("lab"), "", ""))
	}
}

func TestAProjectHasItsUsersOfEveryClusterOfTheSite(t *testing.T) {
	same(t, "both", []string{"annexed:user004", "chem:user001,user002,user003"}, chosen(t, file(t, "parsable"), slurm("lab", "annex"), "an* chem", "")[:2])
	same(t, "by another name", []string{"a:b"}, chosen(t, "Cluster|Account|User\nlab|a|b\n", slurm("main"), "", ""))
}

func TestGroupsThatAreNoProjectsAreLeftOutAndNamed(t *testing.T) {
	const system = "5 groups left out as the system's own, by group id: nogroup, oldproj, root, sudo and 1 more."
	text := file(t, "groups")
	same(t, "with users", []string{
		"s1001:user001,user002,user005", "s2002:user004", "user003:user001,user003",
		system, "2 groups left out as private to one user: user001, user002.", "1 group left out as having no members: spare.",
	}, chosen(t, "$ getent group\n"+text+"+:::\n", slurm(), "", ""))

	groups, _, _ := strings.Cut(text, "root:x:0:0")
	same(t, "without", []string{
		"s1001:user001,user002,user005", "user003:user001",
		"The file lacks the output of getent passwd, so it does not show who is in a group because it is their primary group.",
		system, "1 group left out as private to one user: user002.", "3 groups left out as having no members: s2002, spare, user001.",
	}, chosen(t, groups, slurm(), "", ""))
}

func TestAPatternNarrowsAndOnlyAFullNameOverrules(t *testing.T) {
	same(t, "chosen", []string{
		"oldproj:user003", "s1001:user001,user002,user005",
		"1 group left out as the system's own, by group id: sudo.", "1 group left out as having no members: spare.",
		"7 groups left out as not chosen: nogroup, root, s2002, user001 and 3 more.",
	}, chosen(t, file(t, "groups"), slurm(), "S*, oldproj", "s2??2"))
	if _, err := membership.ParsePatterns("a [b"); err == nil {
		t.Error("a bracket that is left open is accepted")
	}
}

func TestAFileThatCannotBeTrustedIsRefusedWithTheReason(t *testing.T) {
	clean := file(t, "parsable")
	for name, c := range map[string]struct {
		text string
		at   *site.Site
		want string
	}{
		"aligned":               {file(t, "aligned"), slurm("lab"), "cuts long names off"},
		"aligned, with -n":      {file(t, "aligned-noheader"), slurm("lab"), "cuts long names off"},
		"saved as CSV":          {strings.ReplaceAll(clean, "|", ","), slurm("lab"), "no | between its columns"},
		"other columns with -n": {file(t, "default-columns-noheader"), slurm("lab"), "no header"},
		"cut short":             {clean[:len(clean)-8], slurm("lab"), "line 25: the row has 2 fields"},
		"other clusters":        {clean, slurm("main"), "add cluster=NAME"},
		"at a PBS site":         {clean, &site.Site{Name: "Lab", Scheduler: site.PBS}, "Lab runs PBS"},
		"a broken group":        {"a:x:2001:b\nc:x:two:d\n", slurm(), "line 2: “c:x:two:d” is neither"},
		"only users":            {"a:x:1001:1001::/:/bin/sh\n", slurm(), "no groups"},
		"too large":             {strings.Repeat("a:x:2001:b\n", 400_000), slurm(), "larger than 4 MB"},
	} {
		if _, err := membership.Read([]byte(c.text), c.at); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestASpreadsheetIsNoListing(t *testing.T) {
	for _, text := range []string{"", "Account|User|Award\ns1|ann|5\n", "Cluster,Account,User\nlab,root,root\n", "Saved 12:30:45: all\nProject\ns1\n", "PK\x03\x04\x00\na:x:1:"} {
		if _, err := membership.Read([]byte(text), slurm("lab")); !errors.Is(err, membership.ErrNoListing) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"parsable", "noheader", "groups", "aligned"} {
		f.Add(file(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := membership.Read([]byte(text), slurm("lab"))
		if err == nil && len(l.Entries) == 0 {
			t.Error("a listing of nothing is accepted")
		}
	})
}
