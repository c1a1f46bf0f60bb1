package ledger_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// form encodes files, each a name and then its content.
func form(files ...string) (contentType string, body *bytes.Buffer) {
	body = new(bytes.Buffer)
	parts := multipart.NewWriter(body)
	for i := 0; i < len(files); i += 2 {
		spendtest.Must(io.WriteString(spendtest.Must(parts.CreateFormFile("files", files[i])), files[i+1]))
	}
	spendtest.Must(0, parts.Close())
	return parts.FormDataContentType(), body
}

func upload(c *webtest.Client, siteID string, files ...string) *webtest.Reply {
	contentType, body := form(files...)
	return c.Do(http.MethodPost, link.ForSite(link.UsageImport, siteID), contentType, body)
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	spendtest.Must(io.WriteString(w, text))
	spendtest.Must(0, w.Close())
	return packed.String()
}

func TestAnUploadImportsWhatItCanAndSaysWhatItCannot(t *testing.T) {
	p := spendtest.Start(t)
	admin, runs := p.As(p.SiteAdmin("admin", spendtest.Site)), spendtest.Runs
	p.AddProject(spendtest.Site, "s1001")
	files := []string{
		"first", spendtest.Log(runs[:2]...) + "<b>torn\n" + spendtest.Log(runs[2:5]...),
		"notes.txt", "Dear admin,\n",
		"slurm.txt", spendtest.Sacct("ec01"),
		"second.gz", gzipped(spendtest.Log(runs[4:]...)),
	}
	// 18.93 + 37.86 + 396.94 for s1001, and 85.185 for s2002.
	result := upload(admin, spendtest.Site, files...).Want(http.StatusOK, "Imported 9 new runs, charged 538.915 SBU.",
		"neither a PBS accounting log", "this file is from Slurm, and Cabeus runs PBS")
	same(t, "Priced, with no project yet 2 Already in the ledger 1 Rejected rows 1", result.Text("#result dt, #result dd"))
	same(t, "3", result.Text(".problems tbody .number"))
	admin.Get(link.Changes).Want(http.StatusOK, "Imported 9 runs from 2 files, as import 1")

	upload(admin, spendtest.Site, files...).Want(http.StatusOK, "Imported 0 new runs.")
	upload(admin, spendtest.Site).Want(http.StatusBadRequest, "Choose a file")
	upload(admin, spendtest.Site, "bad", spendtest.Log(runs[0])+strings.Repeat("torn\n", 1002)).Want(http.StatusOK, "and not the other 2.")
}

func TestAnUploadThatIsCutOffCanBeSentAgain(t *testing.T) {
	p := spendtest.Start(t)
	admin, address := p.As(p.SiteAdmin("admin", spendtest.Site)), link.ForSite(link.UsageImport, spendtest.Site)
	files := []string{"first", spendtest.Log(spendtest.Runs[:2]...), "second", spendtest.Log(spendtest.Runs[2:]...)}
	contentType, body := form(files...)
	body.Truncate(body.Len() - 200)
	admin.Do(http.MethodPost, address, contentType, body).Want(http.StatusBadRequest, "The upload was cut off.", "Imported 2 new runs")
	upload(admin, spendtest.Site, files...).Want(http.StatusOK, "Imported 7 new runs, charged 482.125 SBU.")
}

func TestAnUploadOverTheLimitIsRefusedUnread(t *testing.T) {
	p := spendtest.Start(t)
	contentType, body := form("log", spendtest.Log(spendtest.Runs...))
	size := body.Len()
	request, reply := httptest.NewRequest(http.MethodPost, link.ForSite(link.UsageImport, spendtest.Site), body), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	request.AddCookie(p.SessionCookie(p.PortalAdmin("admin")))
	request.ContentLength = 2<<30 + 1
	p.Router.ServeHTTP(reply, request)
	same(t, http.StatusRequestEntityTooLarge, reply.Code)
	same(t, size, body.Len())
}

func TestUseByProjectQueueAndMonth(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 10, User: "zoe", Group: "stray", End: "2027-02-01 12:00", Hours: 1}))
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	page := admin.Get(link.Usage).Want(http.StatusOK, "529.45 SBU")
	same(t, []string{
		"s1001 Sample | 6 | 434.8", "s2002 Sample | 2 | 85.185", "stray no project | 1 | 9.465",
		"gpu_normal | 8 | 510.52", "gpu_devel | 1 | 18.93",
		"Sep 2026 | 1 | 37.86", "Oct 2026 | 1 | 94.65", "Nov 2026 | 1 | 75.72", "Feb 2027 | 6 | 321.22",
	}, spendtest.Rows(page, ".bars"))
	admin.Get(page.Page.Find(".bars a").AttrOr("href", "/none")).Want(http.StatusOK, "6 priced jobs cost 434.8 SBU.")
}

