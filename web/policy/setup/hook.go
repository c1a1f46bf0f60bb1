package setup

import (
	"context"
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// hookNotice is how long before its token expires a hook is a task again.
const hookNotice = 30 * 24 * time.Hour

// hook is a task at a site that refuses. A hook that cannot ask lets every job through, so nothing else would show that it is missing.
func (p Page) hook(ctx context.Context, s *site.Site) ([]task, error) {
	if !s.Awards.Refuses() {
		return nil, nil
	}
	visit := ui.VisitOf(ctx)
	tokens, err := p.Accounts.Tokens(ctx, visit.Person, account.Service)
	tokens = slices.DeleteFunc(tokens, func(t account.Token) bool {
		return t.Site != s.ID || !slices.Contains(t.Scopes, account.Hook) || t.UsedAt.IsZero() || !t.ExpiresAt.After(visit.Now)
	})
	t := task{title: "Submit hook", action: "Make its token", address: link.ServiceTokens}
	if len(tokens) == 0 {
		t.state = "The site is set to refuse jobs, but no hook with a valid token has asked about one. Install what “portal hook” prints."
		return []task{t}, err
	}
	latest := slices.MaxFunc(tokens, func(a, b account.Token) int { return a.UsedAt.Compare(b.UsedAt) })
	if latest.ExpiresAt.Sub(visit.Now) < hookNotice {
		t.state = "Its token expires on " + s.Moment(latest.ExpiresAt) + ", and it will then let every job through."
		return []task{t}, err
	}
	return []task{{done: true, title: t.title, state: "Its token was last used on " + s.Moment(latest.UsedAt) + "."}}, err
}
