package job

import "testing"

func TestAnIDIsReadAsTheSchedulersPrintIt(t *testing.T) {
	for want, texts := range map[PrintedID][]string{
		{Number: "6"}:                                {"6", " 6\n", "6[]", "6[1-4]", "6[].*", "train.sh.o6", "Job Id: 6"},
		{Number: "6", Server: "pbspl4"}:              {"6.pbspl4", "6[].pbspl4", "6[].pbspl4.example.org", "6.pbspl4@pbspl4", "6.pbspl4.OU", "qsub: waiting for job 6.pbspl4 to start"},
		{Number: "6", Server: "pbs"}:                 {"6.pbs*", "6[].pbs*   train   user001   0 B gpu_normal"},
		{Number: "6", Task: "[3]", Server: "pbspl4"}: {"6[3].pbspl4"},
		{Number: "12"}: {
			"Submitted batch job 12", "salloc: Granted job allocation 12", "srun: job 12 queued and waiting for resources", "JobId=12",
			"12_[4-8]", "12_[4-8%2]", "12_[1,3,5-", "12_*", "   12   gpu   train   user001  R   0:05",
		},
		{Number: "12", Server: "lab"}:             {"Submitted batch job 12 on cluster lab", "12;lab"},
		{Number: "12", Task: "_3"}:                {"12_3"},
		{Number: "12", Task: "+0"}:                {"12+0"},
		{Number: "12", Task: "_3", Server: "out"}: {"slurm-12_3.out"},
		{Number: "12", Server: "batch"}:           {"12.batch"},
		{}:                                        {"", "train", "3d_flow", "run 12", "2027_final", "resnet50"},
	} {
		for _, text := range texts {
			if got, found := ParsePrintedID(text); got != want || found != (want != PrintedID{}) {
				t.Errorf("%q gives %+v, %v; want %+v", text, got, found, want)
			}
		}
	}
}
