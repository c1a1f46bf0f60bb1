//go:build slurm

package slurmlab

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// listener stands in for a portal. It refuses every job, so that Slurm is left with none.
type listener chan hook.Submission

func startListener(t *testing.T) listener {
	heard := make(listener, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var submission hook.Submission
		if err := json.NewDecoder(r.Body).Decode(&submission); err != nil {
			t.Error(err)
		}
		heard <- submission
		_ = json.NewEncoder(w).Encode(hook.Answer{Refused: true})
	}))
	t.Cleanup(server.Close)
	installFilter(t, server.URL, "token")
	return heard
}

// hear runs a command. Asked is false if Slurm refused an option before it ran the filter.
func (heard listener) hear(cmd *exec.Cmd) (submission hook.Submission, asked bool, printed string) {
	text, _ := cmd.CombinedOutput()
	select {
	case submission = <-heard:
		asked = true
	default:
	}
	return submission, asked, string(text)
}

// asUser runs another of Slurm's commands as sbatch is run.
func asUser(program string, args ...string) *exec.Cmd {
	cmd, model := exec.Command(program, args...), sbatch("")
	cmd.Dir, cmd.SysProcAttr = model.Dir, model.SysProcAttr
	return cmd
}

// sureOf returns what an estimate vouches for, or nil.
func sureOf(c estimate.Check) *estimate.Report {
	if !c.OK() || c.Has(job.CodeUncertain) || c.Has(oddCPUs) {
		return nil
	}
	report := c.Report(false, func() []*site.Site { return nil })
	report.Findings = nil
	return &report
}

// samePrice fails if the filter's arguments get another price than the source, or none unless mayBeUnsure.
func (heard listener) samePrice(t *testing.T, cmd *exec.Cmd, source job.Source, mayBeUnsure bool) {
	source.Env = os.Environ()
	want := sureOf(estimate.Source(lab, source, monday))
	submission, asked, printed := heard.hear(cmd)
	if !asked {
		if want != nil {
			t.Errorf("the portal was not asked: %s", printed)
		}
		return
	}
	check := estimate.Source(lab, job.Source{Script: "#!/bin/sh\ntrue\n", Args: submission.Args}, monday)
	switch got := sureOf(check); {
	case got == nil && want != nil && !mayBeUnsure:
		t.Errorf("%q has no sure price: %s", submission.Args, check.Findings[0].Message)
	case want != nil && !check.OK():
		t.Errorf("%q is said to have a fault: %s", submission.Args, check.Findings[0].Message)
	case got != nil && want != nil:
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q is priced otherwise:\n%s", submission.Args, diff)
		}
	case got != nil:
		// The filter sees what Slurm made of an odd spelling, so only Slurm can judge it.
		t.Setenv("SLURM_CONF", inDir("$DIR/slurm.conf"))
		if id, refusal := submit(t, source.Script); refusal == "" && estimated(&check.Estimate) != allocated(t, id) {
			t.Errorf("%q is estimated as %+v, and Slurm gave %+v", submission.Args, estimated(&check.Estimate), allocated(t, id))
		}
	}
}

