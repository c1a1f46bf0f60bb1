package collector_test

import (
	"regexp"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
)

// plant replaces what a pattern matches, and fails the test if that is nothing.
func plant(t *testing.T, text, pattern, with string) string {
	t.Helper()
	planted := regexp.MustCompile(pattern).ReplaceAllString(text, with)
	if planted == text {
		t.Fatalf("nothing matches %s", pattern)
	}
	return planted
}

func (r *rig) wantNothingPrivateSent() {
	r.t.Helper()
	if leak := regexp.MustCompile(`.{0,60}(PRIVATE|PBS_O_|/).{0,60}`).FindString(r.sent.String()); leak != "" {
		r.t.Errorf("the portal was sent %s", leak)
	}
}

func TestPBSEnvironmentsAndPathsStayOnTheCluster(t *testing.T) {
	r := pbsRig(t)
	jobs := capture("listing", "qstat-f-t.json.gz")
	jobs = plant(t, jobs, `("Variable_List":\s*\{)`, "$1\n\t\t\t\t\"API_KEY\":\t\"PRIVATE\",\n\t\t\t\t\"comment\":\t\"PRIVATE\",")
	jobs = plant(t, jobs, `("(?:Submit_arguments|Output_Path|Error_Path|jobdir)":\s*")`, "${1}PRIVATE")
	jobs = plant(t, jobs, `Not Running: `, "Not Running: cannot read /home/PRIVATE/job.sh ")
	jobs = plant(t, jobs, `("select":\s*"2:)`, "${1}image=/home/PRIVATE/a.sif:")
	r.replay("qstat", jobs)
	r.replay("pbsnodes", plant(t, capture("listing", "pbsnodes-av.json.gz"), `("state":\s*"offline",)`, "$1\n\t\t\t\"comment\":\t\"no /mnt/PRIVATE\","))
	log := plant(t, ended(1, 1), `jobname=train`, "jobname=/home/PRIVATE/train Output_Path=host:/home/PRIVATE/out")
	r.write("20261225", plant(t, log, `select=1:`, `select=1:image=/home/PRIVATE/a.sif:`))
	r.collect()
	same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
	// The rest of the select is still there to price.
	same(t, "9.465", r.ledger()[0].Amount.String())
	s, _ := r.Catalog.Site("cabeus", r.Now())
	same(t, "605.76", must(r.Cluster.Jobs(t.Context(), access.Viewer{}, s, cluster.Filter{Search: "10"})).Jobs[0].AtMost.Value.String())

	r.standIn("qstat", "echo cannot open /home/PRIVATE/.pbs >&2; exit 1")
	r.wantFailure("cannot open /home/PRIVATE/.pbs")
	same(t, true, strings.Contains(r.feed("pbspl4").Failure, "cannot open"))
	r.wantNothingPrivateSent()
}

func TestSlurmCommandsAndPathsStayOnTheCluster(t *testing.T) {
	r := slurmRig(t)
	const typed = `("(?:command|comment|current_working_directory|standard_\w+|working_directory|submit_line|script|std(?:in|out|err)\w*|extra)":\s*")`
	jobs := plant(t, capture("listing", "24.11-squeue.json.gz"), typed, "${1}PRIVATE")
	r.replay("squeue", plant(t, jobs, `"train-llm"`, `"python /home/PRIVATE/train.py"`))
	r.replay("sacct", plant(t, capture("accounting", "24.11-sacct.json.gz"), typed, "${1}PRIVATE"))
	r.collect()
	same(t, []int{16, 36, 8, 15}, r.counts("lab"))
	same(t, true, len(r.ledger()) > 0 && r.sent.has(`"python …"`))
	r.wantNothingPrivateSent()
}

func TestOnlyTheResourceOptionsOfASubmitLineLeaveTheCluster(t *testing.T) {
	r := slurmRig(t)
	runs := plant(t, capture("accounting", "24.11-sacct.json.gz"), `--wrap `, "--export=KEY=PRIVATE --comment PRIVATE --wrap PRIVATE ")
	r.replay("sacct", plant(t, runs, `--wrap PRIVATE sleep`, "job.sh --constraint=PRIVATE"))
	r.collect()
	same(t, true, r.sent.has(`"options":"--cpus-per-task=5 --mem=10G","options_whole":true`))
	r.wantNothingPrivateSent()
}
