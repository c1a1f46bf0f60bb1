package jobs_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAJobThatGotMoreThanItAskedForDoesNotAgreeInChromium(t *testing.T) {
	p, tab := spendtest.Start(t), browsertest.Open(t)
	admin := p.GivePassword(p.SiteAdmin("admin", "cirrus"))
	const wholeNode = "|user001|tc1|COMPLETED|2027-02-27T08:00:00|2027-02-27T09:00:00|02:00:00|gpu-cascade|gpu|cpu=40,gres/gpu=4,node=1|cpu=1,gres/gpu=1,node=1|"
	file := "JobID|User|Account|State|Start|End|Timelimit|Partition|QOS|AllocTRES|ReqTRES|SubmitLine\n" +
		"1" + wholeNode + "sbatch job.sh\n2" + wholeNode + "sbatch --gres=gpu:1 --wrap true\n3" + wholeNode + "sbatch --gres=gpu:1 --exclusive job.sh\n"
	// Users' own text is trusted only before a delimiter that they cannot know.
	p.Import("cirrus", strings.NewReplacer("|", "|Xq7RtK2mWz9p|", "\n", "|Xq7RtK2mWz9p|\n").Replace(file))
	page := func(id string) string {
		filter := usage.RunFilter{Filter: usage.Filter{Site: "cirrus"}, JobID: id}
		return link.Run(spendtest.Must(p.Ledger.Runs(t.Context(), access.Operator(), filter, "", 1)).Runs[0].ID)
	}
	p.As(admin).Get(page("2")).Want(http.StatusOK, "more than the estimate", "It held 4 GPUs, and the estimate has 1 GPU.", "OverSubscribe=EXCLUSIVE")
	p.As(admin).Get(page("3")).Want(http.StatusOK, "The charge and the estimate agree")

	tab.Go(p.URL + page("1"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#verdict", "The job's request is not known")
	tab.Expect("#verdict", "--exclusive")
	tab.Inspect("job-unknown-request")
	tab.Follow("#again")
	tab.Expect("#estimate", "1 GPU")
}
