package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/site"
	"gpuportal/web/api"
)

type portalRun struct {
	Stdout, Stderr string
	Status         int
}

// runWith runs the program as a process, with some settings and a script on its standard input.
func runWith(t *testing.T, settings []string, script string, args ...string) portalRun {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command("portal", args...)
	cmd.Env = slices.Concat(os.Environ(), []string{"PORTAL_URL=", "DATABASE_URL="}, settings)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(script), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return portalRun{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func runEstimate(t *testing.T, script string, args ...string) portalRun {
	t.Helper()
	return runWith(t, nil, script, append([]string{"estimate"}, args...)...)
}

var whoseInOutput = regexp.MustCompile(`(?m)^Prices are from .*$|"prices_from": \{[^}]*`)

// unsigned leaves out whose prices a run showed.
func (r portalRun) unsigned() portalRun {
	return portalRun{whoseInOutput.ReplaceAllString(r.Stdout, ""), whoseInOutput.ReplaceAllString(r.Stderr, ""), r.Status}
}

type servedSites []*site.Site

func (all servedSites) Listed(time.Time) []*site.Site { return all }

func (all servedSites) Site(id string, _ time.Time) (*site.Site, bool) {
	if at := slices.IndexFunc(all, func(s *site.Site) bool { return s.ID == id }); at >= 0 {
		return all[at], true
	}
	return nil, false
}

func serveAPI(t *testing.T, sites servedSites) string {
	router := chi.NewRouter()
	api.Mount(router, sites, nil, time.Now, api.Gate{})
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return server.URL
}

const devel = "#!/bin/bash\n#PBS -q gpu_devel\n#PBS -l walltime=8:00:00\n#PBS -l select=1:ncpus=24:model=mil_a100\n#PBS -l place=excl\n"

func TestAPortalsAnswerIsPrintedLikeALocalOne(t *testing.T) {
	url := serveAPI(t, builtinSites())
	for _, script := range []string{devel, devel + strings.Repeat("\x01", 2<<20)} {
		for _, args := range []string{
			"--site cabeus", "--site cabeus --json", "--site cabeus --fix", "--site cirrus", "--site Cabeus - -- -q gpu_normal",
			"--site cabeus --at 2027-03-06T01:00 - -- -q np_gpu_wide -l select=24:ngpus=4:model=mil_a100",
		} {
			local := runEstimate(t, script, strings.Fields(args)...)
			if diff := cmp.Diff(local.unsigned(), runEstimate(t, script, strings.Fields("--server "+url+"/ "+args)...).unsigned()); diff != "" || local.Status == exitFailure {
				t.Errorf("%s: status %d\n%s", args, local.Status, diff)
			}
		}
	}
}

func TestATokenIsSentToAPortalThatNeedsOne(t *testing.T) {
	router := chi.NewRouter()
	api.Mount(router, servedSites(builtinSites()), nil, time.Now, api.Gate{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		router.ServeHTTP(w, r)
	}))
	defer server.Close()
	for token, says := range map[string]string{"": "put one in PORTAL_TOKEN", "right": "151.44 SBU"} {
		t.Setenv("PORTAL_TOKEN", token)
		if got := runEstimate(t, devel, "--site", "cabeus", "--server", server.URL); !strings.Contains(got.Stdout+got.Stderr, says) {
			t.Errorf("with the token %q: got %+v, want %q", token, got, says)
		}
	}
}

func TestAServerThatGivesNoEstimateIsAFailure(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	defer other.Close()
	portal := serveAPI(t, builtinSites())
	for says, args := range map[string]string{
		"takes a portal's address":  "--site cabeus --server portal",
		"not as a portal":           "--site cabeus --server " + other.URL,
		"There is no site":          "--site nowhere --server " + portal,
		"is not a time":             "--site cabeus --at soon --server " + portal,
		"would not send it back in": "--site cabeus --fix --server " + portal,
	} {
		got := runEstimate(t, devel+"# caf\xe9\n", strings.Fields(args)...)
		if got.Status != exitFailure || got.Stdout != "" || !strings.Contains(got.Stderr, says) {
			t.Errorf("%s: got %+v, want status 2 and %q", args, got, says)
		}
	}
}

func TestAScriptsTextNeverReachesATerminalAsControlCodes(t *testing.T) {
	const codes = "\x1b[2J\u009b\a\u202e\x7f"
	script := devel + "#PBS -l " + codes + "\x9b\nsetenv A '" + codes + "'\n"
	shown := func(args ...string) portalRun { return runEstimate(t, script, append(args, "--site", "cabeus")...) }
	text, asJSON, fixed := shown(), shown("--json", "--fix"), shown("--fix")
	for _, output := range []string{text.Stdout, asJSON.Stdout, fixed.Stderr, shown(codes).Stderr} {
		if strings.ContainsAny(output, "\x1b\u009b\a\u202e\x7f") || !utf8.ValidString(output) || !strings.Contains(output, `\u001b[2J`) {
			t.Errorf("want the codes written out, got %q", output)
		}
	}

	var report estimate.Report
	if err := json.Unmarshal([]byte(asJSON.Stdout), &report); err != nil {
		t.Fatal(err)
	}
	if kept := "export A='" + codes + "'\n"; !strings.HasSuffix(report.Fixed.Script, kept) || !strings.HasSuffix(fixed.Stdout, "\x9b\n"+kept) {
		t.Errorf("a program is given %q and a pipe %q; want the script's own bytes", report.Fixed.Script, fixed.Stdout)
	}
}

func TestAJobThatIsGivenNoMemoryIsNotSaidToGetZeroBytes(t *testing.T) {
	if got, want := resourcesText(estimate.ResourcesReport{CPUs: 128}), "0 GPUs and 128 CPUs"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
