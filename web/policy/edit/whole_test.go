package edit_test

import (
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/link"
	"gpuportal/web/policy/edit/parts"
)

// allSites are the built-in ones, the examples, and those that set every field between them.
func allSites(t *testing.T) []*site.Site {
	var sites []*site.Site
	for _, pattern := range []string{"internal/site/builtin/sites/*", "examples/sites/*", "internal/catalog/testdata/*"} {
		files, _ := filepath.Glob("../../../" + pattern + ".yaml")
		if len(files) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, file := range files {
			s, err := sitefile.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			sites = append(sites, s)
		}
	}
	return sites
}

func TestSavingEveryFormUntouchedChangesNothing(t *testing.T) {
	d := newDesk(t)
	for _, s := range allSites(t) {
		s.ID = "copy-" + s.ID
		if err := d.drafts.Begin(t.Context(), d.admin, s); err != nil {
			t.Fatal(err)
		}
		before := d.draft(s.ID)
		d.client.Get(link.Policy(s.ID)).Want(http.StatusOK, "no contradictions")
		for _, kind := range parts.Kinds {
			for _, part := range kind.Parts(s) {
				d.open(s.ID, kind.Slug, part.Key).save()
			}
		}
		if after := d.draft(s.ID); after.Version != before.Version {
			t.Errorf("%s changed: %v", s.ID, revise.Diff(before.Site, after.Site))
		}
	}
}

// Each site is typed into empty forms, so a field that no form edits is lost. No field may go untried.
func TestFormsCanSayAllThatASiteFileCan(t *testing.T) {
	t.Parallel()
	untried := members(reflect.TypeFor[site.Site]())
	for _, s := range allSites(t) {
		leaveOutUsualChoices(s)
		putDestinationsFirst(s)
		// A site must have a queue that takes submissions while the others are typed.
		typed := &site.Site{ID: s.ID, Scheduler: s.Scheduler, Queues: []site.Queue{{Name: "placeholder"}}}
		for _, slug := range []string{"basics", "servers", "gpu-types", "models", "flavours", "qos", "queues", "reservations"} {
			retype(t, parts.KindOf(slug), s, typed)
		}
		typed.Queues = typed.Queues[1:]
		for _, kind := range parts.Kinds {
			if !kind.Many() || len(kind.Parts(typed)) == 0 {
				retype(t, kind, s, typed)
			}
		}
		typed.Statuses = s.Statuses
		if diff := revise.Diff(sortTicks(s), sortTicks(typed)); len(diff) > 0 {
			t.Errorf("%s, typed into forms, differs: %v", s.ID, diff)
		}
		set := membersSet(s)
		untried = slices.DeleteFunc(untried, func(member string) bool { return slices.Contains(set, member) })
	}
	if len(untried) > 0 {
		t.Errorf("no site sets %v, so nothing shows that a form can", untried)
	}
}

// putDestinationsFirst orders the queues as an admin must type them, since a route can name only a queue that exists.
func putDestinationsFirst(s *site.Site) {
	routesInto := func(q site.Queue) int { return len(s.RoutesInto(s.Queue(q.Name, q.Server))) }
	s.Queues = slices.SortedStableFunc(slices.Values(s.Queues), func(a, b site.Queue) int { return routesInto(b) - routesInto(a) })
}

func retype(t *testing.T, kind *parts.Kind, from, to *site.Site) {
	t.Helper()
	for _, part := range kind.Parts(from) {
		target := kind.Blank(to)
		if !kind.Many() {
			target, _ = kind.Find(to, "")
		}
		form := target.Open()
		form.Typed = part.Open().Typed
		if out := target.Apply(form); out.Form.Refused() {
			t.Errorf("%s, %s: %v %v", from.ID, part.Title(), out.Form.Faults, out.Form.Conflicts)
		}
	}
}

// leaveOutUsualChoices writes a choice that a file may spell out or leave out as a form does.
func leaveOutUsualChoices(s *site.Site) {
	for f := range s.Fields() {
		switch f.Value.Interface() {
		case site.Sum, site.Account, job.Plain:
			f.Value.SetZero()
		}
	}
}

