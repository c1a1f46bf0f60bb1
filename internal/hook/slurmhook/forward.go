package slurmhook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httputil"
	"path"

	"gpuportal/internal/hook"
	"gpuportal/internal/job"
)

// forward passes a request on to the portal, in the name of whoever made it.
func (s *service) forward(w http.ResponseWriter, r *http.Request) {
	// A proxy in front of the portal might resolve an escaped "..", and so take the token out of the API.
	if r.URL.Path != path.Clean(r.URL.Path) {
		notForwarded(w, r)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
	defer cancel()
	user, err := s.caller(ctx)
	if err != nil {
		refuse(w, http.StatusForbidden, "The service on this machine cannot tell who you are: "+err.Error()+".")
		return
	}
	if s.limiter.OnLimit(w, r, user) {
		refuse(w, http.StatusTooManyRequests, "You have sent over "+job.Count(requestsAMinute, "request")+" in a minute. Wait a little, and try again.")
		return
	}
	proxy := httputil.ReverseProxy{
		Transport: s.transport,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(s.Portal)
			p.Out.Header = s.headers(user)
		},
		ErrorHandler: s.forwardingFailed,
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
}

// headers are all that the portal is sent. None of the caller's own is.
func (s *service) headers(user string) http.Header {
	return http.Header{"Authorization": {"Bearer " + s.Token}, hook.UserHeader: {user}, "Content-Type": {"application/json"}}
}

func (s *service) forwardingFailed(w http.ResponseWriter, r *http.Request, err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "The request is over the limit of "+maxBody.String()+".")
		return
	}
	s.Log.WarnContext(r.Context(), "could not reach the portal", "error", err)
	if errors.Is(r.Context().Err(), context.DeadlineExceeded) {
		refuse(w, http.StatusGatewayTimeout, "The portal did not answer within "+s.Timeout.String()+". Try again later.")
		return
	}
	refuse(w, http.StatusBadGateway, "The service on this machine could not reach the portal. Try again in a moment.")
}

func notForwarded(w http.ResponseWriter, _ *http.Request) {
	refuse(w, http.StatusForbidden, "The service on this machine only reads and asks for prices. For this, use the portal's own address and a token.")
}

// problem is the part of the API's errors that commands show.
type problem struct {
	Detail string `json:"detail"`
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem{detail}) // Only a caller who has left makes this fail.
}
