package allocation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

// loader makes rows true through the same changes as the pages make.
type loader struct {
	*Store
	by             *account.Person
	siteID, reason string
	// spellings holds each project's code under its lower case.
	spellings map[string]string
	// effect is that of the row in hand, and listed says that the row is Listed.
	effect Effect
	listed bool
}

func (l *loader) note(format string, args ...any) {
	l.effect.Notes = append(l.effect.Notes, fmt.Sprintf(format, args...))
}

var columnOf = map[Field]Column{FieldTitle: ColumnTitle, FieldCostCentre: ColumnCostCentre, FieldGrantReference: ColumnGrantReference}

// fault keeps a refusal as a fault of a column, so that the rest of the row can be looked at. It returns any other error.
func (l *loader) fault(col Column, err error) error {
	refusal, refused := errors.AsType[*errcode.Error](err)
	if !refused {
		return err
	}
	if l.listed {
		l.note("Left out: %s", refusal)
		return nil
	}
	col = cmp.Or(columnOf[Field(refusal.Field)], col)
	fault := refusal.Error()
	if l.effect.Line > 0 {
		fault = string(col) + ": " + fault
	}
	if !slices.Contains(l.effect.Faults, fault) {
		l.effect.Faults = append(l.effect.Faults, fault)
	}
	return nil
}

// futureOf turns the first word of a recorded change into what a preview says of it.
var futureOf = map[string]string{"Created": "Will create", "Renamed": "Will rename", "Added": "Will add", "Made": "Will make", "Took": "Will take", "Set": "Will set"}

func (l *loader) effectOf(ctx context.Context, row Row) (Effect, error) {
	*l.said = nil
	l.listed = row.Listed
	l.effect = Effect{Line: row.Line, Code: row.Code, Notes: slices.Clone(row.Notes), Faults: slices.Clone(row.Faults)}
	if err := l.load(ctx, row); err != nil || len(l.effect.Faults) > 0 {
		return Effect{Line: row.Line, Code: row.Code, Faults: l.effect.Faults}, err
	}
	for _, change := range *l.said {
		verb, rest, _ := strings.Cut(change, " ")
		l.effect.Changes = append(l.effect.Changes, cmp.Or(futureOf[verb], verb)+" "+rest)
	}
	return l.effect, nil
}

func (l *loader) load(ctx context.Context, row Row) error {
	members, err := l.people(ctx, row)
	if err != nil || len(row.Faults) > 0 {
		return err
	}
	p, err := l.project(ctx, row)
	if err != nil {
		return l.fault(ColumnProject, err)
	}
	if err := l.fault(ColumnProject, l.references(ctx, p, row)); err != nil {
		return err
	}
	if row.Listed {
		return l.listedMembers(ctx, p, members)
	}
	for _, m := range members {
		col := ColumnJoined + " or " + ColumnLeft
		if m.byFormerName() {
			col = m.column
		}
		all, err := l.Members(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if err := l.fault(col, l.member(ctx, p, all, m.Member)); err != nil {
			return err
		}
	}
	if row.Span == (Span{}) {
		return nil
	}
	period, err := l.AddPeriod(ctx, l.by, p, row.Span, l.reason)
	if err != nil {
		return l.fault(ColumnStart+" and "+ColumnEnd, err)
	}
	if err := l.fault(ColumnAward, l.entries(ctx, p, period, Grant, row.Awards)); err != nil {
		return err
	}
	return l.fault(ColumnOpening, l.entries(ctx, p, period, Opening, row.Openings))
}

// inColumn is a member with the column that names them.
type inColumn struct {
	Member
	column Column
}

// people returns those of a row's names that stand for someone, and finds fault with each that cannot.
func (l *loader) people(ctx context.Context, row Row) (members []inColumn, err error) {
	for _, n := range row.Members {
		nobody, err := l.isNobody(ctx, l.siteID, n.Newcomer)
		if err != nil {
			return nil, err
		}
		if nobody {
			l.note("%s stands for nobody, so no %s is added for it", job.Quote(n.User), n.Role)
			continue
		}
		m, err := l.identify(ctx, Project{Site: l.siteID}, n.Newcomer)
		if err == nil {
			members = append(members, inColumn{m, n.Column})
		}
		if err := l.fault(n.Column, err); err != nil {
			return nil, err
		}
	}
	return members, nil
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
	p, err := l.ByCode(ctx, access.Operator(), l.siteID, row.Code)
	switch folded := strings.ToLower(row.Code); {
	case errors.Is(err, errcode.ErrNotFound):
		if other, taken := l.spellings[folded]; taken {
			return p, errcode.Refuse(FieldCode, "the code %s differs only in case from the project %s; spell it the same, or create it on its own page", row.Code, other)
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

// member makes m one of all the project's members.
func (l *loader) member(ctx context.Context, p Project, all Members, m Member) error {
	// A file that is loaded again must not give someone's place to whoever has their old name now.
	for _, earlier := range all {
		if m.Current() && !earlier.is(m) && earlier.Names.Include(m.AddedAs) {
			l.note("%s is a former user name of %s, so nothing changes for its new holder: add or change them on the project's own page", m.AddedAs, earlier.Label())
			return nil
		}
	}
	stays := slices.DeleteFunc(slices.Clone(all), func(other Member) bool { return !other.is(m) })
	if at := slices.IndexFunc(stays, Member.Current); at >= 0 && (m.Current() || m.Left >= stays[at].Joined) {
		switch current := stays[at]; {
		case !m.Current():
			l.note("%s stays a %s: remove them on the project's own page", m.Label(), current.Role)
		case m.Role.Rank() > current.Role.Rank():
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
	entries, err := l.Entries(ctx, access.Operator(), p)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(had Entry) bool { return had.Period.ID != e.Period || had.Kind != e.Kind || had.Unit != e.Unit })
	if len(entries) == 0 {
		l.effect.Awarded = l.effect.Awarded.plus(e.Unit, e.Amount)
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
	return errcode.Refuse(FieldAmount, "the period's %s is already %s %s, and this row says %s; change the row, or make an entry on the project's own page",
		e.Kind, sum.ExactFigure(e.Unit), e.Unit, e.Amount.ExactFigure(e.Unit))
}