func TestTheFilterGetsThePriceOfTheScript(t *testing.T) {
	heard := startListener(t)
	compare := func(t *testing.T, lines string, mayBeUnsure bool) {
		script := "#!/bin/bash\n" + lines + "\ntrue\n"
		heard.samePrice(t, sbatch(script), job.Source{Script: script}, mayBeUnsure)
	}
	d := dice{rand.New(rand.NewPCG(*seed, 1))}
	for range *requests {
		options := words(randomOptions(d.Rand), d.pick("|-t 90|-t 1:30:01|-t 1-0|-t 0-5:7"), d.rarely(4, "-a 1-9:2%2|-a 0,5,7-9"), d.rarely(4, "-q lowprio|-q gpu"))
		t.Run(options, func(t *testing.T) { compare(t, "#SBATCH "+options, false) })
		if program := d.pick("|||salloc|srun"); program != "" && !strings.Contains(options, "-a ") {
			t.Run(program+" "+options, func(t *testing.T) {
				cmd := asUser(program, strings.Fields(options+" true")...)
				heard.samePrice(t, cmd, job.Source{Script: "#!/bin/bash\n#SBATCH " + options}, false)
			})
		}
	}
	for _, spelling := range spellings {
		rivals := strings.Contains(spelling, "--hint") && strings.Contains(spelling, "-per-core")
		t.Run(spelling, func(t *testing.T) { compare(t, "#SBATCH "+strings.ReplaceAll(spelling, "|", "\n#SBATCH "), rivals) })
	}
	// sbatch turns some of these into options that the portal does not predict, such as --mincpus.
	for _, lines := range otherSchedulersLines {
		t.Run(lines, func(t *testing.T) { compare(t, lines, true) })
	}
	// The filter cannot tell which of two rival options a variable set.
	for _, c := range variablesAndDirectives {
		t.Run(c.variable+" "+c.directives, func(t *testing.T) {
			name, value, _ := strings.Cut(c.variable, "=")
			t.Setenv(name, value)
			compare(t, "#SBATCH "+c.directives, true)
		})
	}
}

func TestTheFilterKnowsEveryOptionOfTheManualPages(t *testing.T) {
	heard := startListener(t)
	// The filter asks nothing about a job with one of these.
	tried := []string{"--uid", "--jobid", "--no-allocate"}
	carried := 0
	for _, program := range []string{"sbatch", "salloc", "srun"} {
		for _, heading := range optionHeading.FindAllStringSubmatch(manual(t, program), -1) {
			if slices.Contains(tried, heading[2]) {
				continue
			}
			tried = append(tried, heading[2])
			for _, value := range []string{"=1", "", "=none", "=block"} {
				cmd := asUser(program, heading[2]+value, "/bin/true")
				if program == "sbatch" {
					cmd = sbatch("#!/bin/sh\n", heading[2]+value)
				}
				submission, asked, printed := heard.hear(cmd)
				namesFile := slices.Contains([]string{"--bb", "--bbf", "--nodefile"}, heading[2])
				withheld := slices.Contains(submission.Args, "--withheld="+heading[2][2:])
				if !cmd.ProcessState.Exited() || asked && withheld != namesFile {
					t.Errorf("%s %s became %q (%s): %s", program, heading[2], submission.Args, cmd.ProcessState, printed)
				}
				if asked {
					carried++
					break
				}
			}
		}
	}
	if t.Logf("%d of %d options reached the filter", carried, len(tried)); carried < 100 {
		t.Error("that is too few")
	}
}

func TestTheFilterSendsOnlyWhatBearsOnTheCharge(t *testing.T) {
	heard := startListener(t)
	const odd = "it's \"x\":\"set\",\"time\":\"9\" $(touch ran) `touch ran`; \\ %s &a=b\n\xff\x1b[2J"
	t.Setenv("SBATCH_EXPORT", "KEY=secret")
	cmd := sbatch("", "-J", odd, "--comment", odd, "--wrap", odd+strings.Repeat("x", 100_000), "-o", odd, "--mail-user", odd, "-A", odd, "-t", "5", "--test-only")
	got, _, printed := heard.hear(cmd)
	want := hook.Submission{Args: []string{"--account=" + strings.ToValidUTF8(odd, "\uFFFD"), "--time=00:05:00"}, Trial: true}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("sbatch printed %q, and the portal heard:\n%s", printed, diff)
	}

	got, _, printed = heard.hear(asUser("srun", "--gres=gpu:a100:2", "--mem=0", "--export=KEY=secret", "program", "--time=9", odd))
	want = hook.Submission{Args: []string{"--gres=gpu:a100:2", "--mem=0"}, Account: "physics"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("srun printed %q, and the portal heard:\n%s", printed, diff)
	}
}
