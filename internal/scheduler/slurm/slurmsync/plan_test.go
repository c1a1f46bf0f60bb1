package slurmsync_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/slurmsync"
)

var spent = []string{"It is spent."}

// cluster has rows of Account|ParentName|User|Partition|GrpJobs|GrpSubmit|GrpTRESRunMins|QOS, less any empty cells at their end.
// Each user's first account is their default.
func cluster(rows ...string) slurmsync.Cluster {
	var text strings.Builder
	for _, row := range append([]string{"Account|ParentName|User|Partition|GrpJobs|GrpSubmit|GrpTRESRunMins|QOS", "root"}, rows...) {
		text.WriteString(row + strings.Repeat("|", 7-strings.Count(row, "|")) + "\n")
	}
	all, err := assoc.Read(setting.File{Text: text.String()})
	if err != nil {
		panic(err)
	}
	c := slurmsync.Cluster{Name: "lab", Enforces: []string{"associations", "limits"}, Associations: all, Defaults: map[string]string{}}
	for _, a := range slices.Backward(all) {
		c.Defaults[a.User] = a.Account
	}
	return c
}

func refusing(projects ...assoc.Project) slurmsync.Roster {
	return slurmsync.Roster{Refuses: true, Projects: projects}
}

func plan(t testing.TB, roster slurmsync.Roster, c slurmsync.Cluster, o slurmsync.Options) slurmsync.Plan {
	t.Helper()
	made, err := slurmsync.Make(roster, c, o)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// wantCommands leaves out the words that every command must have.
func wantCommands(t *testing.T, made slurmsync.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, c := range made.Commands {
		before, after, found := strings.Cut(strings.TrimPrefix(c.String(), "sacctmgr -i "), " Clusters=lab")
		if !found {
			t.Errorf("%s would reach other clusters", c)
		}
		got = append(got, before+after)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantWarnings(t *testing.T, made slurmsync.Plan, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(made.Warnings, phrases, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", made.Warnings, phrases)
	}
}

func TestPlans(t *testing.T) {
	const stop = "set GrpJobs=0 GrpSubmitJobs=0 GrpTRESRunMins=pages=779999999999,vmem=779999999999"
	for name, c := range map[string]struct {
		projects           []assoc.Project
		rows               []string
		commands, warnings []string
	}{
		"an empty roster changes nothing": {rows: []string{"a|root", "a||ada"}},
		"an exhausted project is stopped before it has members, and is not their first account": {
			projects: []assoc.Project{{Code: "a", Members: []string{"ada"}, Exhaustion: spent}, {Code: "b", Members: []string{"ada", "bob"}}},
			commands: []string{
				"add account Names=a,b Parent=root", "modify account where Names=a " + stop, "add user Names=ada,bob Accounts=b", "add user Names=ada Accounts=a",
			},
		},
		"a limit that an admin sets during a stop is saved in place of the earlier one": {
			projects: []assoc.Project{{Code: "a", Exhaustion: spent}},
			rows:     []string{"a|root|||9|0|pages=770000000007,vmem=779999999999"},
			commands: []string{"modify account where Names=a set GrpJobs=0 GrpTRESRunMins=pages=770000000009"},
		},
		"and stays if the stop has ended": {
			projects: []assoc.Project{{Code: "a"}},
			rows:     []string{"a|root|||9|0|cpu=5,pages=770000000007,vmem=770000000040"},
			commands: []string{"modify account where Names=a set GrpSubmitJobs=40 GrpTRESRunMins=pages=-1,vmem=-1"},
		},
		"an admin's zeros stay": {projects: []assoc.Project{{Code: "a"}, {Code: "b", Exhaustion: spent}}, rows: []string{"a|root|||0|0", "b|root|||0|0"}},
		"a stopped account that has gained a sub-account hands its zeros to its members": {
			projects: []assoc.Project{{Code: "a", Members: []string{"ada"}, Exhaustion: spent}},
			rows:     []string{"a|root|||0|0|pages=779999999999,vmem=779999999999", "a||ada", "kid|a"},
			commands: []string{
				"modify user where Names=ada Accounts=a Partitions= " + stop,
				"modify account where Names=a set GrpJobs=-1 GrpSubmitJobs=-1 GrpTRESRunMins=pages=-1,vmem=-1",
			},
		},
		"the account of a former code is stopped and left with the project, and gains nobody": {
			projects: []assoc.Project{{Code: "new", FormerCodes: []string{"old", "older", "root"}, Members: []string{"ada"}, Exhaustion: spent}},
			rows:     []string{"faculty|root", "old|faculty", "old||bob"},
			commands: []string{
				"add account Names=new Parent=faculty", "modify account where Names=new,old " + stop,
				"add user Names=ada Accounts=new", "remove user where Names=bob Accounts=old",
			},
			warnings: []string{"new was called old"},
		},
		"a project whose members were never entered keeps Slurm's": {
			projects: []assoc.Project{{Code: "a"}},
			rows:     []string{"a|root", "a||ada"},
			warnings: []string{"never had members for a"},
		},
		"a default account moves to a project that can run": {
			projects: []assoc.Project{
				{Code: "a", HasFormerMembers: true}, {Code: "b", Members: []string{"ada"}, Exhaustion: spent}, {Code: "d", Members: []string{"ada"}},
			},
			rows:     []string{"a|root", "a||ada", "b|root|||0|0", "b||ada", "c|root", "c||ada", "d|root", "d||ada"},
			commands: []string{"modify user where Names=ada set DefaultAccount=d", "remove user where Names=ada Accounts=a"},
		},
		"a newcomer gets no partition that some member lacks": {
			projects: []assoc.Project{{Code: "a", Members: []string{"ada", "bob", "cat"}}, {Code: "b", Members: []string{"ada", "bob", "cat"}}},
			rows:     []string{"a|root", "a||ada|gpu", "a||ada|smt", "a||bob|smt", "b|root", "b||ada|gpu", "b||bob|smt"},
			commands: []string{"add user Names=cat Accounts=a Partitions=smt"},
			warnings: []string{"Add cat to b by hand"},
		},
		"names that could be misread are skipped": {
			projects: []assoc.Project{
				{Code: "A", Members: []string{"eve"}}, {Code: "ALL"}, {Code: "B"}, {Code: "a", Members: []string{"", "-i", "a b", "n[1-9]", "ok"}}, {Code: "x=y"},
			},
			rows:     []string{"a|root", "a||root"},
			commands: []string{"add account Names=b Parent=root", "add user Names=ok Accounts=a"},
			warnings: []string{"A is skipped", "“ALL” is skipped", "Slurm spells B as b", "“x=y” is skipped", "“root”", "“”", "“-i”", "“a b”", "“n[1-9]”"},
		},
		"zeros in an account that the site has given up are named": {
			rows:     []string{"old|root|||0||pages=779999999999"},
			warnings: []string{"set limits to zero in old"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			made := plan(t, refusing(c.projects...), cluster(c.rows...), slurmsync.Options{})
			wantCommands(t, made, c.commands...)
			wantWarnings(t, made, c.warnings...)
		})
	}
}

func TestNewAccountsGoUnderAParentThatExists(t *testing.T) {
	roster, c := refusing(assoc.Project{Code: "a"}), cluster("projects|root")
	wantCommands(t, plan(t, roster, c, slurmsync.Options{Parent: "Projects"}), "add account Names=a Parent=projects")
	if _, err := slurmsync.Make(roster, c, slurmsync.Options{Parent: "typo"}); err == nil || !strings.Contains(err.Error(), "no account “typo”") {
		t.Errorf("got %v for a parent that does not exist", err)
	}
}

func TestAMemberWithNoDefaultAccountGetsOne(t *testing.T) {
	c := cluster("a|root", "a||ada", "staff|root", "staff||bob")
	clear(c.Defaults)
	made := plan(t, refusing(assoc.Project{Code: "a", Members: []string{"ada"}}), c, slurmsync.Options{})
	wantCommands(t, made, "modify user where Names=ada set DefaultAccount=a")
}

// inStep is so many projects, each with as many members in the portal as in Slurm.
func inStep(projects, members int) (slurmsync.Roster, slurmsync.Cluster) {
	var all []assoc.Project
	var rows []string
	for i := range projects {
		p := assoc.Project{Code: fmt.Sprintf("p%04d", i), HasFormerMembers: true}
		rows = append(rows, p.Code+"|root")
		for j := range members {
			p.Members = append(p.Members, fmt.Sprintf("u%d", i*members+j))
			rows = append(rows, p.Code+"||"+p.Members[j])
		}
		all = append(all, p)
	}
	return refusing(all...), cluster(rows...)
}

func TestALargeChangeIsHeldBackAndTheRestGoesOn(t *testing.T) {
	for _, c := range []struct {
		changed, of int
		force, held bool
	}{{5, 5, false, false}, {6, 6, false, true}, {6, 60, false, false}, {6, 59, false, true}, {6, 6, true, false}} {
		roster, slurm := inStep(c.of, 1)
		for i := range c.changed {
			roster.Projects[i].Members, roster.Projects[i].Exhaustion = nil, spent
		}
		roster.Projects = append(roster.Projects, assoc.Project{Code: "new"})
		made := plan(t, roster, slurm, slurmsync.Options{Force: c.force})
		if c.held {
			wantCommands(t, made, "add account Names=new Parent=root")
		}
		// Otherwise one command adds, one stops, and one for each member removes.
		if (len(made.HeldBack) == 2) != c.held || !c.held && len(made.Commands) != 2+c.changed {
			t.Errorf("%+v: %d commands, and held back %q", c, len(made.Commands), made.HeldBack)
		}
	}
}

func TestHoldingBackLiftsNoEarlierZero(t *testing.T) {
	roster, c := inStep(6, 1)
	for i := range roster.Projects {
		roster.Projects[i].Members, roster.Projects[i].Exhaustion = nil, spent
	}
	roster.Projects = append(roster.Projects, assoc.Project{Code: "a", HasFormerMembers: true, Exhaustion: spent})
	earlier := cluster("a|root|||0|0|pages=779999999999,vmem=779999999999", "a||ada|||0|vmem=779999999999")
	c.Associations = append(c.Associations, earlier.Associations[1:]...)
	c.Defaults["ada"] = "a"
	wantCommands(t, plan(t, roster, c, slurmsync.Options{}))
}

func TestSettingsThatDefeatTheSyncAreNamed(t *testing.T) {
	roster := refusing(assoc.Project{Code: "a"})
	roster.ExemptQueues = []string{"bare", "half", "whole"}
	c := cluster("a|root||||||normal,capped", "staff|root||||||staff")
	some := job.Some(100)
	c.QoS = []slurmsync.QoS{{Name: "normal"}, {Name: "capped", GrpSubmit: some}, {Name: "staff", GrpJobs: some, GrpSubmit: some}}
	c.Partitions = []slurmsync.Partition{{Name: "plain"}, {Name: "leaky", QoS: "capped"}, {Name: "bare"}, {Name: "half", QoS: "capped"}, {Name: "whole", QoS: "staff"}}
	c.Enforces = []string{"associations"}
	wantWarnings(t, plan(t, roster, c, slurmsync.Options{}),
		"lacks limits", "still use the partition leaky", "add QOS=exempt_bare", "half until its QoS capped has both", "still use the QoS capped")

	roster.Refuses, c.Enforces = false, []string{"none"}
	wantWarnings(t, plan(t, roster, c, slurmsync.Options{}), "lacks associations")
}

func BenchmarkAnIdlePlanForThreeThousandProjects(b *testing.B) {
	roster, c := inStep(3000, 8)
	for b.Loop() {
		plan(b, roster, c, slurmsync.Options{})
	}
}
