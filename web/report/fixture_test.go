package report_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const address = "/admin/report?site=centre"

// centre is a portal on 10 May 2027 with the site of testdata, which was described on 1 February.
type centre struct {
	*webtest.Portal
	t     testing.TB
	admin *webtest.Client
}

func start(t testing.TB) *centre {
	c := &centre{Portal: webtest.Start(t), t: t}
	c.publish("02-01 00:00")
	c.admin = c.As(c.SiteAdmin("admin", "centre"))
	return c
}

func (c *centre) publish(when string, edits ...func(*site.Site)) {
	s := must(sitefile.Load("testdata/centre.yaml"))
	for _, edit := range edits {
		edit(s)
	}
	c.SetNow(at(when))
	must(c.Catalog.Publish(c.t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	c.SetNow(at("05-10 12:00"))
}

// fill has these GPU-hours: 10 + 24 in February, 24 + 238 in March, 2 in April and 6 in May.
// The second run's are 36 measured, 18 busy and 12 idle, half in each month. A third node of big comes on 11 April.
func (c *centre) fill() *centre {
	c.publish("04-11 12:00", func(s *site.Site) { s.Models[0].Nodes = 3 })
	measured := run(2, "ann p1 short big1", 4, "02-28 18:00", "03-01 06:00")
	measured.Use = means(100, 50, 0)
	c.add(run(1, "ann p1 short big1", 1, "02-01 00:00", "02-01 10:00"), measured,
		run(3, "bob p2 long big2", 2, "03-27 00:00", "04-01 00:00"), // The clocks go forward on the 28th.
		run(4, "cat p1 short mig1", 1, "04-05 00:00", "04-05 14:00"),
		run(5, "dan p3 short cpu1", 0, "04-06 00:00", "04-06 09:00"),
		run(6, "ann p2 short big1", 1, "05-02 00:00", "05-02 06:00"))
	return c
}

func (c *centre) add(runs ...job.Run) {
	must(c.Ledger.ImportRuns(c.t.Context(), usage.Import{Site: "centre"}, runs, nil))
}

func (c *centre) page(days string) *webtest.Reply {
	return c.admin.Get(address + days).Want(http.StatusOK)
}

func (c *centre) rows(days, table string) []string { return spendtest.Rows(c.page(days), "#"+table) }

func (c *centre) workbook(days string) *excelize.File {
	book := must(excelize.OpenReader(bytes.NewReader([]byte(c.page(days + "&format=xlsx").Body))))
	c.t.Cleanup(func() { book.Close() })
	return book
}

// total gives the named figures of the workbook's first row.
func (c *centre) total(days string, names ...string) string {
	rows, cells := must(c.workbook(days).GetRows("Report")), map[string]string{}
	for i, cell := range rows[1] {
		cells[rows[0][i]] = cell
	}
	return strings.Join(job.Each(names, func(name string) string { return cells[name] }), " | ")
}

var london = must(time.LoadLocation("Europe/London"))

// at reads a time of 2027 on the site's clocks.
func at(text string) time.Time {
	return must(time.ParseInLocation("2006-01-02 15:04", "2027-"+text, london))
}

// run takes its user, project, queue and hosts as words.
func run(id int, words string, gpus int, start, end string) job.Run {
	w := strings.Fields(words)
	return job.Run{
		Server: "centre", ID: fmt.Sprint(id), User: w[0], Account: w[1], Queue: w[2], NodeList: w[3], Start: at(start), End: at(end), EndState: job.Completed,
		Assigned: job.Allotment{Nodes: 1 + strings.Count(w[3], ","), Resources: job.Resources{CPUs: 2, GPUs: gpus, Mem: job.GiB}},
	}
}

func means(percents ...float64) job.Use {
	var gpus []job.GPUUse
	for device, mean := range percents {
		gpus = append(gpus, job.GPUUse{Node: "big1", Device: device, Mean: job.Some(mean), Seen: 100})
	}
	return job.GPUFigure(gpus)
}

func must[T any](value T, err error) T { return spendtest.Must(value, err) }

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func texts(reply *webtest.Reply, selector string) (all []string) {
	for _, found := range reply.Page.Find(selector).EachIter() {
		all = append(all, strings.Fields(found.Text())...)
	}
	return all
}
