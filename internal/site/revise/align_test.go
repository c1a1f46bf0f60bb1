package revise_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// renaming gives the part that pick finds a longer name, which what refers to it follows.
func renaming(pick func(*site.Site) *string, reference site.Reference) edit {
	return func(s *site.Site) {
		name := pick(s)
		old := *name
		revise.KeepStatuses(s, func() {
			*name += "_new"
			revise.Follow(s.Mentions(reference), old, *name)
		})
	}
}

// editsOf returns a rename of each part, and a change to one of its figures. They find parts by place, and so work in any order.
func editsOf(s *site.Site) []edit {
	var edits []edit
	for i := range s.Servers {
		edits = append(edits, renaming(func(s *site.Site) *string { return &s.Servers[i].Name }, site.ToServer))
	}
	for i := range s.GPUTypes {
		edits = append(edits, renaming(func(s *site.Site) *string { return &s.GPUTypes[i].Name }, site.ToGPUType))
	}
	for i := range s.Models {
		edits = append(edits, renaming(func(s *site.Site) *string { return &s.Models[i].Name }, site.ToModel),
			func(s *site.Site) { s.Models[i].Nodes += 1000 })
	}
	for i := range s.QoS {
		edits = append(edits, renaming(func(s *site.Site) *string { return &s.QoS[i].Name }, site.ToQoS))
	}
	for i := range s.Queues {
		edits = append(edits, renaming(func(s *site.Site) *string { return &s.Queues[i].Name }, site.ToQueue),
			func(s *site.Site) { s.Queues[i].Limits.MaxNodes += 1000 })
	}
	for i := range s.Rates {
		edits = append(edits, func(s *site.Site) { s.Rates[i].Terms[0].Price = job.Whole(5000) })
	}
	return edits
}

func wantSameSite(t *testing.T, want, got *site.Site) {
	t.Helper()
	wantFile, _ := sitefile.Marshal(want)
	gotFile, _ := sitefile.Marshal(got)
	if diff := cmp.Diff(string(wantFile), string(gotFile)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", want.ID, diff)
	}
}

func TestARenamedPartCarriesTheOtherSidesEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, id := range builtin.IDs() {
		load := func() *site.Site { s, _ := builtin.Load(id); return s }
		for range 12 {
			base, ours, theirs, want := load(), load(), load(), load()
			for _, e := range editsOf(base) {
				sides := [][]*site.Site{{}, {ours, want}, {theirs, want}, {ours, theirs, want}}[random.IntN(4)]
				for _, s := range sides {
					e(s)
				}
			}
			merged, conflicts := revise.Merge(base, ours, theirs)
			if len(conflicts) > 0 {
				t.Fatalf("%s: the conflicts are %v", id, conflicts)
			}
			wantSameSite(t, want, merged)
			wantSameSite(t, load(), base)
		}
	}
}

func TestARenameClashesWithAnotherNameOrARetirementAndOursStays(t *testing.T) {
	debug, drop := renameQueue(1, "debug"), dropQueue("gpu_devel@pbspl4")
	for phrase, c := range map[string]struct {
		ours, theirs []edit
		want         site.Path
	}{
		"two names for one queue":   {[]edit{debug}, []edit{renameQueue(1, "test")}, "queues.debug@pbspl4.name"},
		"they retire it":            {[]edit{debug}, []edit{drop}, "queues.debug@pbspl4"},
		"we retire it":              {[]edit{drop}, []edit{walltime("gpu_devel", 1), debug}, "queues.debug@pbspl4"},
		"one name for two queues":   {[]edit{debug}, []edit{renameQueue(0, "debug")}, "queues.debug@pbspl4"},
		"one figure, under 2 names": {[]edit{walltime("gpu_devel", 3)}, []edit{walltime("gpu_devel", 1), debug}, "queues.debug@pbspl4.limits.max_walltime"},
	} {
		t.Run(phrase, func(t *testing.T) {
			merged, conflicts := revise.Merge(cabeus(t), cabeus(t, c.ours...), cabeus(t, c.theirs...))
			if len(conflicts) != 1 || conflicts[0].Path != c.want {
				t.Errorf("the conflicts are %v", conflicts)
			}
			want := cabeus(t, c.ours...)
			if c.want.Parent() == "queues.debug@pbspl4.limits" {
				debug(want)
			}
			wantSameSite(t, want, merged)
		})
	}
}

func TestAQueueRenamedApartFromItsNamesakeTakesTheOtherSidesPrice(t *testing.T) {
	priced := func(whole int64) edit {
		return func(s *site.Site) {
			s.Rates = append(s.Rates, site.Rate{Queue: "gpu_devel", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(whole)}}})
		}
	}
	ours := cabeus(t, priced(1), renameQueue(1, "debug"), func(s *site.Site) { revise.KeepRates(s, "gpu_devel", "debug") })
	merged, conflicts := revise.Merge(cabeus(t, priced(1)), ours, cabeus(t, priced(2)))
	stale := func(queue string) bool { return !merged.Rate(queue, "").Terms[0].Price.Equal(job.Whole(2)) }
	if len(conflicts) > 0 || slices.ContainsFunc([]string{"gpu_devel", "debug"}, stale) {
		t.Errorf("the conflicts are %v, and the rates %v", conflicts, merged.Rates)
	}
}
