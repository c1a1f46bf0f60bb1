package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/hook/slurmhook"
	"gpuportal/internal/job"
	"gpuportal/web/api"
)

const (
	maxRemoteAnswer = 32 * job.MiB
	socketScheme    = "unix://"
)

// These are variables so that tests can keep to a socket of their own, and wait less.
var (
	usualSocket   = slurmhook.DefaultSocket
	remoteTimeout = 30 * time.Second
)

func hasUsualSocket() bool {
	_, err := os.Stat(usualSocket)
	return err == nil
}

// serverFlag names a running portal, or leaves that to PORTAL_URL.
type serverFlag struct{ address string }

func (f *serverFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "server", "", "the portal's `URL` (default $PORTAL_URL)")
}

func (f *serverFlag) isSet() bool { return f.address != "" || os.Getenv("PORTAL_URL") != "" }

// named returns the address, and the flag or the variable that gave it.
func (f *serverFlag) named() (address, setting string) {
	if f.address == "" && f.isSet() {
		return os.Getenv("PORTAL_URL"), "PORTAL_URL"
	}
	return f.address, "--server"
}

// remote is for a command that needs the portal's own address, as one does that has a token of its own.
func (f *serverFlag) remote() (remote, error) {
	address, setting := f.named()
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return remote{}, errors.New(setting + " takes a portal's address, such as https://portal.example.org")
	}
	return remote{base: base, setting: setting}, nil
}

// remoteOrSocket is for a command that asks as its user. It also takes the service of a login node, and looks for that
// if no portal is named.
func (f *serverFlag) remoteOrSocket() (remote, error) {
	address, setting := f.named()
	socket, isSocket := strings.CutPrefix(address, socketScheme)
	if address == "" {
		socket, isSocket = usualSocket, hasUsualSocket()
	}
	if isSocket {
		return remote{base: &url.URL{Scheme: "http", Host: "localhost", Path: "/"}, setting: setting, socket: socket}, nil
	}
	portal, err := f.remote()
	portal.hidesSocket = hasUsualSocket()
	return portal, err
}

// remote is a running portal, called with the token in PORTAL_TOKEN if there is one.
type remote struct {
	base *url.URL
	// setting is the flag or the variable that named it.
	setting string
	// socket is set if the portal is reached through portal hook serve, which needs no token.
	socket string
	// hidesSocket says that without the setting, the command would ask this machine's service.
	hidesSocket bool
	// token is a service's, which is sent in place of PORTAL_TOKEN.
	token string
}

func (r remote) source() source { return source{fromPortal, r.String()} }

func (r remote) siteRoute(id, route string) *url.URL {
	return r.base.JoinPath("api/v1/sites", url.PathEscape(id), route)
}

func (r remote) String() string {
	if r.socket != "" {
		return socketScheme + r.socket
	}
	return r.base.Redacted()
}

// errNoPortal is for an answer that the route would never give.
func (r remote) errNoPortal(status string) error {
	return fmt.Errorf("%s answered %s, and not as a portal does: check the address", r, status)
}

// callRemote is send for a route that answers with JSON.
func callRemote[Answer any](ctx context.Context, r remote, method string, route *url.URL, body []byte) (answer Answer, err error) {
	reply, err := r.send(ctx, method, route, body)
	if err == nil && json.Unmarshal(reply, &answer) != nil {
		err = r.errNoPortal("with something other than the JSON expected")
	}
	return answer, err
}

// listRemote joins every page of a list. Split takes a page apart, and gives nil for an answer that has no such list.
func listRemote[Answer, Item any](ctx context.Context, r remote, list string, query url.Values, split func(Answer) ([]Item, api.Page)) ([]Item, error) {
	all := []Item{}
	route := r.base.JoinPath("api/v1", list)
	for {
		route.RawQuery = query.Encode()
		answer, err := callRemote[Answer](ctx, r, http.MethodGet, route, nil)
		if err != nil {
			return nil, err
		}
		items, page := split(answer)
		if items == nil {
			return nil, r.errNoPortal("with no " + list)
		}
		all = append(all, items...)
		if page.NextCursor == "" {
			return all, nil
		}
		query.Set("cursor", page.NextCursor)
	}
}

// postRemote is callRemote with a question to send as JSON.
func postRemote[Answer, Question any](ctx context.Context, r remote, route *url.URL, question Question) (answer Answer, err error) {
	body, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	return callRemote[Answer](ctx, r, http.MethodPost, route, body)
}

// send calls one of the portal's routes, with a JSON body unless that is nil, and returns its answer.
func (r remote) send(ctx context.Context, method string, route *url.URL, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, route.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := r.do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(maxRemoteAnswer)))
	var refusal struct {
		Detail string `json:"detail"`
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the answer of %s: %w", r, err)
	case response.StatusCode == http.StatusOK:
		return reply, nil
	case response.StatusCode == http.StatusUnauthorized && r.socket != "":
		return nil, fmt.Errorf("the portal refuses the token of the service at %s: tell this machine's admins", r)
	case response.StatusCode == http.StatusUnauthorized && r.hidesSocket:
		return nil, fmt.Errorf("%s needs a valid API token: put one in PORTAL_TOKEN, or unset %s to use this machine's service, which needs none", r, r.setting)
	case response.StatusCode == http.StatusUnauthorized && r.token == "":
		return nil, fmt.Errorf("%s needs a valid API token: put one in PORTAL_TOKEN", r)
	case json.Unmarshal(reply, &refusal) == nil && refusal.Detail != "":
		return nil, fmt.Errorf("%s: %s", r, refusal.Detail)
	}
	return nil, r.errNoPortal(response.Status)
}

func (r remote) do(request *http.Request) (*http.Response, error) {
	if r.socket != "" {
		dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", r.socket)
		}
		response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return nil, fmt.Errorf("reach this machine's service for the portal, gpuportal-hook: %w", err)
		}
		return response, nil
	}
	if token := cmp.Or(r.token, os.Getenv("PORTAL_TOKEN")); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request) //nolint:gosec // The user names the portal.
	if err != nil {
		return nil, fmt.Errorf("reach the portal that %s names: %w", r.setting, err)
	}
	return response, nil
}
