package revise_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

type edit = func(*site.Site)

func cabeus(t *testing.T, edits ...edit) *site.Site {
	t.Helper()
	s, err := builtin.Load("cabeus")
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range edits {
		change(s)
	}
	return s
}

func walltime(queue string, hours int) edit {
	return func(s *site.Site) { s.Queue(queue, "").Limits.MaxWalltime = time.Duration(hours) * time.Hour }
}

func price(whole int64) edit {
	return func(s *site.Site) { s.Rate("", "mil_a100").Terms[0].Price = job.Whole(whole) }
}

func addQueue(name string, priority int) edit {
	return func(s *site.Site) { s.Queues = append(s.Queues, site.Queue{Name: name, Priority: priority}) }
}

func dropQueue(key string) edit {
	return func(s *site.Site) {
		s.Queues = slices.DeleteFunc(s.Queues, func(q site.Queue) bool { return q.Key() == key })
	}
}

func swapModels(s *site.Site)   { slices.Reverse(s.Models) }
func confirmHosts(s *site.Site) { s.SetStatus("models.gh200.hosts", site.Documented) }

func TestDiffNamesEachChangeOnce(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want revise.Change
	}{
		"a limit":       {walltime("gpu_normal", 16), revise.Change{Path: "queues.gpu_normal@pbspl4.limits.max_walltime", Kind: revise.Changed, Old: "24 h", New: "16 h"}},
		"a price":       {price(40), revise.Change{Path: "rates.mil_a100.terms.#1.price", Kind: revise.Changed, Old: "37.86", New: "40"}},
		"a new queue":   {addQueue("short", 5), revise.Change{Path: "queues.short", Kind: revise.Added, New: "name short, priority 5"}},
		"an order":      {swapModels, revise.Change{Path: "models", Kind: revise.Reordered, Old: "mil_a100, gh200", New: "gh200, mil_a100"}},
		"only a status": {confirmHosts, revise.Change{Path: "models.gh200.hosts", Kind: revise.Restated, Old: "assumed", New: "documented"}},
	} {
		if diff := cmp.Diff([]revise.Change{c.want}, revise.Diff(cabeus(t), cabeus(t, c.edit))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEverySiteSaysTheSameAsItsCopy(t *testing.T) {
	for _, id := range builtin.IDs() {
		s, _ := builtin.Load(id)
		copied, err := sitefile.Copy(s)
		if changes := revise.Diff(s, copied); err != nil || len(changes) > 0 {
			t.Errorf("%s: %v, %v", id, changes, err)
		}
	}
}

func TestMergeMakesTheEditsOfBothSides(t *testing.T) {
	edits := []edit{
		walltime("gpu_normal", 16), walltime("gpu_devel", 1), price(40), addQueue("short", 5), dropQueue("gpu_long@pbs05a"), swapModels, confirmHosts,
		func(s *site.Site) { s.Queue("gpu_normal", "").Priority = 77 },
		func(s *site.Site) { s.Model("gh200").Nodes++ },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var ours, theirs, all []edit
		for _, e := range edits {
			sides := random.IntN(4)
			if sides&1 != 0 {
				ours = append(ours, e)
			}
			if sides&2 != 0 {
				theirs = append(theirs, e)
			}
			if sides != 0 {
				all = append(all, e)
			}
		}
		merged, conflicts := revise.Merge(cabeus(t), cabeus(t, ours...), cabeus(t, theirs...))
		want := cabeus(t, all...)
		revise.DropDanglingStatuses(want)
		wantFile, _ := sitefile.Marshal(want)
		got, _ := sitefile.Marshal(merged)
		if diff := cmp.Diff(string(wantFile), string(got)); diff != "" || len(conflicts) > 0 {
			t.Fatalf("conflicts %v (-want +got):\n%s", conflicts, diff)
		}
	}
}

func TestMergeReportsWhatBothChangedAndKeepsOurs(t *testing.T) {
	for path, sides := range map[site.Path][2]edit{
		"queues.gpu_normal@pbspl4.limits.max_walltime": {walltime("gpu_normal", 16), walltime("gpu_normal", 12)},
		"rates.mil_a100.terms":                         {price(40), price(41)},
		"queues.short":                                 {addQueue("short", 1), addQueue("short", 2)},
		"queues.gpu_devel@pbspl4":                      {dropQueue("gpu_devel@pbspl4"), walltime("gpu_devel", 1)},
		"queues.gpu_normal@pbspl4":                     {walltime("gpu_normal", 1), dropQueue("gpu_normal@pbspl4")},
	} {
		ours := cabeus(t, sides[0])
		merged, conflicts := revise.Merge(cabeus(t), ours, cabeus(t, sides[1]))
		if len(conflicts) != 1 || conflicts[0].Path != path {
			t.Errorf("%s: the conflicts are %v", path, conflicts)
		}
		if lost := slices.DeleteFunc(revise.Diff(ours, merged), func(c revise.Change) bool { return c.Kind == revise.Reordered }); len(lost) > 0 {
			t.Errorf("%s: it differs from ours by %v", path, lost)
		}
	}
}

func TestAFigureThatIsSetIsDocumentedAndItsNeighboursAreNot(t *testing.T) {
	assumeRate := func(s *site.Site) { s.Statuses["rates.mil_a100"] = site.Assumed }
	next := cabeus(t, assumeRate, price(40), dropQueue("gpu_wide@pbs05a"), func(s *site.Site) { s.Queue("gpu_normal", "pbs05a").Limits.MaxNodes = 9 })
	revise.ConfirmChanged(cabeus(t, assumeRate), next)
	for path, want := range map[site.Path]site.Status{
		"queues.gpu_normal@pbs05a.limits.max_nodes":    site.Documented,
		"queues.gpu_normal@pbs05a.limits.min_nodes":    site.Assumed,
		"queues.gpu_normal@pbs05a.limits.max_walltime": site.Reported,
		"rates.mil_a100": site.Documented,
	} {
		if got := next.Statuses.At(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if problems := site.Validate(next); len(problems) > 0 {
		t.Errorf("a retired queue left its statuses: %v", problems)
	}
}
