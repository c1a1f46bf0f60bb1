package report_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/migrations"
	"gpuportal/web/webtest"
)

// February has 672 hours of 9 cards, and March 743. April has 720, and 468 of 4 more. May has 30 of 13, up to the last run's end.
var months = []string{
	"Feb 2027 | 6,048 | 34 | 0.6% | 52.9% | 9 | 50% | 6 | – | – | 1 | 1",
	"Mar 2027 | 6,687 | 262 | 3.9% | 6.9% | 9 | 50% | 6 | – | – | 2 | 2",
	"Apr 2027 | 8,352 | 2 | <0.1% | 0% | – | – | – | – | – | 1 | 1",
	"1–2 May 2027 | 390 | 6 | 1.5% | 0% | – | – | – | – | – | 1 | 1",
}

func TestHoursCountWhereTheyWereHeld(t *testing.T) {
	c := start(t).fill()
	same(t, months, c.rows("", "month"))
	// The slices are one card, for 672 + 743 + 720 + 30 hours.
	same(t, []string{
		"big | 19,312 | 302 | 1.6% | 11.9% | 18 | 50% | 12 | – | – | 2 | 2",
		"mig | 2,165 | 2 | 0.1% | 0% | – | – | – | – | – | 1 | 1",
	}, c.rows("", "hardware"))
	same(t, []string{"long | 238 | 0% | – | – | – | – | – | 1 | 1", "short | 66 | 54.5% | 18 | 50% | 12 | – | – | 2 | 2"}, c.rows("", "queue"))
	same(t, "GPU-hours available 21,477 GPUs installed, times the hours GPU-hours allocated 304 1.4% of available. 5 runs ended in these days. "+
		"GPU-hours really used 18 50% of the measured hours. Use was measured for 11.8% of the allocated hours. "+
		"GPU-hours idle 12 Measured hours of GPUs that a run never used Median wait – Too few jobs to say Active users 3 in 2 projects",
		strings.Join(texts(c.page(""), ".figures p"), " "))
	c.page("").Want(http.StatusOK, "1 Feb 2027 to 2 May 2027", "The figures stop at 2 May 2027 06:00 BST", "Other pages call these hours held")
	// February's 18 measured hours show as 6 idle above 12 that were not, on a scale of 8,352.
	height := func(class string) string { return c.page("").Page.Find(".chart rect."+class).AttrOr("height", "") }
	same(t, []string{"0.22%", "0.14%", "0.11%"}, job.Each([]string{"idle", "spare", "used"}, height))

	// No run starts or ends on the day of 23 hours.
	const short = "&from=2027-03-28&to=2027-03-28"
	same(t, "207 | 46 | 22.2222 | 1 | 0", c.total(short, "available_gpu_hours", "allocated_gpu_hours", "allocated_percent_of_available", "users", "runs"))
	c.page(short).Want(http.StatusOK, "The runs ended after these days.", "GPU-hours idle", "Not measured")
	same(t, 0, c.page(short).Page.Find("#cautions").Length())
	same(t, months, c.rows("&from=2000-01-01&to=2999-12-31", "month"))
}

