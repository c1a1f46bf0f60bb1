//go:build linux

package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/estimate"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestOnALoginNodeCommandsNeedNeitherAddressNorToken(t *testing.T) {
	p := spendtest.Start(t).Fill()
	me := must(user.Current()).Username
	mine := p.AddProject(spendtest.Site, "s3003", allocation.Newcomer{User: me, Role: access.Member})
	p.Post(mine, p.AddPeriod(mine, "2026-10-01", "2027-09-30"), allocation.Grant, "100", "SBU")
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: me, Group: "s3003", Name: "mine", End: "2027-02-28 12:00", Hours: 2}))

	dir := t.TempDir()
	socket, tokenFile := filepath.Join(dir, "s"), filepath.Join(dir, "token")
	must(0, os.WriteFile(tokenFile, []byte(p.HookToken(spendtest.Site)+"\n"), 0o600))
	defer func(usual string) { usualSocket = usual }(usualSocket)
	usualSocket = socket
	t.Setenv("PORTAL_URL", "")
	t.Setenv("PORTAL_TOKEN", "")
	serve := func(portal string) (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		logged := make(chan string, 1)
		go func() {
			logged <- runHere(ctx, "hook serve --server "+portal+" --token-file "+tokenFile+" --socket "+socket)
		}()
		webtest.Eventually(t, "the socket", func() bool {
			_, err := os.Stat(socket)
			return err == nil
		})
		return func() {
			cancel()
			t.Log(<-logged)
		}
	}
	want := func(line, phrase string) {
		t.Helper()
		if got := runHere(t.Context(), line); !strings.Contains(got, phrase) || strings.Contains(got, "s1001") {
			t.Errorf("portal %s printed %q, want %q and nothing of another project", line, got, phrase)
		}
	}

	stop := serve(p.URL)
	const job = " -- -q gpu_normal -W group_list=s3003 -l select=1:ncpus=16:ngpus=1:mem=60gb:model=mil_a100 -l walltime=1:00:00"
	// Two hours of one GPU cost 18.93.
	want("balance", "cabeus s3003 SBU 100 18.93 unknown 81.07")
	want("jobs", "18.93")
	if got := runEstimate(t, "", strings.Fields("--site cabeus --server unix://"+socket+job)...); !strings.Contains(got.Stdout, "s3003 has 81.07 SBU available") {
		t.Errorf("an estimate through the socket gave %+v", got)
	}
	if chosen := must((&siteFlags{name: "cabeus"}).choose()); chosen.source.Kind != fromProgram {
		t.Errorf("an estimate that names no portal is from %s", chosen.source)
	}
	want("estimate --site own"+job, "unix://"+socket+": ")
	want("estimate --site own --cluster nodes.json"+job, "go without --cluster")
	want("estimate --site own.yaml"+job, "there is no site “own.yaml”: give cabeus")
	t.Setenv("PORTAL_URL", p.URL)
	want("balance", "or unset PORTAL_URL to use this machine's service")
	want("jobs", "or unset PORTAL_URL to use this machine's service")
	t.Setenv("PORTAL_URL", "")
	want("balance --ondemand --site cabeus", "for the admins of the site")
	want("hook pbs --site cabeus", "--server takes a portal's address")
	want("collect --site cabeus --server unix://"+socket, "--server takes a portal's address")
	stop()
	want("balance", "--server takes a portal's address")
	want("balance --server unix://"+socket, "reach this machine's service")

	must(0, os.WriteFile(tokenFile, []byte("revoked"), 0o600))
	stop = serve(p.URL)
	want("balance", "the portal refuses the token of the service")
	stop()

	stop = serve(dearerPortal(t))
	if chosen := must((&siteFlags{name: "own"}).choose()); must(askPortal(t.Context(), chosen.portal, chosen.id, estimate.Query{Args: strings.Fields(job)[1:]})).Site != "own" {
		t.Error("the portal's own site was not priced through the socket")
	}
	stop()

	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hung.Close()
	defer func(usual time.Duration) { remoteTimeout = usual }(remoteTimeout)
	remoteTimeout = answerMargin + 500*time.Millisecond
	stop = serve(hung.URL)
	want("balance", "The portal did not answer within 500ms.")
	want("jobs", "The portal did not answer within 500ms.")
	stop()
}
