package assoc_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/scheduler/slurm/assoc"
)

func TestARosterIsComparedWithAssociations(t *testing.T) {
	roster := []assoc.Project{
		{Code: "Physics", FormerCodes: []string{"phys", "gone"}, Members: []string{"Ada", "bob", "cat"}},
		{Code: "new", Members: []string{"ada"}},
	}
	associations := []assoc.Association{
		{Account: "root"}, {Account: "root", User: "root"},
		{Account: "faculty", Parent: "root"},
		{Account: "physics", Parent: "faculty"},
		{Account: "physics", User: "ada"},
		{Account: "physics", User: "bob", Partition: "gpu"},
		{Account: "physics", User: "dan", Partition: "gpu"},
		{Account: "physics", User: "dan", Partition: "smt"},
		{Account: "phys", Parent: "root"}, {Account: "phys", User: "ada"}, {Account: "phys", User: "eve"},
		{Account: "staff", Parent: "root"}, {Account: "staff", User: "ada"},
		{Account: "unused", Parent: "root"},
	}
	want := assoc.Difference{
		MissingAccounts: []string{"new"},
		MissingMembers:  []assoc.Member{{Account: "new", User: "ada"}, {Account: "physics", User: "cat"}},
		ExtraMembers:    []assoc.Member{{Account: "phys", User: "eve"}, {Account: "physics", User: "dan"}},
		UnknownAccounts: []string{"staff", "unused"},
	}
	if diff := cmp.Diff(want, assoc.Compare(roster, associations)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