func TestTheWorkbookAndTheAPIHaveTheSameFigures(t *testing.T) {
	c := start(t).fill()
	const april = "&from=2027-03-01&to=2027-04-30"
	const days = ",2027-03-01,2027-04-30"
	csv := c.page(april + "&format=csv")
	same(t, "attachment; filename=centre_2027-03-01_2027-04-30_report.csv", csv.Header.Get("Content-Disposition"))
	same(t, 7, strings.Count(csv.Body, days))
	book := c.workbook(april)
	rows := job.Each(must(book.GetRows("Report")), func(row []string) string { return strings.Join(row, ",") })
	same(t, []string{
		"total,,15039,no,264,1.7554,18,6.8182,9,50,6,0,,,3,2,3,0" + days,
		"hardware,big,13576,no,262,1.9299,18,6.8702,9,50,6,0,,,2,2,2,0" + days,
		"hardware,mig,1463,no,2,0.1367,0,0,,,,0,,,1,1,1,0" + days,
		"queue,long,,,238,,0,0,,,,0,,,1,1,1,0" + days,
		"queue,short,,,26,,18,69.2308,9,50,6,0,,,2,1,2,0" + days,
		"month,2027-03,6687,no,262,3.918,18,6.8702,9,50,6,0,,,2,2,2,0" + days,
		"month,2027-04,8352,no,2,0.0239,0,0,,,,0,,,1,1,1,0" + days,
	}, rows[1:])
	same(t, excelize.CellTypeUnset, must(book.GetCellType("Report", "F2")))
	notes := must(book.GetCols("Notes"))[0]
	same(t, "GPU report of Centre, 1 Mar 2027 to 30 Apr 2027. An empty cell is unknown, and not zero.", notes[0])
	same(t, true, strings.HasPrefix(notes[1], "Available: "))

	script := c.As(nil)
	script.Header.Set("Authorization", "Bearer "+c.Token(c.Finance("finance", "centre"), account.ReadUsage))
	script.Get("/api/v1/sites/centre/report?"+april[1:]).Want(http.StatusOK,
		`"first_day":"2027-03-01","last_day":"2027-04-30"`, `"cautions":[]`,
		`"total":{"available_gpu_hours":"15039","allocated_gpu_hours":"264","allocated_percent_of_available":"1.7554","measured_gpu_hours":"18",`+
			`"measured_percent_of_allocated":"6.8182","used_gpu_hours":"9","used_percent_of_measured":"50","idle_gpu_hours":"6","waited_jobs":0,"users":3,"projects":2,"runs":3,"runs_left_out":0}`,
		`{"name":"long","allocated_gpu_hours":"238","measured_gpu_hours":"0","measured_percent_of_allocated":"0","waited_jobs":0,`)
	script.Get("/api/v1/sites/centre/report?from=2027-03-02&to=2027-03-01").Want(http.StatusUnprocessableEntity, "is before the first")
}

func TestBadAndEmptySpansSayWhy(t *testing.T) {
	c := start(t)
	c.page("").Want(http.StatusOK, "The ledger has no runs for 1 Jun 2026 to 10 May 2027.")
	c.fill()
	c.page("&from=2028-01-01&to=2028-01-01").Want(http.StatusOK, "The ledger has no runs for 1 Jan 2028.")
	same(t, 1, len(must(c.workbook("&from=2020-01-01&to=2020-12-31").GetRows("Report"))))
	for days, fault := range map[string]string{
		"&from=2027-03-02&to=2027-03-01": "The last day, 1 Mar 2027, is before the first, 2 Mar 2027.",
		"&from=2027-02-30&format=xlsx":   "is not a date such as 2026-10-01",
		"&from=0001-01-01":               "is outside the years 2000 to 2999",
	} {
		c.admin.Get(address+days).Want(http.StatusBadRequest, fault)
	}
}

func TestWhatIsAssumedOrUnknownIsMarkedAndKeptOutOfShares(t *testing.T) {
	c := start(t)
	withoutSlices := func(s *site.Site) { s.Models = slices.Delete(s.Models, 1, 2) }
	c.publish("02-02 00:00", withoutSlices)
	c.add(run(1, "ann p1 short big1", 4, "01-30 12:00", "01-31 13:30"), // 48 GPU-hours before the ledger's first day, and 54 on it
		run(2, "bob p1 short mig1", 7, "02-01 18:00", "02-02 10:00"), // 6 GPU-hours while the site lists mig, and 10 after
		run(3, "cat p1 short big1", 4, "02-02 00:00", "02-03 00:00"))
	// February has a day of 9 cards and one of 8, of which 6 + 96 hours are a quarter.
	same(t, []string{"30–31 Jan 2027 | 216* | 102 | 25%* | 0% | – | – | – | – | – | 1 | 1", "1–2 Feb 2027 | 408 | 112 | 25% | 0% | – | – | – | – | – | 2 | 1"}, c.rows("", "month"))
	same(t, "mig | – | 10 | – | 0% | – | – | – | – | – | 1 | 1", c.rows("&from=2027-02-02", "hardware")[1])
	c.page("").Want(http.StatusOK, "Partly or wholly assumed", "first described, on 1 Feb 2027", "leaves out 58 GPU-hours", "first run ended on 31 Jan 2027")

	unread := run(4, "dan p2 short big1", 1, "02-01 00:00", "02-01 10:00")
	unread.Assigned = job.Allotment{}
	c.add(unread)
	same(t, "1–2 Feb 2027 | 408 | 112 | ≥25% | 0% | – | – | – | – | – | 2 | 1", c.rows("", "month")[1])
	c.page("").Want(http.StatusOK, "leave out 1 run with no price")

	c.publish("02-02 06:00", withoutSlices, func(s *site.Site) { s.SetStatus("models.big.nodes", site.Assumed) })
	same(t, "408 | yes", c.total("&from=2027-02-01", "available_gpu_hours", "available_assumed"))
}

