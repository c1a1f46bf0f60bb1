package allocation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
)

// loader makes rows true through the same changes as the pages make.
type loader struct {
	*Store
	by             *account.Person
	siteID, reason string
	// spellings holds each project's code under its lower case.
	spellings map[string]string
	notes     []string
	awarded   Amounts
}

func (l *loader) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *loader) load(ctx context.Context, row Row) error {
	p, err := l.project(ctx, row)
	if err != nil {
		return err
	}
	for _, n := range row.Members {
		if err := l.member(ctx, p, n); err != nil {
			return err
		}
	}
	if row.Span == (Span{}) {
		return nil
	}
	period, err := l.AddPeriod(ctx, l.by, p, row.Span, l.reason)
	if err != nil {
		return err
	}
	if err := l.entries(ctx, p, period, Grant, row.Awards); err != nil {
		return err
	}
	return l.entries(ctx, p, period, Opening, row.Openings)
}

func (l *loader) entries(ctx context.Context, p Project, period Period, kind EntryKind, amounts Amounts) error {
	for _, unit := range amounts.Units() {
		if err := l.entry(ctx, p, Posting{Kind: kind, Period: period.ID, Unit: unit, Amount: amounts[unit], Reason: l.reason}); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) project(ctx context.Context, row Row) (Project, error) {
	title := strings.Join(strings.Fields(row.Title), " ")
	p, err := l.ByCode(ctx, l.siteID, row.Code)
	switch folded := strings.ToLower(row.Code); {
	case errors.Is(err, ErrNotFound):
		if other, taken := l.spellings[folded]; taken {
			return p, refuse(FieldCode, "the code %s differs only in case from the project %s; spell it the same, or create it on its own page", row.Code, other)
		}
		if p, err = l.Create(ctx, l.by, Project{Site: l.siteID, Code: row.Code, Title: title}, l.reason); err == nil {
			l.spellings[folded] = p.Code
		}
	case err != nil || title == "" || title == p.Title:
	case p.Title == "":
		err = l.Rename(ctx, l.by, p, p.Code, title, l.reason)
	default:
		l.note("Keeps its title %s", job.Quote(p.Title))
	}
	return p, err
}

func (l *loader) member(ctx context.Context, p Project, n Newcomer) error {
	nobody, err := l.isNobody(ctx, p.Site, n)
	if err != nil {
		return err
	}
	if nobody {
		l.note("%s stands for nobody, so no %s is added for it", job.Quote(n.User), n.Role)
		return nil
	}
	m, err := l.identify(ctx, p, n)
	if err != nil {
		return err
	}
	all, err := l.Members(ctx, p)
	if err != nil {
		return err
	}
	stays := slices.DeleteFunc(all, func(other Member) bool { return !other.is(m) })
	if at := slices.IndexFunc(stays, Member.Current); at >= 0 && (m.Current() || m.Left >= stays[at].Joined) {
		switch current := stays[at]; {
		case !m.Current():
			l.note("%s stays a %s: remove them on the project's own page", m.Label(), current.Role)
		case m.Role.rank() > current.Role.rank():
			return l.ChangeMember(ctx, l.by, p, current.ID, m.Role, current.Joined, l.reason)
		case m.Role != current.Role || m.Joined != 0 && m.Joined != current.Joined:
			l.note("%s stays a %s%s", m.Label(), current.Role, current.stay())
		}
		return nil
	}
	// A file that is loaded again must not bring back someone who was removed in between.
	for _, past := range stays.Former() {
		if m.Joined <= past.Left && (m.Current() || m.Left >= past.Joined) {
			if m.Left != past.Left {
				l.note("%s left on %s, and is not added again", m.Label(), Date(past.Left))
			}
			return nil
		}
	}
	return l.admit(ctx, l.by, p, m, l.reason)
}

// entry posts an amount unless the period has it already, as one entry of that kind or as all of them together.
func (l *loader) entry(ctx context.Context, p Project, e Posting) error {
	entries, err := l.Entries(ctx, p)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(had Entry) bool { return had.Period.ID != e.Period || had.Kind != e.Kind || had.Unit != e.Unit })
	if len(entries) == 0 {
		l.awarded = l.awarded.plus(e.Unit, e.Amount)
		return l.Post(ctx, l.by, p, e)
	}
	var sum job.Amount
	for _, had := range entries {
		sum = sum.Add(had.Amount)
	}
	if sum.Equal(e.Amount) || slices.ContainsFunc(entries, func(had Entry) bool { return had.Amount.Equal(e.Amount) }) {
		l.note("Has its %s of %s %s already", e.Kind, e.Amount.ExactFigure(e.Unit), e.Unit)
		return nil
	}
	return refuse(FieldAmount, "the period's %s is already %s %s, and this row says %s; change the row, or make an entry on the project's own page",
		e.Kind, sum.ExactFigure(e.Unit), e.Unit, e.Amount.ExactFigure(e.Unit))
}
