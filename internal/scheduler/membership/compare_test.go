package membership_test

import (
	"fmt"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/site"
)

func compared(t *testing.T, name string, at *site.Site, roster ...assoc.Project) []string {
	l, err := membership.Read([]byte(file(t, name)), at)
	if err != nil {
		t.Fatal(err)
	}
	return job.Each(l.Compare(roster), func(d membership.Difference) string {
		return fmt.Sprintf("%s %s/%s/%s", d.Side, d.Cluster, d.Name, d.User)
	})
}

func TestEachClusterIsComparedInAnyCase(t *testing.T) {
	same(t, "differences", []string{
		"only_in_scheduler annex/annexed/", "only_in_scheduler annex/chem/user003", "only_in_portal annex/bio/", "only_in_portal annex/chem/User001",
		"only_in_scheduler lab/astro_survey_2027/", "only_in_scheduler lab/physics/", "only_in_scheduler lab/unused/",
		"only_in_scheduler lab/bio-imaging/user007", "only_in_scheduler lab/chem/user002",
	}, compared(t, "parsable", slurm("lab", "annex"),
		assoc.Project{Code: "Chem", Members: []string{"User001"}},
		assoc.Project{Code: "bio", FormerCodes: []string{"bio-imaging"}, Members: []string{"user006"}}))
}

func TestGroupsAreComparedInTheirOwnCaseAndTheSystemsOnlyIfTheyAreProjects(t *testing.T) {
	same(t, "differences", []string{
		"only_in_scheduler /s1001/", "only_in_scheduler /user003/", "only_in_scheduler /oldproj/user003", "only_in_portal /S1001/",
	}, compared(t, "groups", slurm(),
		assoc.Project{Code: "S1001", Members: []string{"user001"}}, assoc.Project{Code: "s2002", Members: []string{"user004"}}, assoc.Project{Code: "oldproj"}))
}
