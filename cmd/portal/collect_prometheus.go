package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"gpuportal/internal/collector/dcgm"
)

// prometheusFlags name a Prometheus that holds dcgm-exporter's series. Each may be left to a variable.
type prometheusFlags struct{ address, selector, tokenFile string }

func (f *prometheusFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.address, "prometheus", "", "the `URL` of a Prometheus with dcgm-exporter's series (default $PORTAL_PROMETHEUS_URL)")
	flags.StringVar(&f.selector, "prometheus-selector", "", "the `LABELS` of this cluster's series, such as cluster=\"a\" (default $PORTAL_PROMETHEUS_SELECTOR)")
	flags.StringVar(&f.tokenFile, "prometheus-token-file", "", "a `FILE` with Prometheus's bearer token (default $PORTAL_PROMETHEUS_TOKEN_FILE)")
}

// read returns nil if no Prometheus is named. Its errors never repeat the address, which may hold a password.
func (f *prometheusFlags) read(portalToken string, timeout time.Duration) (*dcgm.Prometheus, error) {
	given := cmp.Or(f.address, os.Getenv("PORTAL_PROMETHEUS_URL"))
	labels := cmp.Or(f.selector, os.Getenv("PORTAL_PROMETHEUS_SELECTOR"))
	tokenFile := cmp.Or(f.tokenFile, os.Getenv("PORTAL_PROMETHEUS_TOKEN_FILE"))
	address, err := url.Parse(given)
	switch {
	case given+labels+tokenFile == "":
		return nil, nil
	case given == "":
		return nil, errors.New("a selector or a token for Prometheus does nothing without --prometheus or PORTAL_PROMETHEUS_URL")
	// An @ in the path is the end of a password with a slash in it.
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || strings.ContainsAny(given, "?#") || strings.Contains(address.Path, "@"):
		return nil, errors.New("--prometheus and PORTAL_PROMETHEUS_URL take an address such as https://prometheus.example.org, with any punctuation in a password percent-encoded")
	case address.User != nil && tokenFile != "":
		return nil, errors.New("give Prometheus either a user and password or a token, and not both")
	}
	selector, err := dcgm.ParseSelector(labels)
	if err != nil {
		return nil, fmt.Errorf("the selector for Prometheus: %w", err)
	}
	p := &dcgm.Prometheus{Address: address, Selector: selector, Timeout: timeout}
	if tokenFile != "" {
		// It is read for each query, since such tokens are often replaced in their file.
		p.Token = func() (string, error) { return prometheusToken(tokenFile, portalToken) }
		_, err = p.Token()
	}
	return p, err
}

func prometheusToken(file, portalToken string) (string, error) {
	token, err := tokenIn(file)
	switch {
	case err != nil:
		return "", err
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return "", fmt.Errorf("%s must hold Prometheus's token and nothing else", file)
	case strings.Contains(token, portalToken):
		return "", fmt.Errorf("%s holds the portal's token, which is never sent to Prometheus", file)
	}
	return token, nil
}
