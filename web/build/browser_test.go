package build_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/webtest"
)

func expectPrices(tab *browsertest.Tab, shared, excl, exclhost string) {
	tab.Expect("[data-price=shared]", shared)
	tab.Expect("[data-price=excl]", excl)
	tab.Expect("[data-price=exclhost]", exclhost)
}

func focused(tab *browsertest.Tab) string {
	return browsertest.Evaluate[string](tab, "document.activeElement.id")
}

func TestTypingPricesAJobAndItsAddressReopensIt(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.Go(portal.URL)
	tab.Inspect("home")
	tab.Follow(`h2 a[href="/sites/cabeus/build"]`)
	expectPrices(tab, "9.465", "9.465", "37.86")

	tab.Type("#nodes", "2")
	tab.Type("#cpus", "24")
	tab.Type("#mem", "60 GB")
	tab.Type("#project", "s1001")
	tab.Type("#time", "8:00:00")
	expectPrices(tab, "151.44", "302.88", "605.76")
	if got := focused(tab); got != "time" {
		t.Errorf("the update moved the focus to %q", got)
	}
	tab.Click(`[id="share:excl"]`)
	tab.Expect("#total", "302.88")
	tab.Inspect("builder")

	tab.Click("[data-code=idle_gpus] button")
	expectPrices(tab, "151.44", "151.44", "605.76")
	if cpus, typed := tab.Value("#cpus"), tab.Value("#time"); cpus != "16" || typed != "8:00:00" {
		t.Errorf("after the fix the cores are %q and the time %q", cpus, typed)
	}

	tab.Expect("#legend", "held but idle")
	tab.Expect("#site-notices", "Log in to a Cabeus front end")

	tab.Click("#details summary")
	tab.Type("#cmd", "./train --fast")
	tab.Expect("#script", "mpiexec -np 2 ./train --fast")
	tab.Type("#name", "still-open")
	tab.Expect("#script", "-N still-open")
	script, address := tab.Text("#script"), tab.URL()
	tab.Click("#copy")
	tab.Expect("#copy", "Copied")

	tab.Go("about:blank")
	tab.Go(address)
	expectPrices(tab, "151.44", "151.44", "605.76")
	if got := tab.Text("#script"); got != script {
		t.Errorf("the address gives\n%s\nwant\n%s", got, script)
	}

	tab.Click("#layout-options summary")
	tab.Click("#add-chunk")
	expectPrices(tab, "227.16", "227.16", "908.64")
	tab.Type("#mem-2", "lots")
	tab.Expect("#mem-2-note", "is not a size")
	tab.Click("#details summary")
	tab.Inspect("builder-fault")
	tab.Click(`#row-2 [name=remove]`)
	expectPrices(tab, "151.44", "151.44", "605.76")

	tab.Click("#starters summary")
	tab.Click(`#starters [value=interactive]`)
	tab.Expect("#script", "qsub -I")
}

func TestTheKeyboardAloneBuildsAJob(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.Go(portal.URL + cabeus)
	tabTo := func(id string) {
		t.Helper()
		for range 40 {
			if tab.Press(browsertest.TabKey); focused(tab) == id {
				return
			}
		}
		t.Fatalf("the Tab key never reaches %s", id)
	}
	tabTo("time")
	tab.Press("3h" + browsertest.EnterKey)
	tab.Expect("#total", "28.395")
	tabTo("queue:gpu_normal")
	tab.Press(browsertest.DownKey)
	tab.Expect("#estimate", "gpu_devel allows 2 h")
	tab.Press(strings.Repeat(browsertest.TabKey, 3) + browsertest.EnterKey)
	tab.Expect("#estimate", "Within gpu_normal's limits")
	tabTo("share:shared")
	tab.Press(browsertest.DownKey + browsertest.DownKey)
	tab.Expect("#total", "113.58")
	tabTo("copy")
}

func TestTheBuilderWorksWithoutJavaScript(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	tab.DisableScripts()
	tab.Go(portal.URL + cabeus)
	tab.Type("#cpus", "24")
	tab.Click(`[id="share:excl"]`)
	tab.Follow("#request > button")
	expectPrices(tab, "9.465", "18.93", "37.86")
	tab.Follow("[data-code=idle_gpus] button")
	expectPrices(tab, "9.465", "9.465", "37.86")
}

func TestALostConnectionDoesNotLeaveAnOldPriceStanding(t *testing.T) {
	server, tab := httptest.NewServer(webtest.Start(t).Router), browsertest.Open(t)
	tab.Go(server.URL + cabeus)
	server.Close()
	tab.Type("#time", "2h")
	tab.Expect("#offline:not([hidden])", "out of date")
	if got := tab.Value("#time"); got != "2h" {
		t.Errorf("the time field holds %q", got)
	}
}

func TestEverySitesBuilderIsAccessible(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	for id, c := range map[string]struct{ query, total string }{
		"imperial":       {"hw=rome&gpus=2", "2 GPU-hours"},
		"cirrus":         {"gpus=2&time=10+min", "0.333 GPU-hours"},
		"sciencecluster": {"hw=a100&cpus=5", "6 CPU-hours"},
		"aws-pcs":        {"nodes=20&gpus=4", "846.56 USD"},
	} {
		tab.Go(portal.URL + "/sites/" + id + "/build?" + c.query)
		tab.Expect("#total", c.total)
		tab.Inspect("builder-" + id)
	}
}
