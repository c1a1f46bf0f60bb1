package slurm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

// The spellings are those that the sources of Slurm 22.05 and 26.05 give each option.
func TestAFiltersOptionsBecomeArgumentsOfSbatch(t *testing.T) {
	for name, c := range map[string]struct{ set, want string }{
		"GPUs in 22.05":                       {"gres=gres:gpu:a100:2,gres:tmpfs:1G", "--gres=gpu:a100:2,tmpfs:1G"},
		"GPUs in 26.05":                       {"gres=gres/gpu:2,gres/shard:1", "--gres=gpu:2,shard:1"},
		"all of a node's memory":              {"mem=0?", "--mem=0"},
		"whole nodes for srun in 26.05":       {"exclusive=allocation", "--exclusive=exclusive"},
		"both names of one option":            {"ntasks-per-node=4 tasks-per-node=4 cluster=a", "--ntasks-per-node=4 --clusters=a"},
		"a flag that is not predicted":        {"contiguous=?", "--contiguous"},
		"a partition named like a flag":       {"partition=set account=unset", "--partition=set --account=unset"},
		"what does not bear on a charge":      {"job-name=a wrap=b comment=c export=d argv=e nice=1 hold=set mail-user=f", ""},
		"the options of a step":               {"pty=set whole=set wait=1 no-shell=set async=set", ""},
		"a file's name":                       {"nodefile=?", "--withheld=nodefile"},
		"a plugin's option":                   {"spank:container-image=?", "--withheld=container-image"},
		"an option of a later Slurm":          {"qubits=3", "--withheld=qubits"},
		"rivals, of which a variable set one": {"hint=nomultithread threads-per-core=2", "--hint=nomultithread --withheld=threads-per-core"},
	} {
		var set []slurm.FilterOption
		for option := range strings.FieldsSeq(c.set) {
			name, value, _ := strings.Cut(option, "=")
			set = append(set, slurm.FilterOption{Name: name, Value: value})
		}
		if diff := cmp.Diff(c.want, strings.Join(slurm.FilterArgs(set), " ")); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAFilterSendsNoPrivateValue(t *testing.T) {
	for name := range strings.FieldsSeq("wrap comment export export-file extra job-name mail-user chdir output error input nodefile bb bbf container") {
		if slices.Contains(slurm.FilterValues(), name) {
			t.Errorf("the value of --%s is sent", name)
		}
	}
}

func TestAWithheldOptionIsDoubtedUnlessItIsAKnownPlugins(t *testing.T) {
	s := &site.Site{Rules: site.Rules{PluginOptions: []string{"x11-forward", "licence="}}}
	for name, doubted := range map[string]bool{"qubits": true, "nodefile": true, "mem": true, "container-image": false, "x11-forward": false, "licence": false} {
		findings := slurm.New(s).Read(job.Source{Args: []string{"--time=5", "--withheld=" + name}}).Findings
		if doubted != (len(findings) == 1 && findings[0].Code == job.CodeUncertain) || job.HasError(findings) {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func TestAFiltersJobGoesToItsOwnCluster(t *testing.T) {
	s, err := sitefile.Load("../../../examples/sites/slurm-lab.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s.Servers = append(s.Servers, site.Server{Name: "east"})
	model, queue := s.Models[0], s.Queues[0]
	model.Server, queue.Server = "east", "east"
	s.Models, s.Queues = append(s.Models, model), append(s.Queues, queue)
	scheduler := slurm.New(s)
	for _, option := range []string{"--time=5", "--partition=" + queue.Name} {
		reading := scheduler.Read(job.Source{Args: []string{option}})
		if placed := scheduler.Place(scheduler.FromHook(reading, "east").Request); placed.Server != "east" {
			t.Errorf("%s goes to %q: %v", option, placed.Server, placed.Findings)
		}
		for _, cluster := range []string{"", "west"} {
			if found := scheduler.FromHook(reading, cluster).Findings; len(found) != 1 || found[0].Code != job.CodeUncertain {
				t.Errorf("%s on %q: %v", option, cluster, found)
			}
		}
	}
}
