//go:build slurm

package slurmlab

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

func TestAJobsNameForgesARowOnlyWhereTheReaderWarnsOfIt(t *testing.T) {
	const name = "x|\n999|lab|nobody|physics|smt|normal|COMPLETED|0:0|1700000000|1700000000|1700000000|1700000060|60|00:00:00|01:00:00||smt1|cpu=2,node=1||||||||y"
	var id string
	t.Run("the job", func(t *testing.T) {
		var refusal string
		id, refusal = submit(t, "", "--job-name", name, "--partition=smt", "--time=1", "--wrap", "true")
		if refusal != "" {
			t.Fatal(refusal)
		}
		if err := await("the job's start to be recorded", func() bool {
			printed, _ := output("sacct -X -P -o State,JobName -j " + id)
			return strings.Contains(printed, "RUNNING|x")
		}); err != nil {
			t.Fatal(err)
		}
	})
	recommended := strings.Replace(sacct.Command, "-S FROM -E TO", "-j "+id, 1)
	plain := strings.Replace(recommended, `--delimiter="|$(mktemp -u XXXXXXXXXXXX)|"`, "", 1)
	for line, want := range map[string][]string{
		recommended:                              {name},
		"sacct --local -a -X -D --json -j " + id: {name},
		plain:                                    {sacct.Forgeable, "x", "y"},
	} {
		var printed []byte
		if err := await("the accounting", func() bool {
			printed, _ = exec.Command("sh", "-c", line).Output()
			return bytes.Contains(printed, []byte("CANCELLED"))
		}); err != nil {
			t.Fatalf("%v:\n%s", err, printed)
		}
		var got []string
		file, err := accounting.Open(bytes.NewReader(printed))
		if err == nil {
			err = file.Read(time.UTC, func(e *record.Entry) error {
				// Slurm 22.05 lists every job in its JSON.
				if e.Message != "" || e.Run.ID == id || e.Run.ID == "999" && e.Run.Name == "y" {
					got = append(got, e.Message+e.Run.Name)
				}
				return nil
			})
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q and %v, want %q", line, got, err, want)
		}
	}
}
