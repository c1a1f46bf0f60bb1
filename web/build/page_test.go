package build_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/web/webtest"
)

const cabeus = "/sites/cabeus/build"

func value(reply *webtest.Reply, selector string) string {
	return reply.Page.Find(selector).AttrOr("value", "(no such field)")
}

func TestThePage(t *testing.T) {
	portal := webtest.Start(t)
	client := portal.As(nil)

	t.Run("the three sharings stand side by side, each drawn", func(t *testing.T) {
		reply := client.Get(cabeus+"?nodes=2&gpus=2&cpus=36&mem=240GB").Want(http.StatusOK, "4 GPUs held × 9.465 SBU per GPU-hour × 1 h")
		if got, want := reply.Text("[data-price]"), "37.86 SBU 56.79 SBU 75.72 SBU"; got != want {
			t.Errorf("the prices are %q, want %q", got, want)
		}
		const excl = "Yours: 2 GPUs, 36 cores and 240 GB. Held but idle: 1 GPU, 12 cores and 144 GB. Open to others: 1 GPU, 16 cores and 128 GB."
		if got := reply.Page.Find("svg.node title").Eq(1).Text(); !strings.HasSuffix(got, excl) {
			t.Errorf("excl is drawn as %q, want %q", got, excl)
		}
	})

	t.Run("every queue says whether the job fits", func(t *testing.T) {
		got := client.Get(cabeus + "?time=8h").Text("#queue .title")
		if want := "gpu_normal ✓ fits gpu_devel ✕ 2 h at most np_gpu_wide ✕ 24 nodes at least"; got != want {
			t.Errorf("the queues say %q, want %q", got, want)
		}
	})

	t.Run("the guide's own job is refused by gpu_devel, priced, and fixed by one button", func(*testing.T) {
		const address = cabeus + "?gpus=4&cpus=16&mem=60GB&share=excl&time=8:00:00&queue=gpu_devel"
		reply := client.Get(address).Want(http.StatusOK, "302.88 SBU", "gpu_devel allows 2 h and this job asks for 8 h.", "Will not run")
		client.Get(address+"&fix="+url.QueryEscape(value(reply, "[data-code=walltime_limit] button"))).Follow().Want(http.StatusOK, "302.88 SBU", "Within gpu_normal's limits")
	})

	t.Run("bad text stays in its field with a message, and nothing is priced", func(t *testing.T) {
		reply := client.Get(cabeus+"?nodes=999999999&mem=%3Cb%3Elots&share=excl").Want(http.StatusOK, "No price yet")
		if value(reply, "#nodes[aria-invalid]") != "999999999" || value(reply, "#mem[aria-invalid]") != "<b>lots" || value(reply, "[name=share][checked]") != "excl" {
			t.Errorf("the fields were not kept and marked: %s", reply.Body)
		}
		if got := reply.Text("#nodes-note"); !strings.Contains(got, "limit of 100,000") || reply.Page.Find("b, [data-price], #script").Length() > 0 {
			t.Errorf("the note is %q in %s", got, reply.Text("main"))
		}
	})

	t.Run("the software outlasts a look at other hardware", func(t *testing.T) {
		reply := client.Get(cabeus + "?v=1&hw=gh200&preset=mpt&time=1h")
		if got := value(reply, "#preset [selected]"); got != "mpt" || strings.Contains(reply.Text("#script"), "module load") {
			t.Errorf("the software is %q, and the script %s", got, reply.Text("#script"))
		}
	})

	t.Run("a finding with no fix leads to its field", func(t *testing.T) {
		if got := client.Get("/sites/cirrus/build").Page.Find("[data-code=missing_option] a").AttrOr("href", ""); got != "#project" {
			t.Errorf("the missing account leads to %q", got)
		}
	})

	t.Run("a likely cost and a budget stand beside the ceiling", func(*testing.T) {
		client.Get(cabeus+"?time=8h&expect=30+min&budget=1,000").Want(http.StatusOK, "75.72 SBU", "Likely 4.733 SBU", "1,000 SBU buys 13 such jobs")
		client.Get(cabeus+"?time=1h&expect=2h&budget=lots").Want(http.StatusOK, "9.465 SBU", "would be stopped at its wall time", "“lots” is not a number")
	})

	t.Run("chunks are added and removed", func(t *testing.T) {
		two := client.Get(cabeus + "?cpus=7&add=chunk").Follow()
		if value(two, "#cpus") != "7" || value(two, "#gpus-2") != "1" {
			t.Fatalf("after adding: %s", two.Text("#resources"))
		}
		one := client.Get(two.Page.Find("#copy-link").AttrOr("href", "") + "&remove=0").Follow()
		if value(one, "#cpus") != "" || one.Page.Find("#row-2").Length() > 0 {
			t.Errorf("after removing the first: %s", one.Text("#resources"))
		}
	})

	t.Run("the download is the script on the page", func(t *testing.T) {
		reply := client.Get(cabeus + "?cmd=" + url.QueryEscape("echo '<a>' &&\r\n  date") + "&name=a%0A%23PBS+-q+other")
		file := client.Get(strings.Replace(reply.Page.Find("#copy-link").AttrOr("href", ""), "build?", "build/script?", 1))
		if shown := reply.Page.Find("#script").Text(); file.Body != shown || strings.Count(shown, "\n#PBS -q") != 1 || strings.Contains(shown, "\r") {
			t.Errorf("the page shows\n%s\nand the file is\n%s", shown, file.Body)
		}
		if got := file.Header.Get("Content-Disposition"); !strings.HasPrefix(got, "attachment") {
			t.Errorf("Content-Disposition is %q", got)
		}
	})

	t.Run("the script's address takes an example, and never answers a fault with a page", func(t *testing.T) {
		client.Get(cabeus+"/script?start=sweep").Want(http.StatusOK, "#PBS -J 1-10%4")
		for query, want := range map[string]string{"mem=lots": "mem: “lots” is not a size", "start=swep": "no example called “swep”", "v=2": "format “2”"} {
			reply := client.Get(cabeus+"/script?"+query).Want(http.StatusBadRequest, want)
			if got := reply.Header.Get("Content-Type"); !strings.HasPrefix(got, "text/plain") {
				t.Errorf("%s is refused in %s", query, got)
			}
		}
	})

	t.Run("a bad name or address counts against no queue", func(t *testing.T) {
		got := client.Get(cabeus+"?time=8h&name=two+words&mail=a+b").Want(http.StatusOK, "PBS refuses the name").Text("#queue .title")
		if want := "gpu_normal ✓ fits gpu_devel ✕ 2 h at most np_gpu_wide ✕ 24 nodes at least"; got != want {
			t.Errorf("the queues say %q, want %q", got, want)
		}
	})

	t.Run("a vnode is explained, and a weekly window is named", func(*testing.T) {
		client.Get(cabeus).Want(http.StatusOK, "A vnode is the piece of a node that PBS hands out: here, 1 GPU, 16 cores and 128 GB.")
		client.Get(cabeus+"?nodes=24").Want(http.StatusOK, "runs every Thursday 07:00 to Saturday 07:00")
		client.Get("/sites/imperial/build").Want(http.StatusOK, "PBS hands out: here, the whole node.")
	})

	t.Run("each site is asked in its own words", func(t *testing.T) {
		for path, want := range map[string]string{
			cabeus:                                 "Nodes, GPUs each, Cores each, Memory each",
			cabeus + "?layout=pack":                "Chunks, GPUs each, Cores each, Memory each",
			"/sites/cirrus/build":                  "Nodes, GPUs each, Tasks each",
			"/sites/sciencecluster/build":          "Nodes, GPUs each, Tasks each, CPUs per task, Memory each",
			"/sites/sciencecluster/build?hw=intel": "Nodes, Tasks each, CPUs per task, Memory each",
		} {
			labels := client.Get(path).Page.Find(".amounts label").Map(func(_ int, s *goquery.Selection) string { return s.Text() })
			if got := strings.Join(labels, ", "); got != want {
				t.Errorf("%s asks for %s, want %s", path, got, want)
			}
		}
		client.Get("/sites/sciencecluster/build?hw=gpumem80gb").Want(http.StatusOK, "module load gpumem80gb", "1 GPU-hour")
		if got := client.Get("/sites/aws-pcs/build").Text("#share .title strong"); got != "Exclusive nodes" {
			t.Errorf("a site that demands --exclusive offers %q", got)
		}
	})

	t.Run("an address past a limit is refused with the limit", func(*testing.T) {
		client.Get(cabeus+"?"+strings.Repeat("nodes=1&", 257)).Want(http.StatusBadRequest, "limit of 256")
		client.Get(cabeus+"?"+strings.Repeat("nodes=1&gpus=1&", 10_000)).Want(http.StatusBadRequest, "limit of 256")
		client.Get(cabeus+"?v=2").Want(http.StatusBadRequest, "format “2”")
		client.Get("/sites/nowhere/build").Want(http.StatusNotFound, "no site called “nowhere”")
	})

	t.Run("no text in any field is a server error", func(t *testing.T) {
		keys := strings.Fields("hw nodes gpus cpus mem tasks layout share time queue qos nosmt segment name project array mail mailon shell preset launch setup cmd expect budget tab add remove start threads options blanks fix charge")
		for _, s := range portal.Catalog.Sites(portal.Now()) {
			for _, key := range keys {
				for _, text := range []string{"", "0", "-1", "100000", "\x00\xff", strings.Repeat("9", 240)} {
					if reply := client.Get("/sites/" + s.ID + "/build?" + key + "=" + url.QueryEscape(text)); reply.Status >= http.StatusBadRequest {
						t.Errorf("%s with %s=%.20q gives %d", s.ID, key, text, reply.Status)
					}
				}
			}
		}
	})
}

func TestAnEstimateMakesNoQuery(t *testing.T) {
	portal := webtest.Start(t)
	client := portal.As(nil)
	// With the pool closed, a query fails, as /readyz shows.
	portal.DB.Pool.Close()
	client.Get("/readyz").Want(http.StatusServiceUnavailable)
	client.Get("/healthz").Want(http.StatusOK)
	client.Get(cabeus).Want(http.StatusOK, "9.465 SBU")
	client.Get("/sites/cabeus/queues").Want(http.StatusOK, "37.86 SBU")
	const script = "#PBS -q gpu_normal -l select=1:model=mil_a100 -l walltime=2:00:00"
	client.Post("/sites/cabeus/check", url.Values{"script": {script}}).Want(http.StatusOK, "18.93 SBU")
	client.Do(http.MethodPost, "/api/v1/sites/cabeus/estimate", "application/json", strings.NewReader(`{"script": "`+script+`"}`)).Want(http.StatusOK, `"18.93"`)
}
