package impact_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/web/link"
)

func TestAReplaysProjectsAndJobsAreDownloaded(t *testing.T) {
	d := start(t)
	c := d.As(d.admin)
	c.Get(link.Impact(siteID)+"?format=csv").Want(http.StatusConflict, "no finished replay")
	d.edit(4, 40)
	review := d.reviewed(c)
	same(t, "project,jobs_refused,over_award,unit,at_todays_rates,would_be\ns1001,2,,SBU,254.965,268.34\ns2002,1,,SBU,85.185,90\n",
		c.Get(review.Page.Find("#impact .downloads a").AttrOr("href", "/none")).Body)

	refused := c.Get(review.Page.Find("#refusing a").AttrOr("href", "/none"))
	file := c.Get(refused.Page.Find(".downloads a").AttrOr("href", "/none"))
	file.Want(http.StatusOK, "10,train,2027-02-25T12:00:00-08:00,ann,s1001,10800,SBU,28.395,SBU,30,yes,yes,")
	same(t, 1+3, strings.Count(file.Body, "\n"))
	same(t, "attachment; filename=cabeus_replayed-jobs.csv", file.Header.Get("Content-Disposition"))
}

func TestARepricingIsDownloadedBeforeAndAfterItIsPosted(t *testing.T) {
	d := start(t)
	d.publishRate()
	c := d.As(d.admin)
	preview := c.Get(link.Reprice(siteID) + "?from=2026-10-01&to=2026-10-31&revision=2")
	c.Get(preview.Page.Find("#preview .downloads a").AttrOr("href", "/none")).Want(http.StatusOK, "s1001,2026-10-01,2027-09-30,SBU,1,94.65,100")
	posted := preview.Form("#reason", "reason", "=agreed").Send().Follow()
	c.Get(posted.Page.Find("#past .downloads a").AttrOr("href", "/none")).Want(http.StatusOK, "2026-10-01,2026-10-31,2,'=agreed,admin,")
}
