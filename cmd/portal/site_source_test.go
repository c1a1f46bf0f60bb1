package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/web/webtest"
)

const (
	wholeNode = "estimate --site cabeus %s -- -q gpu_normal -l walltime=1:00:00 -l select=1:ncpus=16:ngpus=4:model=mil_a100"
	oneBlock  = "plan --site aws-pcs --job nodes=18,hours=23"
)

func priced(flags string) []string { return strings.Fields(strings.Replace(wholeNode, "%s", flags, 1)) }

// dearerPortal charges 50 for a node of Cabeus and 1,000 for a large UltraServer, and has a site of its own.
func dearerPortal(t *testing.T) string {
	sites := builtinSites()
	sites[0].Rates[0].Terms[0].Price = job.Whole(50)
	sites[4].Reservations.Offers[1].Hourly = job.Whole(1000)
	own := *sites[0]
	own.ID = "own"
	return serveAPI(t, append(sites, &own))
}

func TestThePortalThatIsNamedSetsThePriceAndTheOutputSaysWhoseItIs(t *testing.T) {
	const file = "../../internal/site/builtin/sites/10-cabeus.yaml"
	dearer, usual := dearerPortal(t), serveAPI(t, builtinSites())
	for name, c := range map[string]struct {
		portalURL    string
		args         []string
		price, whose string
	}{
		"no portal":              {"", priced(""), "37.86 SBU", "this program's built-in sites"},
		"PORTAL_URL":             {dearer, priced(""), "50 SBU", "the portal at " + dearer},
		"--server":               {"", priced("--server " + dearer), "50 SBU", "the portal at " + dearer},
		"--server comes first":   {dearer, priced("--server " + usual), "37.86 SBU", "the portal at " + usual},
		"the portal's own site":  {dearer, priced("--site own"), "50 SBU", "the portal at " + dearer},
		"a file stays local":     {dearer, priced("--site " + file), "37.86 SBU", "the site file " + file},
		"even beside --server":   {"", priced("--server " + dearer + " --site " + file), "37.86 SBU", "the site file " + file},
		"a plan with no portal":  {"", strings.Fields(oneBlock), "18,285.70 USD", "this program's built-in sites"},
		"a plan with PORTAL_URL": {dearer, strings.Fields(oneBlock), "24,000.00 USD", "the portal at " + dearer},
	} {
		got := runWith(t, []string{"PORTAL_URL=" + c.portalURL}, "", c.args...)
		if got.Status != 0 || !strings.Contains(got.Stdout, c.price) || !strings.Contains(got.Stdout, "Prices are from "+c.whose) {
			t.Errorf("%s: got %+v, want %s from %s", name, got, c.price, c.whose)
		}
	}
}

func TestProgramsAreToldWhosePricesTheyGet(t *testing.T) {
	url := dearerPortal(t)
	settings := []string{"PORTAL_URL=" + url}
	for _, args := range [][]string{priced("--json"), strings.Fields(oneBlock + " --json")} {
		var report struct {
			PricesFrom struct{ Kind, Location string } `json:"prices_from"`
		}
		got := runWith(t, settings, "", args...)
		if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil || report.PricesFrom.Kind != "portal" || report.PricesFrom.Location != url {
			t.Errorf("%s: %v in %+v", args, err, got)
		}
	}
	// Two GPUs for 8 hours at 12.5.
	got := runWith(t, settings, devel, "estimate", "--site", "cabeus", "--fix")
	if !strings.Contains(got.Stderr, "200 SBU") || !strings.Contains(got.Stderr, url) || strings.Contains(got.Stdout, url) {
		t.Errorf("--fix: %+v", got)
	}
}

func TestAPortalThatDoesNotAnswerIsNeverReplacedByBuiltInPrices(t *testing.T) {
	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	for address, says := range map[string]string{broken.URL: "reach the portal that PORTAL_URL names", "no address": "PORTAL_URL takes a portal's address"} {
		for _, args := range [][]string{priced(""), priced("--json"), priced("--fix"), strings.Fields(oneBlock), {"site", "export", "cabeus"}, {"site", "list"}} {
			got := runWith(t, []string{"PORTAL_URL=" + address}, "", args...)
			if got.Status != exitFailure || got.Stdout != "" || !strings.Contains(got.Stderr, says) {
				t.Errorf("%s: got %+v, want status 2 and %q", args, got, says)
			}
		}
	}
}

func TestAPortalsPlanIsPrintedLikeALocalOne(t *testing.T) {
	settings := []string{"PORTAL_URL=" + serveAPI(t, builtinSites())}
	start := time.Now().UTC().AddDate(0, 0, 7)
	when := " --start " + start.Format(time.DateOnly) + " --deadline " + start.AddDate(0, 0, 2).Format(time.DateOnly) + "T11:30"
	for _, work := range []string{
		"--commands --job gpus=8,hours=6,count=40,name=sweep --job nodes=18,hours=30",
		"--json --job nodes=27,hours=0:50:00,spread --job nodes=1,hours=23:00:01 --margin 7%",
		"--job nodes=19,hours=1",
	} {
		args := strings.Fields("plan --site aws-pcs " + work + when)
		local := runWith(t, nil, "", args...)
		if diff := cmp.Diff(local.unsigned(), runWith(t, settings, "", args...).unsigned()); diff != "" || local.Status == exitFailure {
			t.Errorf("%s: %s\n%s", work, local.Stderr, diff)
		}
	}
}

func TestAPortalsSitesAreListedAndExported(t *testing.T) {
	portal := webtest.Start(t)
	dearer := builtinSites()[0]
	dearer.Rates[0].Terms[0].Price = job.Whole(50)
	must(portal.Policy.Import(t.Context(), account.Operator(), dearer, policy.Publication{Reason: "Dearer"}))
	visitor := []string{"PORTAL_URL=" + portal.URL, "PORTAL_TOKEN="}
	admin := []string{"PORTAL_URL=" + portal.URL, "PORTAL_TOKEN=" + portal.Token(nil, account.ReadPolicy)}

	if got := runWith(t, admin, "", "site", "export", "cabeus"); !strings.Contains(got.Stdout, "price: 50") || !strings.Contains(got.Stderr, portal.URL) {
		t.Errorf("export: %+v", got)
	}
	if got := runWith(t, visitor, "", "site", "export", "cabeus"); got.Stdout != "" || !strings.Contains(got.Stderr, "PORTAL_TOKEN") {
		t.Errorf("export with no token: %+v", got)
	}
	if got := runWith(t, visitor, "", "site", "list"); !strings.Contains(got.Stdout, "\ncabeus ") || !strings.Contains(got.Stderr, portal.URL) {
		t.Errorf("list: %+v", got)
	}
}
