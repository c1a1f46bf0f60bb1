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