func TestRunsOnSeveralModelsOrOnTooManyGPUsAreToldApart(t *testing.T) {
	c := start(t)
	both := run(1, "ann p1 short big1,mig1", 11, "03-01 00:00", "03-02 00:00")
	both.Assigned.GPUTypes = []job.GPUCount{{Type: "a100", Count: 4}, {Type: "a100_1g.10gb", Count: 7}}
	c.add(run(2, "ann p1 short big2", 1, "03-01 00:00", "03-01 00:00"), both)
	same(t, "big+mig | – | 120 | – | 0% | – | – | – | – | – | 1 | 1", c.rows("", "hardware")[1])
	same(t, "216 | 120 | 55.5556 | 2", c.total("", "available_gpu_hours", "allocated_gpu_hours", "allocated_percent_of_available", "runs"))

	c.add(run(3, "ann p1 short mig1", 7, "03-01 00:00", "03-02 00:00"), run(4, "ann p1 short mig1", 7, "03-01 00:00", "03-02 00:00"))
	c.page("").Want(http.StatusOK, "200%", "more was allocated than was available")
}

func TestAReportFollowsEveryChange(t *testing.T) {
	c := start(t).fill()
	same(t, months, c.rows("", "month"))
	const march = "&from=2027-03-01&to=2027-03-31"
	figures := func() string { return c.total(march, "allocated_gpu_hours", "used_gpu_hours", "users") }

	// A run that ends in May held the last 12 hours of March.
	late := run(7, "eve p1 long big1", 1, "03-31 12:00", "05-01 12:00")
	c.add(late)
	same(t, "274 | 9 | 3", figures())
	late.Use = means(25)
	c.add(late)
	same(t, "274 | 12 | 3", figures())
	for _, number := range []int{3, 2} {
		must(c.Ledger.Void(t.Context(), account.Operator(), "centre", number, "test"))
	}
	same(t, months, c.rows("", "month"))

	// Until 10 March, bob's user name was ann.
	c.SetNow(at("02-01 00:00"))
	person := c.Person("ann", "centre")
	c.SetNow(at("03-10 12:00"))
	must(0, c.Accounts.SetSchedulerUser(t.Context(), account.Operator(), person.ID, "centre", "bob", "test"))
	c.SetNow(at("05-10 12:00"))
	same(t, "262 | 9 | 1", figures())

	c.publish("05-10 11:00", func(s *site.Site) { s.Models[0].Nodes, s.Models[0].Name, s.Queues[1].Name = 3, "large", "week" })
	same(t, "large | 5,944 | 262 | 4.4% | 6.9% | 9 | 50% | 6 | – | – | 1 | 2", c.rows(march, "hardware")[0])
	same(t, "week | 238 | 0% | – | – | – | – | – | 1 | 1", c.rows(march, "queue")[1])
}

func TestAWithdrawnRevisionAddsNoHours(t *testing.T) {
	c := start(t).fill()
	larger := must(sitefile.Load("testdata/centre.yaml"))
	larger.Models[0].Nodes = 100
	must(c.Catalog.Publish(t.Context(), catalog.Publication{Site: larger, By: "test", Reason: "test", From: at("05-11 00:00")}))
	same(t, months, c.rows("", "month"))
	must(0, c.Catalog.Change(t.Context(), "centre", func(change *catalog.Change) error {
		_, err := change.Withdraw(t.Context(), "test")
		return err
	}))
	c.SetNow(at("05-11 11:00"))
	c.admin = c.As(c.Find("admin"))
	c.add(run(7, "ann p1 short big1", 1, "05-11 00:00", "05-11 10:00"))
	same(t, "130", c.total("&from=2027-05-11", "available_gpu_hours"))
}

