package plan_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const planner = "/sites/aws-pcs/plan"

func TestTypingPlansABlockAndItsAddressReopensIt(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.Go(portal.URL + "/sites/aws-pcs/build")
	tab.Follow(`.sections a[href="` + planner + `"]`)
	tab.Type("#size-1", "18")
	tab.Type("#count-1", "1")
	tab.Type("#hours-1", "23")
	tab.Expect("#price", "18,285.70")
	tab.Type("#hours-1", "24")
	tab.Expect("#price", "36,571.39")
	tab.Expect("#best", "for 1 day would hold it and save 18,285.70 USD")
	tab.Expect("#command-2", "aws ec2 purchase-capacity-block \\\n  --capacity-block-offering-id '<OFFERING_ID>' \\\n")

	tab.Click("#add")
	tab.Type("#name-2", "<b>sweep</b>")
	tab.Type("#size-2", "4")
	tab.Type("#count-2", "11")
	tab.Type("#margin", "10")
	tab.Type("#deadline", "2027-03-03 20:00")
	// 18 nodes for 26.4 h leave too little of the 32.5 h for a job of 8.8 h, so blocks of a day take those: 4 and 2 at once, in 2 turns.
	tab.Expect("#best h2", "Book 1 × u-p6e-gb200x72 for 2 days, 1 × u-p6e-gb200x72 for 1 day and 1 × u-p6e-gb200x36 for 1 day")
	tab.Expect("#options", "Misses the deadline")
	tab.Expect("#timeline", "<b>sweep</b>: 4 nodes for 8 h")
	tab.Inspect("planner")

	address := tab.URL()
	tab.Go("about:blank")
	tab.Go(address)
	tab.Expect("#price", "63,999.94")
	tab.Follow("#options tbody a")
	tab.Expect("#timeline h2", "1 × u-p6e-gb200x72 for 3 days")
	tab.Click(`#job-1 button`)
	tab.Expect("#best h2", "Book 3 × u-p6e-gb200x36 for 1 day")
	if got := tab.Value("#name-1"); got != "<b>sweep</b>" {
		t.Errorf("after the first row went, the first name is %q", got)
	}
}

func TestAMixedBookingIsDrawnAndHandedOver(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.Go(portal.URL + planner + "?name=sweep&size=8&unit=gpus&hours=6&count=40&name=training&size=18&hours=30&deadline=2027-03-04+11:30")
	tab.Expect("#best h2", "Book 1 × u-p6e-gb200x72 for 2 days and 1 × u-p6e-gb200x36 for 2 days")
	tab.Expect("#price", "54,857.09")
	tab.Expect("#best", "Mixing blocks saves 18,285.70 USD against 2 × u-p6e-gb200x72 for 2 days")
	tab.Expect("#layout", "for 2 days (block 2) costs 18,285.70 USD, ends on 4 Mar 2027 11:30 UTC")
	tab.Click("#order summary")
	tab.Expect("#order", "1 × training on block 1")
	tab.Expect("#command-1", "--ultraserver-type u-p6e-gb200x72")
	tab.Expect("#command-2", "--ultraserver-type u-p6e-gb200x36")
	tab.Inspect("planner-mixed")

	tab.Follow("#options tbody tr:last-child a")
	tab.Expect("#timeline h2", "2 × u-p6e-gb200x72 for 2 days")
	tab.Follow(`#options a[href*="show=mixed"]`)
	tab.Expect("#layout", "1 × training")
}

func TestThePlannerWorksWithoutJavaScript(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.DisableScripts()
	tab.Go(portal.URL + planner)
	tab.Follow("#add")
	tab.Follow("#job-1 button")
	tab.Type("#size-1", "18")
	tab.Type("#hours-1", "15 days")
	tab.Follow("#update")
	tab.Expect("#best h2", "1 × u-p6e-gb200x72 for 21 days")
}

