package web_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/metrics"
	"gpuportal/web/webtest"
)

func TestUnderAPrefixEveryAddressKeepsIt(t *testing.T) {
	portal := webtest.Start(t, func(c *web.Config) { c.URL += "/gpu" })
	admin := portal.GivePassword(portal.PortalAdmin("admin"))
	tab := browsertest.Open(t)
	tab.Go(portal.URL + link.Builder("cabeus"))
	tab.Type("#time", "90 min")
	tab.Expect("main", "01:30:00")
	tab.Follow("a.who")
	tab.Type("[name=login]", admin.Login)
	tab.Type("[name=password]", webtest.Password)
	tab.Follow("main form button")
	if got := tab.URL(); !strings.HasPrefix(got, portal.URL+link.Builder("cabeus")) || tab.Value("#time") != "90 min" {
		t.Errorf("signing in led to %s", got)
	}

	client := portal.As(admin)
	const typed = `echo href="/x" action="/y"`
	if got := client.Post(portal.URL+link.Checker("cabeus"), url.Values{"script": {typed}}).Text("textarea"); got != typed {
		t.Errorf("a script became %q", got)
	}
	root := strings.TrimSuffix(portal.URL, "/gpu")
	client.Get(root + "/readyz").Want(http.StatusOK)
	client.Get(root + link.Admin).Want(http.StatusNotFound)
}

func TestAnAddressIsLimitedByWhatOnlyANamedProxyMaySay(t *testing.T) {
	portal := webtest.Start(t, func(c *web.Config) { c.RateLimit, c.TrustedProxies = 2, []string{"192.0.2.1/32"} })
	lastOfFive := func(peer string, forwarded func(int) string) (reply *httptest.ResponseRecorder) {
		for i := range 5 {
			r := httptest.NewRequest(http.MethodGet, link.OpenAPI, nil)
			r.RemoteAddr, reply = peer+":1234", httptest.NewRecorder()
			r.Header.Set("X-Forwarded-For", forwarded(i))
			portal.Router.ServeHTTP(reply, r)
		}
		return reply
	}
	many, one := func(i int) string { return "198.51.100." + string(rune('1'+i)) }, func(int) string { return "203.0.113.1" }
	for name, c := range map[string]struct {
		reply *httptest.ResponseRecorder
		want  int
	}{
		"many behind the proxy":     {lastOfFive("192.0.2.1", many), http.StatusOK},
		"one behind the proxy":      {lastOfFive("192.0.2.1", one), http.StatusTooManyRequests},
		"one who claims to be many": {lastOfFive("192.0.2.2", many), http.StatusTooManyRequests},
		"loopback":                  {lastOfFive("127.0.0.1", one), http.StatusOK},
	} {
		if c.reply.Code != c.want || c.want != http.StatusOK && !strings.Contains(c.reply.Body.String(), `"detail":"This address has sent over 2 requests`) {
			t.Errorf("%s: %d %.200s", name, c.reply.Code, c.reply.Body)
		}
	}
}

func TestRequestsAreCountedAndLoggedByRouteAlone(t *testing.T) {
	c := webtest.Start(t).Config
	var log bytes.Buffer
	c.Log, c.LogRequests, c.Metrics = slog.New(slog.NewJSONHandler(&log, nil)), true, metrics.New(c.DB.Pool, c.Catalog, c.Cluster, c.Now)
	router := web.New(c)
	for _, path := range []string{link.Builder("cabeus") + "?command=hush", link.Builder("cirrus"), link.PasswordLink("hush"), "/hush"} {
		router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil))
	}
	scraped := httptest.NewRecorder()
	c.Metrics.ServeHTTP(scraped, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, want := range []string{
		`gpuportal_request_duration_seconds_count{route="GET /sites/{site}/build",status="200"} 2`,
		`gpuportal_request_duration_seconds_count{route="other",status="404"} 1`,
		`gpuportal_site_revision{site="cabeus"} 1`,
	} {
		if !strings.Contains(scraped.Body.String(), want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Count(log.String(), `"msg":"request"`) != 4 || strings.Contains(log.String()+scraped.Body.String(), "hush") {
		t.Errorf("the log is %s", &log)
	}
}
