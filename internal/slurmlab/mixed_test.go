//go:build slurm

package slurmlab

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"gpuportal/internal/scheduler/slurm/slurmconf"
)

// mixedConf starts the slurm.conf of each drawn cluster. Its ports and its database are not the lab's, so no other test sees it.
const mixedConf = `ClusterName=mixed
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=6827
SlurmUser=root
StateSaveLocation=$DIR/mixed/state
SlurmctldPidFile=$DIR/mixed/slurmctld.pid
AuthInfo=socket=$DIR/munge.sock
MessageTimeout=100
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=6829
AccountingStoragePass=$DIR/munge.sock
SlurmdParameters=config_overrides
SlurmdTimeout=0
ResumeProgram=/bin/true
ResumeRate=0
ResumeTimeout=60000
SuspendProgram=/bin/true
SuspendTime=86400
NodeName=DEFAULT State=CLOUD
NodeName=last[1-2] NodeAddr=127.0.0.1 CPUs=1 RealMemory=1000000
PartitionName=last Nodes=last[1-2] MaxMemPerNode=1000000
`

func must(t *testing.T, steps ...func() error) {
	t.Helper()
	for _, step := range steps {
		if err := step(); err != nil {
			t.Fatal(err)
		}
	}
}

func write(name, text string) func() error {
	return func() error { return os.WriteFile(inDir(name), []byte(inDir(text)), 0o644) }
}

// inCopies writes lines out once for each of some copies of the cluster.
func inCopies(lines, copies []string) string {
	var text strings.Builder
	for _, name := range copies {
		text.WriteString(strings.ReplaceAll(strings.Join(lines, "\n"), copyMark, name) + "\n")
	}
	return text.String()
}

// conf returns the lines of slurm.conf that were drawn.
func (s settings) conf(copies ...string) string {
	return strings.Join(strings.Fields(strings.Join(s.cluster, " ")), "\n") + "\n" + inCopies(s.hardware, copies)
}

// startMixed points Slurm's commands at a database of the test's own, which knows one user and every kind of GPU.
func startMixed(t *testing.T, sample settings) {
	t.Setenv("SLURM_CONF", inDir("$DIR/mixed/slurm.conf"))
	if listens("tcp", "127.0.0.1:6829") {
		return
	}
	labs, err := os.ReadFile("conf/slurmdbd.conf")
	if err != nil {
		t.Fatal(err)
	}
	must(t, run("mkdir $DIR/mixed"),
		write("$DIR/mixed/slurm.conf", mixedConf),
		write("$DIR/mixed/slurmdbd.conf", string(labs)+"DbdPort=6829\nStorageLoc=mixed\nPidFile=$DIR/mixed/slurmdbd.pid\n"),
		run("chmod 600 $DIR/mixed/slurmdbd.conf"),
		daemon("slurmdbd -D", "tcp", "127.0.0.1:6829"),
		run("sacctmgr -i add cluster mixed"),
		run("sacctmgr -i add account physics"),
		run("sacctmgr -i add user nobody Account=physics QOS=normal DefaultQOS=normal"))
	defer startController(t, settings{cluster: sample.cluster}, nil)()
	must(t, awaitGPUs)
}

// addQoS returns the listing of the cluster's QoS.
func addQoS(t *testing.T, s settings) string {
	names := []string{"normal"}
	for _, qos := range s.qos {
		must(t, run("sacctmgr -i add qos "+qos))
		names = append(names, strings.Fields(qos)[0])
	}
	if len(s.qos) > 0 {
		must(t, run("sacctmgr -i modify user nobody set QOS="+strings.Join(names, ",")))
	}
	listing, err := output(slurmconf.ShowQoS + " " + strings.Join(names, ","))
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

// startController runs an empty cluster until stop is called.
func startController(t *testing.T, s settings, copies []string) (stop func()) {
	must(t, func() error { return os.RemoveAll(inDir("$DIR/mixed/state")) },
		write("$DIR/mixed/slurm.conf", mixedConf+s.conf(copies...)), write("$DIR/mixed/gres.conf", inCopies(s.gres, copies)))
	var log strings.Builder
	cmd := command("slurmctld -D -c")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &log, &log, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	must(t, func() error {
		return await("slurmctld", func() bool {
			select {
			case <-ended:
				t.Fatalf("slurmctld ended:\n%s\n%s", log.String(), s.conf(""))
			default:
			}
			return listens("tcp", "127.0.0.1:6827")
		})
	})
	return func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-ended
	}
}

// outcome is what Slurm did with a request.
type outcome struct {
	// tres is empty for a job that was refused or never starts, and why then has Slurm's words.
	tres, why string
}

var pendingReason = regexp.MustCompile(`Reason=\S+`)

// submitAll gives each request a copy of the cluster to itself, so that one pass of the scheduler settles them all.
func submitAll(t *testing.T, requests, copies []string) []outcome {
	outcomes, ids := make([]outcome, len(requests)), make([]string, len(requests))
	for i, options := range requests {
		ids[i], outcomes[i].why = enqueue(emptyScript, strings.Fields(strings.ReplaceAll(options, copyMark, copies[i]))...)
	}
	// Once a job that is last in line has started, the scheduler has looked at all the others. Those that still wait get a second look.
	for range 2 {
		last, refusal := enqueue(emptyScript, "-p", "last", "-t", "1", "--mem=1", "--nice=1000")
		if refusal != "" {
			t.Fatal(refusal)
		}
		allocated(t, last)
		shown, err := exec.Command("scontrol", "--oneliner", "show", "job").Output()
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(shown)) {
			i := slices.Index(ids, strings.TrimPrefix(strings.Fields(line)[0], "JobId="))
			if tres := allocatedTRES.FindStringSubmatch(line); i >= 0 && tres != nil {
				outcomes[i] = outcome{tres: tres[1]}
			} else if i >= 0 {
				outcomes[i].why = "it waits with " + pendingReason.FindString(line)
			}
		}
		if !strings.Contains(string(shown), "JobState=PENDING") {
			break
		}
	}
	return outcomes
}

const emptyScript = "#!/bin/bash\ntrue\n"

func copyNames(n int) []string {
	var names []string
	for i := range n {
		names = append(names, strconv.Itoa(i+1))
	}
	return names
}
