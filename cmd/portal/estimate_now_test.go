package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"gpuportal/internal/account"
	"gpuportal/internal/estimate"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/web/api"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// listedPortal has taken in the listings of estimate_cluster.txtar. It also returns the flags that name them as files.
func listedPortal(t *testing.T) (p *webtest.Portal, flags []string) {
	var listings []record.Listing
	for _, file := range must(txtar.ParseFile("testdata/script/estimate_cluster.txtar")).Files {
		if file.Name != "nodes.json" && file.Name != "jobs.json" {
			continue
		}
		path := filepath.Join(t.TempDir(), file.Name)
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		listings, flags = append(listings, must(listing.Read(file.Data))), append(flags, "--cluster", path)
	}
	snap := listing.Snapshot(listings...)
	snap.Server, snap.Interval = "pbspl4", time.Minute
	p = webtest.Start(t)
	p.SetNow(snap.Taken)
	p.Person("cat", "cabeus")
	must(p.Cluster.Ingest(t.Context(), "cabeus", snap))
	return p, flags
}

func reportIn(t *testing.T, text string) (report api.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return report
}

func TestTheBuilderTheAPIAndBothWaysOfTheCommandAgreeOnAStart(t *testing.T) {
	p, files := listedPortal(t)
	cat := p.Find("cat")
	token := p.Token(cat, account.Estimate)
	client := p.As(nil)
	client.Header.Set("Authorization", "Bearer "+token)
	for form, want := range map[string]string{
		"queue=gpu_normal&time=1h":            "Starts now",
		"queue=gpu_normal&time=8h":            "Starts by Mon 1 Mar 14:05 PST",
		"queue=gpu_normal&time=1h&nodes=2":    "Starts by Mon 1 Mar 14:05 PST",
		"queue=gpu_normal&time=1h&options=-h": "Start unknown. It depends on -h",
		"queue=gpu_devel&time=1h":             "Start unknown. gpu_devel allows 1 job per user",
	} {
		t.Run(form, func(t *testing.T) {
			page := p.As(cat).Get(link.Builder("cabeus") + "?" + form)
			script := must(goquery.NewDocumentFromReader(strings.NewReader(page.Body))).Find("#script").Text()
			body := bytes.NewReader(must(json.Marshal(estimate.Query{Script: script})))
			now := reportIn(t, client.Do(http.MethodPost, "/api/v1/sites/cabeus/estimate", "application/json", body).Body).Now
			if when := page.Text("#when"); !strings.HasPrefix(when, want) || when != strings.TrimSpace(now.Headline+". "+now.Reason) {
				t.Errorf("want %q; the builder says %q, and the API %+v", want, when, now)
			}
			offered := ""
			if now.Offers != nil {
				offered = now.Offers[0].Label + priceText(" · ", now.Offers[0].Cost)
			}
			if first := page.Text("#offer button"); first != offered {
				t.Errorf("the builder offers %q, and the API %q", first, offered)
			}
			for _, flags := range [][]string{{"--server", p.URL}, files} {
				run := func(more ...string) string {
					settings := []string{"PORTAL_TOKEN=" + token, "USER=cat", "TZ=UTC"}
					return runWith(t, settings, script, slices.Concat([]string{"estimate", "--site", "cabeus"}, flags, more)...).Stdout
				}
				asJSON, text := run("--json"), run()
				if diff := cmp.Diff(string(must(json.Marshal(now))), string(must(json.Marshal(reportIn(t, asJSON).Now)))); diff != "" {
					t.Errorf("%s (-API +command):\n%s", flags[0], diff)
				}
				if !strings.Contains(text, now.Headline) || !strings.Contains(text, now.Reason) || othersJobs.MatchString(text+asJSON) {
					t.Errorf("%s should say %q and name no other job:\n%s%s", flags[0], want, text, asJSON)
				}
			}
		})
	}
}

// othersJobs matches the owners, names and ids of the listed jobs that are not cat's.
var othersJobs = regexp.MustCompile(`\b(ann|bob|secret|[12]\.pbspl4)\b`)

func TestListingsAreNeverSentToAPortal(t *testing.T) {
	p, files := listedPortal(t)
	for _, command := range []string{"estimate", "windows"} {
		run := runWith(t, nil, devel, append([]string{command, "--site", "cabeus", "--server", p.URL}, files...)...)
		if run.Status != exitFailure || !strings.Contains(run.Stderr, "--cluster is worked out here, and --server names a portal") || p.Posts() > 0 {
			t.Errorf("%s gives %+v", command, run)
		}
	}
}

func TestAListingOverTheLimitIsRefused(t *testing.T) {
	sparse := must(os.Create(filepath.Join(t.TempDir(), "jobs.json")))
	defer sparse.Close()
	if err := sparse.Truncate(int64(listing.MaxSize) + 1); err != nil {
		t.Fatal(err)
	}
	run := runEstimate(t, devel, "--site", "cabeus", "--cluster", sparse.Name())
	if run.Status != exitFailure || !strings.Contains(run.Stderr, "jobs.json: the listing is over the portal's limit of 2 ") {
		t.Errorf("%+v", run)
	}
}

func TestWindowsAwayFromALoginNodeNameTheOtherWays(t *testing.T) {
	run := runWith(t, []string{"PATH=" + t.TempDir()}, "", "windows", "--site", "cirrus")
	if run.Status != exitFailure || !strings.Contains(run.Stderr, "squeue is not on the PATH: run this on a login node, name a portal") {
		t.Errorf("%+v", run)
	}
}

func TestListingsLeaveTheRestOfAnEstimateAsItIs(t *testing.T) {
	_, files := listedPortal(t)
	report := func(flags ...string) (whole map[string]any) {
		run := runWith(t, []string{"TZ=UTC"}, devel, append([]string{"estimate", "--site", "cabeus", "--json", "--advise", "--at", "2027-03-04"}, flags...)...)
		if err := json.Unmarshal([]byte(run.Stdout), &whole); err != nil {
			t.Fatalf("%v in %+v", err, run)
		}
		delete(whole, "now")
		return whole
	}
	if diff := cmp.Diff(report(), report(files...)); diff != "" {
		t.Errorf("(-empty +listed):\n%s", diff)
	}
}

func TestAPortalsWindowsAreThoseOfItsListings(t *testing.T) {
	p, files := listedPortal(t)
	for _, flags := range [][]string{{"--queue", "np_gpu_wide"}, {"--queue", "np_gpu_wide", "--json"}} {
		flags = append([]string{"windows", "--site", "cabeus"}, flags...)
		if diff := cmp.Diff(runWith(t, []string{"TZ=UTC"}, "", slices.Concat(flags, files)...), runWith(t, []string{"PORTAL_URL=" + p.URL}, "", flags...)); diff != "" {
			t.Errorf("%s (-listings +portal):\n%s", flags, diff)
		}
	}
	all := runWith(t, nil, "", "windows", "--site", "cabeus", "--server", p.URL)
	for _, says := range []string{"gpu_normal@pbspl4  mil_a100  4 ", "3 h 50 min", "gpu_wide@pbs05a: No collector has listed the server."} {
		if all.Status != 0 || !strings.Contains(all.Stdout, says) {
			t.Errorf("want %q in %+v", says, all)
		}
	}
}