// sortTicks puts in order the lists that a form shows as boxes to tick.
func sortTicks(s *site.Site) *site.Site {
	for f := range s.Fields() {
		key := string(f.Path[len(f.Path.Parent()):])
		if names, ok := reflect.TypeAssert[[]string](f.Value); ok && (key == ".models" || key == ".qos" || s.Scheduler == site.PBS && strings.HasSuffix(key, "_options")) {
			slices.Sort(names)
		}
	}
	return s
}

// members names each field of every struct in a type: "Limits.MaxNodes".
func members(t reflect.Type) []string {
	var all []string
	if t.Kind() == reflect.Slice {
		return members(t.Elem())
	} else if site.IsGroup(t) {
		for field := range t.Fields() {
			all = append(append(all, t.Name()+"."+field.Name), members(field.Type)...)
		}
	}
	return all
}

func membersSet(s *site.Site) []string {
	var set []string
	for f := range s.Fields() {
		if !site.IsGroup(f.Value.Type()) {
			continue
		}
		for field, value := range f.Value.Fields() {
			if !value.IsZero() {
				set = append(set, f.Value.Type().Name()+"."+field.Name)
			}
		}
	}
	return set
}

func TestEveryFieldHasHelpAndAnAddressThatLeadsToIt(t *testing.T) {
	t.Parallel()
	for _, s := range allSites(t) {
		for _, kind := range parts.Kinds {
			for _, part := range kind.Parts(s) {
				for _, f := range part.Fields() {
					want := link.EditPart(s.ID, kind.Slug, part.Key) + "#" + f.ID()
					if got := parts.Address(s, part.PathOf(f)); f.Name == "" || f.Help == "" || got != want {
						t.Errorf("%s of %s has the name %q, the help %q and the address %s", f.Label, part.Title(), f.Name, f.Help, got)
					}
				}
			}
		}
	}
}

// Validation knows every reference, so it finds any that renaming leaves behind.
func TestRenamingAnyPartLeavesASiteValid(t *testing.T) {
	t.Parallel()
	for _, s := range allSites(t) {
		for _, kind := range parts.Kinds {
			for i := range kind.Parts(s) {
				part := kind.Parts(s)[i]
				form := part.Open()
				if !kind.Many() || !form.Typed.Has("name") {
					continue
				}
				form.Typed.Set("name", "x."+form.Typed.Get("name"))
				if out := part.Apply(form); out.Form.Refused() || len(out.Problems) > 0 {
					t.Fatalf("%s, renaming %s: %v %v", s.ID, part.Title(), out.Form.Faults, out.Problems)
				}
			}
		}
	}
}

func TestPathsAreWordedAndLeadToTheirForms(t *testing.T) {
	t.Parallel()
	s := allSites(t)[0]
	s.Models[1].Name = "gh200.v2"
	for path, want := range map[site.Path][2]string{
		"queues.gpu_long@pbs05a.limits.max_walltime":   {"gpu_long · longest wall time", "/edit/queues?part=gpu_long%40pbs05a#limits-max_walltime"},
		"queues.gpu_normal@pbspl4.limits.max_walltime": {"gpu_normal on pbspl4 · longest wall time", "/edit/queues?part=gpu_normal%40pbspl4#limits-max_walltime"},
		"queues.gpu_long@pbs05a.billing":               {"gpu_long · billing", "/edit/queues?part=gpu_long%40pbs05a#billing-factor"},
		"queues.gpu_long@pbs05a":                       {"Queue gpu_long", "/edit/queues?part=gpu_long%40pbs05a"},
		"queues.gone":                                  {"Queue gone", "#queues"},
		"queues":                                       {"Queues", "#queues"},
		"models.gh200.v2.gpus.GH200.count":             {"gh200.v2 · GPUs · GH200 · count", "/edit/models?part=gh200.v2#gpus"},
		"rates.mil_a100.terms.#1.price":                {"Rate for mil_a100 · price an hour", "/edit/rates?part=mil_a100#terms"},
		"rules.chunk_minimum.memory":                   {"Rules · minimum memory of a chunk", "/edit/rules#chunk_minimum-memory"},
		"reservations.max_nodes":                       {"Reservation terms · most nodes at one time", "/edit/reservations#max_nodes"},
		"time_zone":                                    {"Basics · time zone", "/edit/basics#time_zone"},
	} {
		got := [2]string{parts.Label(s, path), strings.TrimPrefix(parts.Address(s, path), "/admin/sites/cabeus")}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}
