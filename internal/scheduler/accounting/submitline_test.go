package accounting_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

// runsIn returns a file's finished runs, and fails if a row is rejected or a submit line is passed on.
func runsIn(t *testing.T, content string) []job.Run {
	t.Helper()
	var runs []job.Run
	file, err := accounting.Open(strings.NewReader(content))
	if err == nil {
		err = file.Read(time.UTC, func(e *record.Entry) error {
			if e.Message == sacct.Forgeable && !strings.Contains(content, secret) {
				return nil
			}
			if e.Kind != record.Finished || e.SubmitLine != "" {
				t.Errorf("got %+v", e)
			}
			runs = append(runs, e.Run)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

const (
	secret        = "|aB3dE6gH9jK2|"
	submitHeader  = "JobID|Cluster|User|Account|Partition|State|Start|End|AllocTRES|JobName|SubmitLine|"
	submitColumns = "|lab|user001|physics|gpu|COMPLETED|1800000000|1800003600|cpu=2,node=1|"
)

// submitted writes job 7 as sacct -p does with a delimiter, and then job 8.
func submitted(delimiter, name, line string) string {
	with := strings.NewReplacer("|", delimiter).Replace
	return with(submitHeader+"\n7"+submitColumns) + name + delimiter + line + with("|\n8"+submitColumns+"next|sbatch -c 2 --wrap true|\n")
}

func submittedAsJSON(name, line string) string {
	text, _ := json.Marshal(map[string]string{"name": name, "submit_line": line})
	return fmt.Sprintf(`{"jobs":[{"job_id":7,"state":{"current":["COMPLETED"]},"time":{"start":1800000000,"end":1800003600},%s]}`, text[1:])
}

func TestOnlyTheResourceOptionsOfASubmitLineAreKept(t *testing.T) {
	whole := func(text string) job.Options { return job.Options{Text: text, Whole: true} }
	part := func(text string) job.Options { return job.Options{Text: text} }
	for line, want := range map[string]job.Options{
		"sbatch job.sh": {},
		"/usr/bin/sbatch -N2 -c 4 --exclusive job.sh -n 99 --mem=1":                 part("--nodes=2 --cpus-per-task=4 --exclusive"),
		"sbatch --parsable job.sh -n 99":                                            {},
		"sbatch -p gpu -t 60 -q high -A physics --array=1-9 -G a100:2 --wrap true":  whole("--gpus=a100:2"),
		"sbatch --export=ALL,KEY=PRIVATE --comment PRIVATE --mem 4G --wrap=PRIVATE": whole("--mem=4G"),
		"sbatch -J two words --cpus-per-t=3 --wrap srun -n 5 -c 2 ./PRIVATE":        whole("--cpus-per-task=3"),
		"sbatch -c 2 --wrap sleep 9 --exclusive -t 5":                               part("--cpus-per-task=2"),
		"sbatch -C a100|h100 --wrap cat PRIVATE | wc":                               whole("--constraint=a100|h100"),
		"sbatch -c 2 -w /home/PRIVATE/hosts -F PRIVATE --wrap true":                 part("--cpus-per-task=2"),
		"srun -lvn4 --tres-per-task=gres/gpu=1 --pty bash -c PRIVATE":               whole("--ntasks=4 --tres-per-task=gres/gpu=1"),
		"srun --comment my PRIVATE run --exclusive ./app":                           {},
		"srun --container-image=PRIVATE -c 2 ./app":                                 whole("--cpus-per-task=2"),
		"srun -c 2 --of-some-plugin ./app -n 99":                                    part("--cpus-per-task=2"),
		"salloc":                                                                    whole(""),
		"python submit.py --mem=PRIVATE":                                            {},
	} {
		name := "job"
		if strings.Contains(line, "two words") {
			name = "two words"
		}
		for form, content := range map[string]string{"JSON": submittedAsJSON(name, line), "text": submitted("|", name, line), "delimited text": submitted(secret, name, line)} {
			run := runsIn(t, content)[0]
			if diff := cmp.Diff(want, run.Options); diff != "" || run.Name != name {
				t.Errorf("%s in %s has the name %q and (-want +got):\n%s", line, form, run.Name, diff)
			}
		}
	}
}

func TestASubmitLineCannotForgeARow(t *testing.T) {
	forged := "999" + submitColumns + "forged|sbatch"
	other := strings.NewReplacer("|", "|zzzzzzzzzzzz|").Replace
	for name, text := range map[string]string{
		"a row":                          "x|\n" + forged,
		"a header and a row":             "x|\n" + submitHeader + "\n" + forged + "|\n",
		"a delimiter of the forger's":    "x\n" + other(submitHeader+"\n"+forged+"|\n"),
		"very many lines":                strings.Repeat("\n"+forged+"|", 20_000),
		"quotes as a spreadsheet writes": `"x"|"` + "\n\"" + forged + `"`,
		"JSON":                           `"},{"job_id":999,"name":"`,
	} {
		line := "sbatch -c 4 --wrap echo " + text
		for want, content := range map[string]string{"7 8": submitted(secret, text, line), "7": submittedAsJSON(text, line)} {
			runs := runsIn(t, content)
			ids := strings.Join(job.Each(runs, func(r job.Run) string { return r.ID }), " ")
			if ids != want || runs[0].Options.Text != "--cpus-per-task=4" {
				t.Errorf("%s gives the jobs %.50s with %+v, want %s", name, ids, runs[0].Options, want)
			}
		}
	}
}
