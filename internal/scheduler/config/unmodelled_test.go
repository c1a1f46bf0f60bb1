package config_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

const twoPartitions = `ClusterName=lab
SlurmctldHost=head
SchedulerParameters=bf_continue,default_queue_depth=500
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
NodeName=c[1-4] CPUs=8 RealMemory=64000
NodeName=g[1-4] CPUs=8 RealMemory=64000 Gres=gpu:4 NODE
PartitionName=cpu Nodes=c[1-4] Default=YES MaxTime=60
PartitionName=gpu Nodes=g[1-4] MaxTime=60 PARTITION
CLUSTER
`

func withSettings(t *testing.T, cluster, node, partition string) *site.Site {
	t.Helper()
	conf := strings.NewReplacer("CLUSTER", cluster, "NODE", node, "PARTITION", partition).Replace(twoPartitions)
	return made(t, file{"slurm.conf", conf}).Site
}

// doubtOf returns what an estimate says that it is uncertain about.
func doubtOf(s *site.Site, args string) string {
	checked := estimate.Source(s, job.Source{Args: strings.Fields(args)}, time.Time{})
	doubt, _ := job.First(checked.Findings, func(f estimate.Finding) bool { return f.Code == job.CodeUncertain })
	return doubt.Message
}

func TestAnUnmodelledSettingMakesUncertainJustTheEstimatesThatItCouldTouch(t *testing.T) {
	const onCPUs, onGPUs, wide, array = "-t 10", "-t 10 -p gpu --gres=gpu:1", "-t 10 -N 2", "-t 10 -a 1-5"
	all := []string{onCPUs, onGPUs, wide, array}
	for _, c := range []struct {
		cluster, node, partition, named string
		touched                         []string
	}{
		{},
		{cluster: "JobSubmitPlugins=throttle"},
		{cluster: "TopologyPlugin=topology/none", partition: "LLN=no"},
		{cluster: "DownNodes=c1 State=DOWN Reason=fans"},
		{cluster: "OverTimeLimit=5"},
		{cluster: "jobsubmitplugins=logging,lua", named: "JobSubmitPlugins=lua", touched: all},
		{cluster: "InventedLater=yes", named: "InventedLater", touched: all},
		{cluster: "Include more.conf", named: "more.conf", touched: all},
		{cluster: "SchedulerParameters=bf_window=10,invented", named: "SchedulerParameters=invented", touched: all},
		{cluster: "SchedulerParameters=max_array_tasks=3", named: "max_array_tasks=3", touched: []string{array}},
		{cluster: "TopologyPlugin=topology/tree", named: "topology/tree", touched: []string{wide}},
		{node: "RestrictedCoresPerGPU=1", named: "RestrictedCoresPerGPU=1", touched: []string{onGPUs}},
		{node: "InventedLater=1", named: "InventedLater", touched: []string{onGPUs}},
		{partition: "MaxCPUsPerSocket=2", named: "MaxCPUsPerSocket=2", touched: []string{onGPUs}},
		{partition: "InventedLater=1", named: "InventedLater", touched: []string{onGPUs}},
	} {
		t.Run(c.cluster+c.node+c.partition, func(t *testing.T) {
			s := withSettings(t, c.cluster, c.node, c.partition)
			var touched []string
			for _, args := range all {
				doubt := doubtOf(s, args)
				if doubt != "" {
					touched = append(touched, args)
					mentions(t, []string{doubt}, c.named)
				}
			}
			same(t, c.touched, touched)
		})
	}
}

func TestADismissedSettingStaysListedAndTouchesNoEstimate(t *testing.T) {
	s := withSettings(t, "JobSubmitPlugins=lua", "", "")
	s.Unmodelled[0].Dismissed = true
	s = must(sitefile.Copy(s))
	same(t, "JobSubmitPlugins=lua", s.Unmodelled[0].Setting)
	same(t, "", doubtOf(s, "-t 10"))
}

