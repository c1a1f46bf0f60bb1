package drift_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestTheDifferencesAreDownloaded(t *testing.T) {
	portal := webtest.Start(t)
	report(t, portal, pbspl4, "")
	admin := portal.As(portal.SiteAdmin("admin", "cabeus"))
	address := admin.Get(link.Drift("cabeus")).Page.Find(".downloads a").AttrOr("href", "/none")
	admin.Get(address).Want(http.StatusOK, ",24 h,16 h,no", "Queue np_gpu_wide on pbspl4,open,does not exist,no", "Queue staff on pbspl4,not offered,exists,no")
}
