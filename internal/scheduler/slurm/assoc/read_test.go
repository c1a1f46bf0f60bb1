package assoc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/assoc"
)

func TestColumnsAreFoundByTheirHeadings(t *testing.T) {
	want := []assoc.Association{
		{Cluster: "lab", Account: "physics", Parent: "root", GrpJobs: job.Some(0), GrpSubmit: job.Some(40), QoS: []string{"normal"}},
		{Cluster: "lab", Account: "physics", User: "ada", Partition: "gpu", QoS: []string{"gpu", "normal"}},
	}
	for name, text := range map[string]string{
		"with -P": "Cluster|Account|Par Name|User|Partition|GrpJobs|GrpSubmit|QOS\nlab|physics|root|||0|40|normal\nlab|physics||ada|gpu|||gpu,normal\n",
		"with -p, in another order": "User|Account|Share|Cluster|ParentName|Partition|QOS|GrpSubmit|GrpJobs|\n" +
			"|physics|1|lab|root||normal|40|0|\nada| physics|1|lab||gpu|gpu,normal|||\n",
	} {
		got, err := assoc.Read(setting.File{Name: "list", Text: text})
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestAListThatCannotBeReadIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "list:1: this is not the output of sacctmgr",
		"Account|User\nphysics|ada|gpu\n":    "list:2: the row has 3 fields, and the header 2",
		"Account|User\n|ada\n":               "list:2: the row has no account",
		"Account|User|GrpJobs\nphysics||x\n": "is not a number of jobs",
	} {
		if _, err := assoc.Read(setting.File{Name: "list", Text: text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
