package revise_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

func renameModel(s *site.Site) {
	revise.KeepStatuses(s, func() {
		s.Models[0].Name, s.Rates[0].Model, s.Presets[0].Models[0], s.Presets[1].Models[0] = "milan", "milan", "milan", "milan"
	})
}

func renameQueue(at int, name string) edit {
	return func(s *site.Site) { revise.KeepStatuses(s, func() { s.Queues[at].Name = name }) }
}

func renameServer(s *site.Site) {
	revise.KeepStatuses(s, func() {
		s.Servers[1].Name = "pbs06"
		revise.Follow(s.Mentions(site.ToServer), "pbs05a", "pbs06")
	})
}

func TestARenameIsOneChange(t *testing.T) {
	for phrase, c := range map[string]struct {
		edits []edit
		want  []string
	}{
		"a model, with its rate and presets": {[]edit{renameModel}, []string{"renamed models.milan mil_a100 milan"}},
		"a server, with its queues":          {[]edit{renameServer}, []string{"renamed servers.pbs06 pbs05a pbs06"}},
		"a queue that has statuses":          {[]edit{renameQueue(5, "week")}, []string{"renamed queues.week@pbs05a gpu_long week"}},
		"a queue that is edited too": {[]edit{walltime("gpu_normal", 16), renameQueue(0, "a100")}, []string{
			"renamed queues.a100@pbspl4 gpu_normal a100", "changed queues.a100@pbspl4.limits.max_walltime 24 h 16 h",
		}},
		"an unlike queue in a retired one's place": {[]edit{dropQueue("gpu_wide@pbs05a"), addQueue("short", 5)}, []string{"removed", "added"}},
	} {
		var got []string
		for _, change := range revise.Compare(cabeus(t), cabeus(t, c.edits...)).Changes {
			if change.Kind == revise.Added || change.Kind == revise.Removed {
				got = append(got, string(change.Kind))
			} else {
				got = append(got, fmt.Sprintf("%s %s %s %s", change.Kind, change.Path, change.Old, change.New))
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", phrase, diff)
		}
	}
}