func TestTheMigrationFindsTheDaysOfAnOlderLedger(t *testing.T) {
	c := start(t).fill()
	must(c.DB.Pool.Exec(t.Context(), "DROP TABLE changed_days;"+string(must(fs.ReadFile(migrations.Files, "000026_changed_days.up.sql")))))
	same(t, months, c.rows("", "month"))
}

func TestWaitsAreOfEachGPUJobsFirstStart(t *testing.T) {
	c := start(t)
	waiting := func(id, words string, gpus int, submitted string, wait time.Duration) job.Run {
		r := run(0, words, gpus, submitted, submitted)
		r.ID, r.Submitted = id, r.Start
		r.Start = r.Submitted.Add(wait)
		r.End = r.Start.Add(time.Hour)
		return r
	}
	var runs []job.Run
	for n := 1; n <= 8; n++ {
		runs = append(runs, waiting(fmt.Sprint(n), "ann p1 short big1", 1, fmt.Sprintf("03-%02d 09:00", n), time.Duration(n)*time.Minute))
	}
	held := waiting("9", "ann p1 short big1", 1, "03-09 09:00", 5*time.Hour)
	held.Use = job.Use(fmt.Sprint("eligible=", held.Start.Add(-20*time.Minute).Unix()))
	cancelled := waiting("10", "eve p9 short big1", 1, "03-10 09:00", time.Hour)
	cancelled.NeverStarted, cancelled.End = true, cancelled.Start
	c.add(append(runs, held, cancelled,
		waiting("1", "ann p1 short big1", 1, "03-01 09:00", 40*job.Day), // its second run
		waiting("11", "ann p1 short cpu1", 0, "03-11 09:00", time.Hour),
		waiting("12_1", "ann p1 long big1", 1, "03-31 09:00", 3*job.Day), waiting("12_2", "ann p1 long big1", 1, "03-31 09:00", 30*job.Day))...)

	// March's are 1 to 8 minutes, 20 minutes and 3 days.
	same(t, "10 | 300 | 1200 | 1", c.total("&to=2027-03-31", "waited_jobs", "median_wait_seconds", "ninetieth_percentile_wait_seconds", "users"))
	same(t, "0 |  | ", c.total("&from=2027-04-01", "waited_jobs", "median_wait_seconds", "ninetieth_percentile_wait_seconds"))
	same(t, "short | 10 | 0% | – | – | – | – | – | 1 | 1", c.rows("", "queue")[1])
	c.page("").Want(http.StatusOK, "9 jobs in 10 started within 20 min")

	for n := range 10 {
		c.add(waiting(fmt.Sprint(20+n), "ann p1 short big1", 1, "05-03 09:00", 0))
	}
	c.page("&from=2027-05-01").Want(http.StatusOK, "At least 9 jobs in 10 started at once")
}

func TestTheReportFitsAWindowAndAPage(t *testing.T) {
	c := start(t).fill()
	tab := browsertest.Open(t)
	c.GivePassword(c.Find("admin"))
	tab.Go(c.URL + "/admin")
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Follow(".subnav a[href='/admin/report']")
	tab.Inspect("report")
	tab.OnPaper("report")
	same(t, false, browsertest.Evaluate[bool](tab, "[...document.querySelectorAll('nav, form, .downloads')].some(e => e.checkVisibility())"))
	// A large centre's figures are wider than these.
	browsertest.Evaluate[int](tab, `[...document.querySelectorAll('#month tbody tr:first-child td')].map((cell, i) =>
		cell.textContent = ['1,234,567*', '1,234,567', '≥99.9%*', '>99.9%', '1,234,567', '99.9%', '123,456', '9 h 59 min', '9 h 59 min', '2,000', '300'][i]).length`)
	same(t, true, browsertest.Evaluate[bool](tab, "[...document.querySelectorAll('html, .scroll')].every(e => e.scrollWidth <= e.clientWidth)"))
}
