// Package dcgm asks a Prometheus that holds dcgm-exporter's series what jobs' GPUs did.
// It takes raw samples, since PromQL's averages can tell neither a gap nor a blank value from a measurement.
package dcgm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// Prometheus is where the series are.
type Prometheus struct {
	// Address may hold a user and a password.
	Address *url.URL
	// Token, unless it is nil, returns a bearer token.
	Token func() (string, error)
	// Selector picks this cluster's series.
	Selector Selector
	// Timeout is how long one query may take.
	Timeout time.Duration
}

// String returns the address without its credentials. Some services take a token as the user's name.
func (p *Prometheus) String() string {
	address := *p.Address
	address.User = nil
	return address.String()
}

// The client follows no redirect, which could take the credentials elsewhere.
var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

const longestAnswer = 128 * job.MiB

type answer struct {
	Status, Error string
	Warnings      []string
	Data          struct{ Result []series }
}

type series struct {
	// Labels is a map because the names are the site's, and Hostname is not hostname.
	Labels  map[string]string `json:"metric"`
	Samples []sample          `json:"values"`
}

type sample struct {
	at    time.Time
	value float64
}

// UnmarshalJSON reads [1798221600.5,"87"]. An answer has so many that decoding each as a list would take most of the time.
func (s *sample) UnmarshalJSON(data []byte) error {
	const framing = "[]\" \t\r\n"
	at, value, _ := bytes.Cut(data, []byte(","))
	seconds, atErr := strconv.ParseFloat(string(bytes.Trim(at, framing)), 64)
	number, valueErr := strconv.ParseFloat(string(bytes.Trim(value, framing)), 64)
	s.at, s.value = time.UnixMilli(int64(seconds*1000+0.5)), number
	return errors.Join(atErr, valueErr)
}

// query evaluates an expression at a moment. Its errors never hold a credential.
func (p *Prometheus) query(ctx context.Context, expression string, at time.Time) ([]series, error) {
	limited, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	found, err := p.post(limited, url.Values{"query": {expression}, "time": {strconv.FormatInt(at.Unix(), 10)}})
	switch {
	case err == nil:
		return found, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("it did not answer in %s", p.Timeout)
	}
	return nil, err
}

func (p *Prometheus) post(ctx context.Context, form url.Values) ([]series, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.Address.JoinPath("api/v1/query").String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, errors.New("its address cannot be used")
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if p.Token != nil {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		// The outer error repeats the address, with its user.
		return nil, fmt.Errorf("it is out of reach: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(longestAnswer)))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return nil, fmt.Errorf("its answer is over the limit of %s", longestAnswer)
	} else if err != nil {
		return nil, fmt.Errorf("its answer was cut short: %w", err)
	}
	return seriesIn(response.StatusCode, text)
}

func seriesIn(status int, text []byte) ([]series, error) {
	var a answer
	unreadable := json.Unmarshal(text, &a) != nil
	answered := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, errors.New(answered + ": check the user and password in its address, or its token")
	case a.Status == "error":
		return nil, fmt.Errorf("%s: %.*s", answered, longestComplaint, a.Error)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return nil, errors.New(answered)
	case unreadable || status != http.StatusOK || a.Status != "success":
		return nil, errors.New(answered + ", and not as Prometheus does: check the address")
	case len(a.Warnings) > 0:
		// What is missing from it would pass for a gap, and never be asked for again.
		return nil, fmt.Errorf("its answer may be partial: %.*s", longestComplaint, a.Warnings[0])
	}
	return a.Data.Result, nil
}

const longestComplaint = 300
