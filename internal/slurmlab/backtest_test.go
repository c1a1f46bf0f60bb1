//go:build slurm

package slurmlab

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/usage/backtest"
)

// backtested runs the command that the portal recommends for some jobs, once all of them have reached the database.
func backtested(t *testing.T, ids []string) backtest.Report {
	t.Helper()
	line := strings.Replace(sacct.RequestsCommand, "-S FROM -E TO", "-j "+strings.Join(ids, ","), 1)
	var printed []byte
	if err := await("the accounting", func() bool {
		printed, _ = exec.Command("sh", "-c", line).Output()
		return bytes.Count(printed, []byte("|CANCELLED")) >= len(ids) && bytes.Count(printed, []byte("|sbatch --parsable")) >= len(ids)
	}); err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	tally := backtest.NewTally(lab)
	if err := tally.AddFile(bytes.NewReader(printed), func(e *record.Entry) { t.Error(e.Message) }); err != nil {
		t.Fatal(err)
	}
	return tally.Report()
}

// Each request is made in a script, whose record has only totals, and on a submit line that tries to forge a row.
func TestTheBacktestFindsNoRandomRequestWrong(t *testing.T) {
	const forgery = "true |\n999|lab|nobody|physics|smt|normal|COMPLETED|1800000000|1800000000|1800000060|60|01:00:00||smt1|cpu=2,node=1|||x|sbatch"
	random := rand.New(rand.NewPCG(*seed, 1))
	var scripts, lines []string
	start := func(ids *[]string, script string, args ...string) {
		t.Run("", func(t *testing.T) {
			if id, refusal := submit(t, script, args...); refusal == "" && startsSoon(id) {
				*ids = append(*ids, id)
			}
		})
	}
	for range *requests / 2 {
		options := randomOptions(random)
		start(&scripts, "#!/bin/bash\n#SBATCH "+options+"\ntrue\n")
		start(&lines, "", append(strings.Fields(options), "--wrap", forgery)...)
	}
	for kind, ids := range map[string][]string{"scripts": scripts, "submit lines": lines} {
		got := backtested(t, ids)
		t.Logf("%s: %+v", kind, got.Counted)
		if got.Runs != len(ids) || got.Wrong > 0 || kind == "submit lines" && got.UnknownRequest > 0 {
			t.Errorf("%d %s give %+v", len(ids), kind, got)
		}
	}
}

// startsSoon is false for a job that Slurm accepts and never starts.
func startsSoon(id string) bool {
	for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if shown, _ := output("scontrol --oneliner show job " + id); allocatedTRES.MatchString(shown) {
			return true
		}
	}
	return false
}