func TestASiteAdminSeesOnlyTheirSites(t *testing.T) {
	p := spendtest.Start(t).Fill()
	other := p.As(p.SiteAdmin("other", "cirrus"))
	for _, address := range []string{link.Usage, link.UsageJobs, link.UnmatchedRuns, link.UsageImport} {
		other.Get(link.ForSite(address, spendtest.Site)).Want(http.StatusNotFound)
		p.Login("ann").Get(link.ForSite(address, spendtest.Site)).Want(http.StatusForbidden)
		if text := other.Get(address).Want(http.StatusOK, "at Cirrus").Text("main"); strings.Contains(text, "s1001") || strings.Contains(text, "Cabeus") {
			t.Errorf("%s shows another site: %s", address, text)
		}
	}
	upload(other, spendtest.Site, "log", spendtest.Log(spendtest.Run{ID: 10, User: "zoe", End: "2027-02-01 12:00", Hours: 1})).Want(http.StatusNotFound)
	same(t, len(spendtest.Runs), len(spendtest.Must(p.Ledger.Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: spendtest.Site}}, "", 99)).Runs))
}

func TestUnmatchedRunsAttachOnceTheirCauseIsFixed(t *testing.T) {
	p := spendtest.Start(t)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { p.Ledger.Watch(ctx, p.Log) })
	defer func() { stop(); watching.Wait() }()
	publish := func(p catalog.Publication, to *catalog.Catalog) {
		p.By, p.Reason = "test", "test"
		spendtest.Must(to.Publish(t.Context(), p))
	}
	rateless := spendtest.Must(builtin.Load(spendtest.Site))
	rateless.ID, rateless.Rates = "rateless", rateless.Rates[:1]
	publish(catalog.Publication{Site: rateless}, p.Catalog)
	p.Import("rateless", spendtest.Log(spendtest.Runs[6]))

	admin, address := p.As(p.PortalAdmin("admin")), link.ForSite(link.UnmatchedRuns, "rateless")
	page := admin.Get(address).Want(http.StatusOK, "has no rate for gh200 nodes")
	same(t, []string{"s1001 | 1 | 28 Feb 2027 | eve"}, spendtest.Rows(page, "#no_project"))
	same(t, 1, page.Page.Find("#no_rate a[href='"+link.Policy("rateless")+"']").Length())
	for _, a := range page.Page.Find("main section a").EachIter() {
		admin.Get(a.AttrOr("href", "/none")).Want(http.StatusOK)
	}

	project := p.AddProject("rateless", "s1001")
	page = admin.Get(address)
	same(t, []string{"s1001 · Sample | 1 | 28 Feb 2027"}, spendtest.Rows(page, "#no_period"))
	admin.Get(page.Page.Find("#no_period td a").AttrOr("href", "/none")).Want(http.StatusOK, "Add a period")
	same(t, 1, len(spendtest.Rows(admin.Get(page.Page.Find("#no_period .number a").AttrOr("href", "/none")), "#runs")))
	p.AddPeriod(project, "2027-02-28", "2027-02-28")
	fixed := spendtest.Must(builtin.Load(spendtest.Site))
	fixed.ID = "rateless"
	publish(catalog.Publication{Site: fixed, From: time.Now().Add(time.Second)}, p.Catalog)
	for deadline := time.Now().Add(50 * time.Second); !strings.Contains(admin.Get(address).Body, "No run is waiting"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run was never priced")
		}
	}
	admin.Get(link.ForSite(link.UsageJobs, "rateless")).Want(http.StatusOK, "1 priced job cost 18.34 SBU.")
}

func TestRunsThatSlurmBilledOtherwiseAreFlagged(t *testing.T) {
	p := spendtest.Start(t)
	admin := p.As(p.SiteAdmin("admin", "cirrus"))
	rows := spendtest.Sacct("ec01",
		"1|ann|gpu-cascade|gpu|cascade1|billing=2,cpu=20,gres/gpu=2,node=1", "2|ann|gpu-cascade|gpu|cascade1|billing=7,cpu=20,gres/gpu=2,node=1")
	upload(admin, "cirrus", "sacct.txt", rows).Want(http.StatusOK, "Billed by Slurm at another rate")
	list := admin.Get(admin.Get(link.UnmatchedRuns).Page.Find("#flagged a").AttrOr("href", "/none")).Want(http.StatusOK, "Slurm billed 7, not 2")
	same(t, "2", list.Text("#runs tbody a"))
	admin.Get(list.Page.Find("#runs tbody a").AttrOr("href", "/none")).Want(http.StatusOK, "Slurm recorded a billing of 7", "The job's request is not known")
}

func TestOnlyTheCommonestReasonsOfACauseAreListed(t *testing.T) {
	p := spendtest.Start(t)
	var rows []string
	for i := range 25 {
		rows = append(rows, fmt.Sprintf("%d|ann|gpu-cascade|gpu|new%d|cpu=20,gres/gpu:b200=2,node=1", i, i))
	}
	p.Import("cirrus", spendtest.Sacct("ec01", rows...))
	page := p.As(p.SiteAdmin("admin", "cirrus")).Get(link.UnmatchedRuns).Want(http.StatusOK, "the commonest of 25 reasons")
	same(t, 20, len(spendtest.Rows(page, "#no_model")))
}
