package slurmhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
)

const (
	// submissionTime is short of FilterTime, so that the user can still be told that there is no price.
	submissionTime = 1500 * time.Millisecond
	// maxOptions is the most that Linux lets the filter put in one command.
	maxOptions = 128 * job.KiB
	maxAnswer  = 64 * job.KiB
	// longestLine is in characters, and keeps the line within what the filter reads.
	longestLine = 2000

	noPrice = "No price is shown, since the portal could not be asked. The job is not held back."
)

// answerFilter takes a job's options as a form. It answers "accept" or "refuse", a blank, and the line for the user.
func (s *service) answerFilter(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), submissionTime)
	defer cancel()
	r.Body = http.MaxBytesReader(w, r.Body, int64(maxOptions))
	if err := r.ParseForm(); err != nil {
		refuse(w, http.StatusBadRequest, "The job's options could not be read: "+err.Error()+".")
		return
	}
	answer, err := s.ask(ctx, r.PathValue("site"), r.URL.Query().Get("cluster"), r.PostForm)
	if err != nil {
		s.Log.WarnContext(ctx, "let a job through unchecked", "error", err)
		answer = hook.Answer{Message: noPrice}
	}
	verdict := "accept"
	if answer.Refused {
		verdict, answer.Message = "refuse", cmp.Or(answer.Message, "The portal refuses this job.")
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "%s %.*s\n", verdict, longestLine, printable(answer.Message))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

func (s *service) ask(ctx context.Context, siteID, cluster string, options url.Values) (hook.Answer, error) {
	if s.backoff.isOn() {
		return hook.Answer{}, errBackingOff
	}
	began := time.Now()
	user, err := s.caller(ctx)
	if err != nil {
		return hook.Answer{}, err
	}
	var set []slurm.FilterOption
	for _, name := range slices.Sorted(maps.Keys(options)) {
		set = append(set, slurm.FilterOption{Name: name, Value: options.Get(name)})
	}
	submission := hook.Submission{Args: slurm.FilterArgs(set), Server: cluster, Trial: options.Has("test-only")}
	// On another cluster, the user may have another default.
	if options.Get("account") == "" && !options.Has("clusters") && !options.Has("cluster") {
		submission.Account, err = s.accounts.get(ctx, user)
		if err != nil {
			s.Log.WarnContext(ctx, "could not find a default account", "user", user, "error", err)
		}
	}
	answer, err := s.submit(ctx, siteID, user, submission)
	if err != nil || !answer.Refused || submission.Account == "" {
		return answer, err
	}
	// The default may have moved since it was looked up.
	if account, err := s.accounts.getSince(ctx, user, began); err == nil && account != submission.Account {
		submission.Account = account
		return s.submit(ctx, siteID, user, submission)
	}
	return answer, nil
}

func (s *service) submit(ctx context.Context, siteID, user string, submission hook.Submission) (hook.Answer, error) {
	answer, err := s.post(ctx, siteID, user, submission)
	s.backoff.note(ctx, err, func(ctx context.Context) error {
		// An empty trial claims nothing, and no user can make it slow.
		_, err := s.post(ctx, siteID, user, hook.Submission{Trial: true})
		return err
	})
	return answer, err
}

func (s *service) post(ctx context.Context, siteID, user string, submission hook.Submission) (hook.Answer, error) {
	var answer hook.Answer
	if !site.IsID(siteID) {
		return answer, fmt.Errorf("%s is no site's id", job.Quote(siteID))
	}
	body, err := json.Marshal(submission)
	if err != nil {
		return answer, err
	}
	route := s.Portal.JoinPath("api/v1/sites", siteID, "submissions")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, route.String(), bytes.NewReader(body)) //nolint:gosec // Only the id is the caller's, and it was checked.
	if err != nil {
		return answer, err
	}
	request.Header = s.headers(user)
	// The transport alone follows no redirect.
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return answer, fmt.Errorf("ask %s: %w", route.Redacted(), err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, int64(maxAnswer)))
	if err == nil && response.StatusCode == http.StatusOK && json.Unmarshal(reply, &answer) == nil {
		return answer, nil
	}
	var refusal problem
	_ = json.Unmarshal(reply, &refusal) // A proxy's answer has no detail.
	return answer, fmt.Errorf("%s answered %s: %s", route.Redacted(), response.Status, cmp.Or(refusal.Detail, "not as a portal does"))
}
