package collector_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/web/link"
)

func TestTheChecklistSaysThatItIsReportingOnlyWhileItsCommandsWork(t *testing.T) {
	r := slurmRig(t)
	admin, checklist := r.As(r.PortalAdmin("admin")), link.ForSite(link.Admin, "slurm-lab")
	r.collect()
	admin.Get(checklist).Want(http.StatusOK, "It is reporting.")
	for command, want := range map[string]string{
		"squeue": "cannot list the nodes and jobs of lab: squeue failed",
		"sacct":  "cannot read the accounting of lab, so new runs are not charged: sacct failed",
	} {
		r.standIn(command, "exit 1")
		r.wantFailure(command + " failed")
		if page := admin.Get(checklist).Want(http.StatusOK, want); strings.Contains(page.Text("main"), "It is reporting") {
			t.Errorf("it is said to be reporting while %s fails", command)
		}
		r.standIn(command, `cat "$0.out"`)
		r.collect()
		admin.Get(checklist).Want(http.StatusOK, "It is reporting.")
	}
}

func TestAFailureIsClearedByARoundThatFindsNoNewRun(t *testing.T) {
	r := pbsRig(t)
	r.collect()
	r.config.Accounting[""] = r.logs + "/missing"
	r.wantFailure("missing")
	same(t, true, must(r.Cluster.AccountingFailure(t.Context(), access.Operator(), "cabeus", "pbspl4")) != "")
	r.config.Accounting[""] = r.logs
	r.collect()
	same(t, "", must(r.Cluster.AccountingFailure(t.Context(), access.Operator(), "cabeus", "pbspl4")))
}