func TestThePageSaysWhatIsWrongOrUnsure(t *testing.T) {
	visitor := webtest.Start(t).As(nil)
	reply := visitor.Get(planner+"?size=two&hours=8&deadline=Friday").Want(http.StatusOK, "“two” is not a whole number", "“Friday” is not a time")
	if got := reply.Page.Find("#size-1").AttrOr("value", ""); got != "two" || reply.Text("#price") != "" {
		t.Errorf("the size is now %q, and the price %q", got, reply.Text("#price"))
	}
	visitor.Get(planner+"?size=19&hours=8").Want(http.StatusOK, "No booking holds this work", "needs 19 nodes in one NVLink domain")
	visitor.Get(planner+"?v=1").Want(http.StatusOK, "List at least one job")
	visitor.Get(planner+"?"+strings.Repeat("size=1&", 21)).Want(http.StatusBadRequest, "limit of 20 kinds of job")
	visitor.Get(planner+"?add=1&"+strings.Repeat("size=1&", 20)).Want(http.StatusOK, "The list is full")
	visitor.Get(planner+"?size=2&hours=31&count=90&size=4&hours=17&count=130&size=5&hours=44&count=70&size=7&hours=9&count=200").
		Want(http.StatusOK, "only the best that was found")

	reply = visitor.Get("/sites/cabeus/plan").Want(http.StatusOK, "lists no reservation offers")
	if strings.Contains(reply.Text(".sections"), "Plan") {
		t.Error("a site with no offers links to the planner")
	}
}

func TestASavedJobBecomesWork(t *testing.T) {
	portal := webtest.Start(t)
	member, s := portal.Person("member"), portal.Catalog.Sites(portal.Now())[4]
	form := spendtest.Must(builder.Parse(s, url.Values{"v": {"1"}, "nodes": {"12"}, "time": {"30 h"}}))
	spendtest.Must(portal.Projects.SaveJob(t.Context(), member, s.ID, "pretrain", form, 0))

	client := portal.As(member)
	address := planner + "?v=1&saved=" + client.Get(planner).Page.Find("#saved button").AttrOr("value", "")
	client.Get(address).Follow().Want(http.StatusOK, "pretrain: 12 nodes for 30 h", "Book 1 × u-p6e-gb200x72 for 2 days")
	portal.As(portal.Person("outsider")).Get(address).Want(http.StatusOK, "You have no such saved job")
}

func TestTheAPIPlansAsThePageDoes(t *testing.T) {
	visitor := webtest.Start(t).As(nil)
	post := func(site, body string) *webtest.Reply {
		return visitor.Do(http.MethodPost, "/api/v1/sites/"+site+"/plan", "application/json", strings.NewReader(body))
	}
	post("aws-pcs", `{"jobs": [{"gpus": 72, "hours": 22.5}], "margin_percent": 5}`).
		Want(http.StatusOK, `"best":{"offer":"u-p6e-gb200x72","count":1,"days":2,"price":"36571.392"`, `"start":"2027-03-02T11:30:00Z"`)
	post("aws-pcs", `{"jobs": [{"nodes": 19, "hours": 1}]}`).Want(http.StatusOK, `"best":null`, "in one NVLink domain")
	post("aws-pcs", `{"jobs": [{"nodes": 1, "gpus": 4, "hours": 1}]}`).Want(http.StatusUnprocessableEntity, "either nodes or gpus")
	post("aws-pcs", `{"jobs": [{"nodes": 1, "hours": 1, "count": 0}]}`).Want(http.StatusUnprocessableEntity, "job 1, count")
	post("cabeus", `{"jobs": [{"nodes": 1, "hours": 1}]}`).Want(http.StatusNotFound, "no reservation offers")
}

func TestTheHomePageAndTheBuilderLeadToThePlanner(t *testing.T) {
	client := webtest.Start(t).As(nil)
	if got := client.Get("/").Page.Find(`main a[href$="/plan"]`); got.Length() != 1 || got.AttrOr("href", "") != planner {
		t.Errorf("the home page has %d links to a planner", got.Length())
	}
	built := client.Get("/sites/aws-pcs/build?nodes=18&time=24h").Want(http.StatusOK, "18,285.70", "share of a block")
	client.Get(built.Page.Find("#plan-block").AttrOr("href", "")).Want(http.StatusOK, "Book 1 × u-p6e-gb200x72 for 2 days", "36,571.39")
	if got := client.Get("/sites/cabeus/build").Text("#plan-block"); got != "" {
		t.Errorf("a site without blocks offers %q", got)
	}
}
