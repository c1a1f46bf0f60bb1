package allocation_test

import (
	"errors"
	"net/url"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
)

func sbu(span allocation.Span, text string) allocation.Terms {
	return allocation.Terms{Span: span, Amounts: allocation.Amounts{"SBU": amount(text)}}
}

func (f *fixture) ask(by *account.Person, kind allocation.RequestKind, p allocation.Project, terms allocation.Terms) (int64, error) {
	return f.Apply(f.t.Context(), by, allocation.Application{Kind: kind, Project: p, Terms: terms, Justification: "test"}, "")
}

func (f *fixture) request(id int64) allocation.Request {
	r, err := f.Request(f.t.Context(), f.viewer(admin), id)
	f.ok(err)
	return r
}

func TestAWorksheetIsPricedByTheEngine(t *testing.T) {
	f := open(t)
	line := func(query string, count int) allocation.Line {
		form := must(builder.Parse(f.cabeus, must(url.ParseQuery(query))))
		return allocation.PriceLine(f.cabeus, allocation.SavedJob{Name: query, Form: form}, count, f.now)
	}
	const node = "v=1&hw=mil_a100&queue=gpu_normal&nodes=1&gpus=4"
	sheet := allocation.Worksheet{line(node+"&time=2h", 10), line(node+"&time=1h&array=1-3", 2), line(node+"&time=soon", 1), line(node+"&time=99h", 1)}
	// 37.86 an hour × (2 h × 10 + 1 h × 3 × 2).
	same(t, allocation.Amounts{"SBU": amount("984.36")}, sheet.Total())
	for _, unpriced := range sheet[2:] {
		if unpriced.Unit != "" || unpriced.Doubt == "" {
			t.Errorf("%+v, want no price and the reason", unpriced)
		}
	}
}

func TestAnApprovedNewProjectHasItsRequesterAsPI(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.funded("taken", "1")
	asker := f.person("asker")
	a := allocation.Application{
		Kind: allocation.NewProject, Project: allocation.Project{Site: "cabeus", Code: "taken", Title: "Plumes"}, Terms: sbu(thisYear, "500"),
		Justification: "One.\nTwo.", Worksheet: allocation.Worksheet{{Name: "job", Query: "v=1", Count: 2, Unit: "SBU", Each: amount("250")}},
	}
	id := must(f.Apply(ctx, asker, a, "form"))
	same(t, id, must(f.Apply(ctx, asker, a, "form")))
	same(t, a, f.request(id).Application)
	_, err := f.Request(ctx, f.viewer(f.person("other")), id)
	notFound(t, err)
	refused(t, f.Approve(ctx, asker, id, "s9", a.Terms, "mine"), "", "only an admin")
	refused(t, f.Approve(ctx, admin, id, "taken", a.Terms, "fine"), allocation.FieldCode, "already has")
	refused(t, f.Approve(ctx, admin, id, "s9", a.Terms, " "), allocation.FieldReason, "give a reason")

	f.ok(f.Approve(ctx, admin, id, "s9", a.Terms, "fine"))
	r := f.request(id)
	same(t, &allocation.Decision{Outcome: allocation.Approved, Terms: a.Terms, By: admin.Login, Reason: "fine", At: f.now}, r.Decision)
	same(t, "s9 · Plumes", r.Project.String())
	same(t, []allocation.Project{r.Project}, allocation.OwnProjects(f.viewer(asker)))
	same(t, access.PI, r.Project.Rights(f.viewer(asker)).Role)
	same(t, amount("500"), f.balance(r.Project, today).Awarded)
}