func TestOneSettingOfSeveralPartitionsIsListedOnce(t *testing.T) {
	conf := strings.NewReplacer("PartitionName=cpu", "PartitionName=DEFAULT MaxCPUsPerSocket=2\nPartitionName=cpu", "CLUSTER", "", "NODE", "", "PARTITION", "")
	doubts := made(t, file{"slurm.conf", conf.Replace(twoPartitions)}).Site.Doubts()
	same(t, []string{"MaxCPUsPerSocket=2 in cpu and gpu"}, job.Each(doubts, (*site.Unmodelled).Name))
}

func TestTheValueOfAnUnknownKeyStaysOutOfTheSite(t *testing.T) {
	s := withSettings(t, "InventedPass=hunter2\nAccountingStoragePass=hunter2", "", "")
	if text := string(must(sitefile.Marshal(s))); strings.Contains(text, "hunter2") || !strings.Contains(text, "InventedPass") {
		t.Errorf("want the key without its value:\n%s", text)
	}
}

func TestAnAccountThatAllowAccountsLacksIsInDoubtUntilTheListIsConfirmed(t *testing.T) {
	s := withSettings(t, "", "", "AllowAccounts=physics")
	same(t, "", doubtOf(s, "-t 10 -p gpu -A physics"))
	mentions(t, []string{doubtOf(s, "-t 10 -p gpu -A optics")}, "the accounts beneath")
	s.SetStatus("queues.gpu.projects", site.Documented)
	same(t, "", doubtOf(s, "-t 10 -p gpu -A optics"))
}

func TestAPartitionThatCanStartNoJobIsStopped(t *testing.T) {
	for _, partition := range []string{"MaxNodes=0", "MaxCPUsPerNode=4 OverSubscribe=EXCLUSIVE"} {
		checked := estimate.Source(withSettings(t, "", "", partition), job.Source{Args: []string{"-t", "10", "-p", "gpu"}}, time.Time{})
		same(t, false, checked.OK())
	}
}

// Slurm 22.05.8 held or refused these jobs, or gave them too few CPUs.
func TestWhatSlurm2205DidAgainstItsOwnRulesIsInDoubt(t *testing.T) {
	for args, conf := range map[string]string{
		"-t 60 -N 1 --gpus-per-node=1 --mem-per-cpu=2G --hint=nomultithread": "DefCpuPerGPU=8\n" +
			"NodeName=g[1-4] Sockets=2 CoresPerSocket=24 ThreadsPerCore=2 RealMemory=250000 Gres=gpu:4\n",
		"-t 60 -N 1 --gres=gpu:1 --mem=32G --hint=nomultithread": "DefCpuPerGPU=8\n" +
			"NodeName=g[1-4] Sockets=2 CoresPerSocket=16 ThreadsPerCore=2 RealMemory=250000 Gres=gpu:4\n",
		"-t 60 -N 1 --gres=gpu:1 --ntasks-per-node=4 -c 3 --mem-per-cpu=12G": "NodeName=g[1-4] Sockets=4 CoresPerSocket=16 ThreadsPerCore=2 RealMemory=510000 Gres=gpu:4\n",
		"-t 60 -N 1 --gres=gpu:1 --ntasks-per-node=2 --mem-per-cpu=12G": "MaxMemPerCPU=2968\n" +
			"NodeName=g[1-4] Sockets=4 CoresPerSocket=16 ThreadsPerCore=2 RealMemory=380000 Gres=gpu:4\n",
		"-t 60 -n 4 -c 16 --mem=200G": "SelectTypeParameters=CR_Socket\n" +
			"NodeName=c[1-4] Sockets=1 CoresPerSocket=24 ThreadsPerCore=2 RealMemory=510000 CPUs=24\n",
	} {
		whole := file{"slurm.conf", "ClusterName=lab\nSelectType=select/cons_tres\n" + conf + "PartitionName=all Nodes=ALL Default=YES\n"}
		mentions(t, []string{doubtOf(made(t, whole, file{"version.txt", "slurm 22.05.8\n"}).Site, args)}, "hard to predict")
		same(t, "", doubtOf(made(t, whole, captured("24.11-version.txt")).Site, args))
	}
}
