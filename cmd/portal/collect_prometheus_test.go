package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAFaultInPrometheussSettingsIsNamedWithoutItsSecrets(t *testing.T) {
	const address = "https://prometheus.example.org"
	saved := func(text string) string {
		path := filepath.Join(t.TempDir(), "token")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for flags, want := range map[prometheusFlags]string{
		{address: "prometheus:9090"}:                               "take an address",
		{address: "https://me:SECRET%@example.org"}:                "percent-encoded",
		{address: "https://me:12/SECRET@example.org"}:              "percent-encoded",
		{address: address + "?key=SECRET"}:                         "take an address",
		{selector: `cluster="a"`}:                                  "does nothing without",
		{address: address, selector: "cluster=a"}:                  "quotes must reach",
		{address: "https://me:SECRET@example.org", tokenFile: "x"}: "not both",
		{address: address, tokenFile: t.TempDir() + "/missing"}:    "read the token",
		{address: address, tokenFile: saved("Bearer SECRET")}:      "and nothing else",
		{address: address, tokenFile: saved("portal-SECRET\n")}:    "holds the portal's token",
	} {
		if _, err := flags.read("portal-SECRET", time.Minute); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%+v gives %v, want %q", flags, err, want)
		}
	}

	if p := must(new(prometheusFlags).read("portal-SECRET", time.Minute)); p != nil {
		t.Errorf("with no setting, %s is asked", p)
	}
	t.Setenv("PORTAL_PROMETHEUS_URL", address)
	t.Setenv("PORTAL_PROMETHEUS_SELECTOR", `{cluster="a"}`)
	t.Setenv("PORTAL_PROMETHEUS_TOKEN_FILE", saved("\uFEFFabc==\r\n"))
	if p := must(new(prometheusFlags).read("portal-SECRET", time.Minute)); p.String() != address || p.Selector != `cluster="a"` || must(p.Token()) != "abc==" {
		t.Errorf("the environment gives %+v", *p)
	}
	if err := misspeltSettings(os.Environ()); err != nil {
		t.Error(err)
	}
}
