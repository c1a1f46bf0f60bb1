package awards_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestAProjectKeepsAFormerCodeUntilItIsDisowned(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, address := p.As(p.SiteAdmin("admin", spendtest.Site)), link.AdminProject(p.Project.ID)
	page := admin.Get(address).Form("#rename", "code", "s7007", "reason", "Renumbered").Send().Follow().
		Want(http.StatusOK, "396.94", "keeps the runs of s1001")
	p.Login("ann").Post(link.Checker(spendtest.Site), map[string][]string{
		"script": {"#PBS -W group_list=s1001 -q gpu_normal -l select=4:ncpus=64:ngpus=4:model=mil_a100 -l walltime=24:00:00\n"},
	}).Want(http.StatusOK, "s7007 has 613.06 SBU available")

	page.Form("#disown", "reason", "Not theirs").Send().Follow().Want(http.StatusOK, "Gave up the code")
	page.Form("#disown", "reason", "Again").Send().Want(http.StatusUnprocessableEntity, "is not a former code")
	admin.Get(link.ProjectJobs(p.Project.ID)).Want(http.StatusOK, "No jobs yet.")
}

func TestACodeThatWasAMistakeTakesItsRunsAway(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	page := admin.Get(link.AdminProject(p.Project.ID))
	page.Form("#rename", "disown", "1", "reason", "A slip").Send().Want(http.StatusUnprocessableEntity, "Give the right code")
	saved := page.Form("#rename", "code", "s7007", "disown", "1", "reason", "A slip").Send().Follow()
	if saved.Page.Find("#former-codes").Length() != 0 {
		t.Error("the code is kept")
	}
	admin.Get(link.ProjectJobs(p.Project.ID)).Want(http.StatusOK, "No jobs yet.")
	admin.Get(link.UnmatchedRuns).Want(http.StatusOK, "s1001", "453.73 SBU")
}