func TestRenewalsAndMore(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	pi, manager, member := f.join(p, "pi", access.PI), f.join(p, "max", access.Manager), f.join(p, "ann", access.Member)
	_, err := f.ask(manager, allocation.More, p, sbu(thisYear, "1"))
	refused(t, err, "", "only the project's PI")
	_, err = f.ask(pi, allocation.More, p, sbu(nextYear, "1"))
	refused(t, err, allocation.FieldPeriod, "choose one")
	_, err = f.ask(pi, allocation.Renewal, p, sbu(thisYear, "1"))
	refused(t, err, allocation.FieldFirst, "overlap")
	_, err = f.ask(pi, allocation.More, p, sbu(thisYear, "0"))
	refused(t, err, allocation.AmountField("SBU"), "above zero")

	more, renewal := must(f.ask(pi, allocation.More, p, sbu(thisYear, "50"))), must(f.ask(pi, allocation.Renewal, p, sbu(nextYear, "300")))
	declined, withdrawn := must(f.ask(pi, allocation.More, p, sbu(thisYear, "7"))), must(f.ask(pi, allocation.More, p, sbu(thisYear, "8")))
	_, err = f.Request(ctx, f.viewer(member), more)
	notFound(t, err)
	refused(t, f.Withdraw(ctx, manager, withdrawn, "no"), "", "can withdraw")
	refused(t, f.Decline(ctx, pi, declined, "no"), "", "only an admin")
	f.ok(f.Approve(ctx, admin, more, "", sbu(thisYear, "20"), "less"))
	f.ok(f.Approve(ctx, admin, renewal, "", sbu(nextYear, "300.0"), "yes"))
	f.ok(f.Decline(ctx, admin, declined, "no"))
	f.ok(f.Withdraw(ctx, pi, withdrawn, "a slip"))

	var outcomes []allocation.Outcome
	for _, r := range must(f.Requests(ctx, access.Operator(), allocation.RequestFilter{Site: p.Site, Project: p.ID})) {
		outcomes = append(outcomes, r.Decision.Outcome)
	}
	same(t, []allocation.Outcome{allocation.Altered, allocation.Approved, allocation.Declined, allocation.Withdrawn}, outcomes)
	same(t, amount("120"), f.balance(p, today).Awarded)
	same(t, amount("300"), f.balance(p, nextYear.First).Awarded)
}

func TestManyAdminsAtOnceDecideOnce(t *testing.T) {
	f := open(t)
	p, _ := f.funded("s1", "100")
	id := must(f.ask(f.join(p, "pi", access.PI), allocation.More, p, sbu(thisYear, "50")))
	errs := together(12, func(int) error { return f.Approve(t.Context(), admin, id, "", sbu(thisYear, "50"), "yes") })
	errs = append(errs, f.Decline(t.Context(), admin, id, "too late"))
	same(t, []error{nil}, slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, allocation.ErrDecided) }))
	same(t, amount("150"), f.balance(p, today).Awarded)
}

func TestEachDecisionIsAnnouncedOnceByManyServers(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	pi := f.join(p, "pi", access.PI)
	var want []int64
	for range 10 {
		id := must(f.ask(pi, allocation.More, p, sbu(thisYear, "1")))
		f.ok(f.Decline(ctx, admin, id, "no"))
		want = append(want, id)
	}
	must(f.ask(pi, allocation.More, p, sbu(thisYear, "1")))
	f.ok(f.Withdraw(ctx, pi, must(f.ask(pi, allocation.More, p, sbu(thisYear, "1"))), "a slip"))
	must(f.db.Pool.Exec(ctx, "CREATE TABLE told (id bigint)"))
	tell := func(tx pgx.Tx, r allocation.Request) error {
		_, err := tx.Exec(ctx, "INSERT INTO told VALUES ($1)", r.ID)
		return err
	}

	down := errors.New("down")
	if err := f.AnnounceDecisions(ctx, func(tx pgx.Tx, r allocation.Request) error { return errors.Join(tell(tx, r), down) }); !errors.Is(err, down) {
		t.Fatalf("got %v, want the sender's failure", err)
	}
	f.ok(errors.Join(together(6, func(int) error { return f.AnnounceDecisions(ctx, tell) })...))
	same(t, want, must(pgx.CollectRows(must(f.db.Pool.Query(ctx, "SELECT id FROM told ORDER BY id")), pgx.RowTo[int64])))
}
