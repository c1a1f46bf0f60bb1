package build_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/browsertest"
	"gpuportal/web/webtest"
)

// slowProxy stands in front of a portal, delays its live updates, and keeps what a proxy would log.
type slowProxy struct {
	URL string

	mutex sync.Mutex
	log   strings.Builder
}

func startSlow(t *testing.T) (*slowProxy, *browsertest.Tab) {
	const latency = 700 * time.Millisecond
	portal, proxy := webtest.Start(t), &slowProxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy.mutex.Lock()
		proxy.log.WriteString(r.Method + " " + r.RequestURI + " " + r.Referer() + " " + r.Header.Get("HX-Current-URL") + "\n")
		proxy.mutex.Unlock()
		if r.Header.Get("HX-Request") != "" {
			time.Sleep(latency)
		}
		portal.Router.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	proxy.URL = server.URL
	return proxy, browsertest.Open(t)
}

// watchClipboard shows what is copied in the page's title, since a headless browser lets no page read its clipboard.
func watchClipboard(tab *browsertest.Tab) {
	browsertest.Evaluate[bool](tab, `navigator.clipboard.writeText = async (text) => { document.title = "copied: " + text }, true`)
}

func copied(t *testing.T, tab *browsertest.Tab, control string) string {
	t.Helper()
	tab.Click(control)
	tab.Expect(control, "Copied")
	return browsertest.Evaluate[string](tab, "document.title")
}

func TestCopyWaitsForWhatWasJustTyped(t *testing.T) {
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus)
	watchClipboard(tab)
	tab.Type("#time", "7h")
	if got := copied(t, tab, "#copy"); !strings.Contains(got, "walltime=07:00:00") {
		t.Errorf("the script is %s", got)
	}
	tab.Type("#time", "9h")
	if got := copied(t, tab, "#copy-link"); !strings.Contains(got, "time=9h") {
		t.Errorf("the link is %s", got)
	}
	tab.Type("#time", "11h")
	tab.Follow("#save")
	if got := tab.URL(); !strings.Contains(got, "11h") {
		t.Errorf("Save leads to %s", got)
	}
}

func TestAFixKeepsWhatWasJustTypedAndDoesWhatItsLabelSays(t *testing.T) {
	const timeFix, nodeFix = "[data-code=walltime_limit] button", "[data-code=node_limit] button"
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus + "?nodes=40&gpus=4&time=30h")
	tab.Expect(timeFix, "Ask for 24 h")
	tab.Inspect("builder-fixes")
	tab.Type("#project", "s1001")
	tab.Click(timeFix)
	tab.Expect("#script", "walltime=24:00:00")
	tab.Expect("#script", "group_list=s1001")
	if nodes, first := tab.Value("#nodes"), tab.Text("#estimate [name=fix]"); nodes != "40" || !strings.HasPrefix(first, "Use 32 nodes") {
		t.Errorf("there are %s nodes, and the next fix is labelled %q", nodes, first)
	}

	// A double click's second half lands on the fix that has taken the place of the first.
	browsertest.Evaluate[bool](tab, `document.querySelector("`+nodeFix+`").dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 2}))`)
	watchClipboard(tab)
	if got := copied(t, tab, "#copy"); !strings.Contains(got, "select=40") {
		t.Errorf("a double click leaves %s", got)
	}

	tab.Type("#nodes", "8")
	tab.Click(nodeFix)
	tab.Expect("#not-applied", "“Use 32 nodes” was not applied")
	if got := tab.Value("#nodes"); got != "8" {
		t.Errorf("a fix for an older job leaves %s nodes", got)
	}
}

func TestAFixAndWhatIsDoneNextBothTakeEffect(t *testing.T) {
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus + "?nodes=40&gpus=4&time=30h")
	tab.Click("[data-code=walltime_limit] button")
	tab.Click("[data-code=node_limit] button")
	tab.Type("#project", "s1001")
	for _, want := range []string{"select=32:", "walltime=24:00:00", "group_list=s1001"} {
		tab.Expect("#script", want)
	}
	if got := tab.Value("#project"); got != "s1001" {
		t.Errorf("the project field holds %q", got)
	}
}

func TestAButtonThatOnlyHasTheFocusIsNotPressed(t *testing.T) {
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus + "?time=30h")
	// The focus moves within the moment before a live update is sent.
	for control, gpus := range map[string]string{"#download": "2", "[name=fix]": "3"} {
		browsertest.Evaluate[bool](tab, `(() => {
			const field = document.getElementById("gpus");
			field.value = "`+gpus+`";
			field.dispatchEvent(new Event("input", {bubbles: true}));
			document.querySelector("`+control+`").focus();
			return true;
		})()`)
		tab.Expect("#script", "ngpus="+gpus)
		tab.Expect("#script", "walltime=30:00:00")
	}
}

func TestBackUndoesAFix(t *testing.T) {
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus + "?v=1&time=30h")
	tab.Click("[data-code=walltime_limit] button")
	tab.Expect("#script", "walltime=24:00:00")
	tab.Back()
	tab.Expect("#script", "walltime=30:00:00")
	if got := tab.Value("#time"); got != "30h" {
		t.Errorf("the time field holds %q", got)
	}
}

func TestACommandThatIsBeingTypedReachesNoLog(t *testing.T) {
	proxy, tab := startSlow(t)
	tab.Go(proxy.URL + cabeus)
	tab.Click("#details summary")
	tab.Type("#cmd", "./train --key=hunter2")
	tab.Expect("#script", "hunter2")
	tab.Type("#time", "2h")
	tab.Expect("#total", "18.93")
	proxy.mutex.Lock()
	log := proxy.log.String()
	proxy.mutex.Unlock()
	if strings.Contains(log, "hunter2") || !strings.Contains(log, "POST "+cabeus) || !strings.Contains(tab.URL(), "hunter2") {
		t.Errorf("at %s the log has\n%s", tab.URL(), log)
	}
	tab.Follow("a.who")
	if got := tab.URL(); !strings.Contains(got, "hunter2") {
		t.Errorf("signing in would not lead back to the job: %s", got)
	}
}

func TestAJobThatWasCarriedOverStaysItselfWhileItIsEdited(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	for site, script := range map[string]string{
		"cabeus":         "#!/bin/bash\n#PBS -q gpu_normal\n#PBS -l select=2:ncpus=64:ngpus=4:model=mil_a100\n#PBS -l walltime=01:00:00\n#PBS -j oe\n\n./a.out\n",
		"sciencecluster": "#!/bin/bash -l\n#SBATCH --time=01:00:00\n#SBATCH --nodes=2\n#SBATCH --ntasks=3\n#SBATCH --gpus=3\n#SBATCH --constraint=multigpu\n\nsrun ./a.out\n",
	} {
		tab.Go(portal.URL + "/sites/" + site + "/check")
		tab.Type("#script", script)
		tab.Follow("#check")
		tab.Expect("#estimate", "the same job")
		tab.Follow("#to-builder")
		tab.Inspect("builder-carried-" + site)
		tab.Type("#time", "2h")
		tab.Expect("#script", "02:00:00")
		if got, want := tab.Text("#script"), strings.Replace(script, "01:00:00", "02:00:00", 1); got != want {
			t.Errorf("the script is\n%s\nwant\n%s", got, want)
		}
	}
}
