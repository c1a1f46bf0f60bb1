//go:build slurm

package slurmlab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const recordedReports = "../scheduler/slurm/sreport/testdata"

// pastJobs are given their billing by Slurm, and then moved in its database to the hours around 10 March 2025.
var pastJobs = []struct {
	account, user, options string
	start, length, paused  time.Duration
}{
	{"optics", "user001", "-p smt -c 2 --mem=2G", 10 * time.Hour, 2 * time.Hour, 0},
	{"optics", "user001", oneA100, -2 * time.Hour, 5 * time.Hour, 0},
	{"optics", "user002", oneA100, 22 * time.Hour, 5 * time.Hour, 0},
	{"optics", "user002", oneA100, 6 * time.Hour, time.Hour, 0},
	{"lasers", "user002", oneA100 + " -q lowprio", 8 * time.Hour, 2*time.Hour + 20*time.Second, 0},
	{"lasers", "user001", oneA100, 12 * time.Hour, 3 * time.Hour, time.Hour},
	{"chemistry-of-stars", "user001", "-p smt -c 2 --mem=8G", time.Hour, 20 * time.Minute, 0},
}

const oneA100 = "-p gpu --gres=gpu:a100:1 -c 4 --mem=64G"

var reportOptions = map[string]string{
	"seconds.txt":          "-P -t seconds -T billing,gres/gpu,cpu cluster AccountUtilizationByUser",
	"no-header.txt":        "-nP -t seconds -T billing,gres/gpu cluster AccountUtilizationByUser",
	"default.txt":          "cluster AccountUtilizationByUser",
	"cpu.txt":              "-p -t SecPer cluster AccountUtilizationByUser",
	"gpu.txt":              "-P -t seconds -T gres/gpu cluster AccountUtilizationByUser tree",
	"hours.txt":            "-t hours -T billing cluster AccountUtilizationByUser tree format=Account%-30,Login,Used",
	"percent.txt":          "-P -t percent -T billing cluster AccountUtilizationByUser",
	"fixed-no-header.txt":  "-n -T billing cluster AccountUtilizationByUser accounts=optics",
	"by-user.txt":          "-P -T billing cluster UserUtilizationByAccount",
	"by-user-bare.txt":     "-np -T billing cluster UserUtilizationByAccount",
	"by-user-fixed.txt":    "-n -T billing cluster UserUtilizationByAccount accounts=optics,lasers",
	"without-logins.txt":   "-P -t seconds -T billing cluster AccountUtilizationByUser format=Account,Used",
	"cpu-no-header.txt":    "-nP -t seconds cluster AccountUtilizationByUser",
	"top-users-report.txt": "-P user TopUsage",
}

// The tests of the reader and of reconciling rest on these reports.
func TestSreportPrintsTheRecordedReports(t *testing.T) {
	shell := func(line string) string {
		printed, err := exec.Command("sh", "-c", inDir("export TZ=UTC; "+line)).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, printed)
		}
		return string(printed)
	}
	sql := func(statement string) string {
		return shell(`mariadb --no-defaults --socket=$DIR/db.sock -N slurm_acct_db -e "` + statement + `"`)
	}
	awaitRecord := func(id, condition string) {
		if err := await(condition, func() bool { return sql("SELECT 1 FROM lab_job_table WHERE id_job = "+id+" AND "+condition) != "" }); err != nil {
			t.Error(err)
		}
	}
	shell("sacctmgr -i add account optics,chemistry-of-stars && sacctmgr -i add account lasers Parent=optics")
	shell("sacctmgr -i add user user001,user002 Account=optics,lasers,chemistry-of-stars")
	t.Cleanup(func() { shell("sacctmgr -i delete user user001,user002") })
	midnight := time.Date(2025, time.March, 10, 0, 0, 0, 0, time.UTC)
	for i, j := range pastJobs {
		var id string
		t.Run("", func(t *testing.T) {
			id, _ = submit(t, "", append(strings.Fields(j.options), "-t", "600", "--wrap", "true")...)
			awaitRecord(id, "id_qos > 0 AND time_start > 0")
		})
		awaitRecord(id, "time_end > 0")
		start := midnight.Add(j.start).Unix()
		paused := int64(j.paused.Seconds())
		association := sql(fmt.Sprintf("SELECT id_assoc FROM lab_assoc_table WHERE acct = '%s' AND user = '%s'", j.account, j.user))
		sql(fmt.Sprintf("UPDATE lab_job_table SET id_job = %d, account = '%s', id_assoc = %s, state = 3, time_submit = %d, time_eligible = %[4]d, "+
			"time_start = %[4]d, time_end = %d, time_suspended = %d WHERE id_job = %s",
			900001+i, j.account, association, start, start+int64(j.length.Seconds()), paused, id))
		sql(fmt.Sprintf("INSERT INTO lab_suspend_table SELECT job_db_inx, id_assoc, %d, %d FROM lab_job_table WHERE time_suspended > 0 AND id_job = %d",
			start+60, start+60+paused, 900001+i))
	}
	sql(fmt.Sprintf("UPDATE lab_event_table SET time_start = %d WHERE node_name = '' AND time_end = 0", midnight.AddDate(0, 0, -2).Unix()))
	shell("sacctmgr -i rollup 2025-03-09 2025-03-12")

	printed := map[string]string{
		"sacct.txt": shell("SLURM_TIME_FORMAT=%s sacct -a -X -D -P -S 2025-03-09 -E 2025-03-12 -o JobID,Cluster,User,Account,Partition,QOS,State,Start,End,ElapsedRaw,NodeList,AllocTRES"),
	}
	for name, options := range reportOptions {
		printed[name] = shell("sreport " + options + " start=2025-03-10 end=2025-03-11")
	}
	for name, text := range printed {
		if *recordIn != "" {
			if err := os.WriteFile(filepath.Join(*recordIn, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		recorded, err := os.ReadFile(filepath.Join(recordedReports, name))
		// Which node a job gets depends on the tests before it.
		if diff := cmp.Diff(string(recorded), text); err != nil || diff != "" && name != "sacct.txt" {
			t.Errorf("%s: %v (-recorded +printed):\n%s", name, err, diff)
		}
	}
}
