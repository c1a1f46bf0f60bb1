package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/web"
	"gpuportal/web/webtest"
)

func TestCollectReportsOnceOrSaysWhatIsWrongWithTheCall(t *testing.T) {
	p, dir := webtest.Start(t, func(c *web.Config) { c.Now = time.Now }), t.TempDir()
	token := p.Token(nil, account.Collect)
	const captures = "gzip -dc ../../internal/scheduler/listing/testdata/"
	for name, text := range map[string]string{
		"qstat": "#!/bin/sh\n" + captures + "qstat-f-t.json.gz", "pbsnodes": "#!/bin/sh\n" + captures + "pbsnodes-av.json.gz",
		"qmgr":  "#!/bin/sh\necho 'create queue gpu_normal'",
		"token": "\uFEFF" + token + "\r\n", "settings": "PORTAL_TOKEN=" + token, "20261225": "",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	t.Setenv("PORTAL_TOKEN", "")
	var said strings.Builder
	collect := func(more string) error {
		cmd := newRootCommand()
		cmd.SetErr(&said)
		cmd.SetArgs(strings.Fields("collect --once --site cabeus --only pbspl4 --server " + p.URL + " " + strings.ReplaceAll(more, "$DIR", dir)))
		return cmd.ExecuteContext(t.Context())
	}
	for more, want := range map[string]string{
		"":                           "give a token",
		"--token-file $DIR/missing":  "read the token",
		"--token-file $DIR/settings": "the token and nothing else",
		"--server portal":            "--server takes a portal's address",
		"--site=":                    "give --site",
		"--interval 0s":              "--interval takes",
		"--since 2999-01-01":         "--since takes",
	} {
		if err := collect(more); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("%q gives %v, want %q", more, err, want)
		}
	}

	if err := collect("--token-file $DIR/token --accounting pbspl4=$DIR"); err != nil {
		t.Error(err)
	}
	prometheus := promtest.Start(t, promtest.Series{Labels: promtest.Labels("1", "cab01", 0), From: time.Now().Add(-time.Minute), To: time.Now().Add(time.Hour), Values: []float64{0}})
	if err := collect("--token-file $DIR/token --accounting $DIR --prometheus " + prometheus.Address.String()); err != nil || !strings.Contains(said.String(), "gpus=1 with_a_job=1") {
		t.Errorf("got %v, and the log says:\n%s", err, &said)
	}
	t.Setenv("PORTAL_TOKEN", token)
	if err := collect("--accounting $DIR --interval 5m"); err != nil {
		t.Error(err)
	}
	s, _ := p.Catalog.Site("cabeus", p.Now())
	if feed := p.Cluster.View(s).Feed("pbspl4"); len(feed.Nodes) != 12 || feed.Interval != 5*time.Minute {
		t.Errorf("the portal has %d nodes, due every %s", len(feed.Nodes), feed.Interval)
	}
}
