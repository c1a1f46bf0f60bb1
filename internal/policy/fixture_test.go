package policy_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

const lab = "lab"

var (
	noon = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	why  = policy.Publication{Reason: "test"}

	// ann and bob administer the lab, and root the whole portal.
	ann  = siteAdmin("ann", lab)
	bob  = siteAdmin("bob", lab)
	root = &account.Person{Details: account.Details{Login: "root"}, PortalAdmin: true}
)

func siteAdmin(login, siteID string) *account.Person {
	return &account.Person{Details: account.Details{Login: login}, AdminOf: []string{siteID}}
}

// hours are the longest wall times of a site's two queues, which are all that these tests change.
type hours struct{ GPU, Debug int }

func hoursOf(s *site.Site) hours {
	return hours{int(s.Queue("gpu", "").Limits.MaxWalltime.Hours()), int(s.Queue("debug", "").Limits.MaxWalltime.Hours())}
}

func newSite(id string, h hours) *site.Site {
	return must(sitefile.Parse(fmt.Appendf(nil, `format: 1
id: %s
name: Lab
scheduler: slurm
unit: SU
time_zone: UTC
servers: [{name: lab}]
gpu_types: [{name: a100, memory: 80 GB}]
models:
  - {name: big, nodes: 4, cores: 64, memory: 512 GB, gpus: [{type: a100, count: 4}]}
queues:
  - {name: gpu, default: true, limits: {max_walltime: %d h}}
  - {name: debug, limits: {max_walltime: %d h}}
rates:
  - terms: [{resource: gpu, price: 1}]
`, id, h.GPU, h.Debug)))
}

// fixture starts at noon, with the lab's revision 1 in force: 24 h in gpu and 1 h in debug.
type fixture struct {
	*policy.Store
	t        *testing.T
	database *postgres.DB
	sites    *catalog.Catalog
	now      time.Time
}

func open(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, database: pgtest.Open(t), now: noon}
	f.sites = must(catalog.OpenWithClock(t.Context(), f.database, slog.New(slog.DiscardHandler), f.clock))
	f.Store = policy.New(f.database, f.sites, f.clock)
	must(f.Import(t.Context(), root, newSite(lab, hours{24, 1}), why))
	return f
}

func (f *fixture) clock() time.Time { return f.now }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, want, got error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantRefusal(t *testing.T, code errcode.Code, words string, got error) {
	t.Helper()
	refusal, refused := errors.AsType[*errcode.Error](got)
	if !refused || refusal.Code != code || !strings.Contains(refusal.Error(), words) {
		t.Errorf("got %v, want a refusal of code %d with %q", got, code, words)
	}
}

// overwriteOf lists the changes that stopped an action, and the revisions that made them.
func overwriteOf(t *testing.T, err error) (changes []string, revisions []int) {
	t.Helper()
	stopped, is := errors.AsType[*policy.OverwriteError](err)
	if !is {
		t.Fatalf("got %v, want an OverwriteError", err)
	}
	for _, c := range stopped.Changes {
		changes = append(changes, fmt.Sprintf("%s: %s to %s", c.Path, c.Old, c.New))
	}
	for _, r := range stopped.Revisions {
		revisions = append(revisions, r.Number)
	}
	return changes, revisions
}

func allow(queue string, longest int) func(*site.Site) {
	return func(s *site.Site) { s.Queue(queue, "").Limits.MaxWalltime = time.Duration(longest) * time.Hour }
}

func (f *fixture) edit(who *account.Person, change func(*site.Site)) policy.Draft {
	return must(f.Edit(f.t.Context(), who, lab, func(s *site.Site) error {
		change(s)
		return nil
	}))
}

func (f *fixture) draft() policy.Draft { return must(f.Draft(f.t.Context(), ann, lab)) }

// publish makes a revision of one edit a minute later, which is in force at once if from is zero.
func (f *fixture) publish(who *account.Person, change func(*site.Site), from time.Time) catalog.Revision {
	f.now = f.now.Add(time.Minute)
	etag := f.edit(who, change).ETag()
	return must(f.Publish(f.t.Context(), who, lab, etag, policy.Publication{Reason: "test", From: from}))
}

func (f *fixture) hoursAt(at time.Time) hours {
	s, _ := f.sites.Site(lab, at)
	return hoursOf(s)
}

func (f *fixture) revisions() []int {
	var numbers []int
	for _, r := range must(f.History(ann, lab)) {
		numbers = append(numbers, r.Number)
	}
	return numbers
}

// lastChange words the latest line of the audit record.
func (f *fixture) lastChange() string {
	e := must(audit.Read(f.t.Context(), f.database.Pool, audit.Filter{Most: 1})).Events[0]
	return fmt.Sprintf("%s by %s at %s: %s (%s)", e.Kind, e.Who.Name, e.Site, e.Summary, e.Reason)
}
