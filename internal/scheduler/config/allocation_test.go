package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// allocating makes a site of four nodes with 2 × 16 cores of 2 threads, 256,000 MB and 4 GPUs, billed by the CPU.
func allocating(t *testing.T, cluster, node, partition, version string) *site.Site {
	t.Helper()
	conf := "ClusterName=lab\nSelectType=select/cons_tres\nGresTypes=gpu\n" + cluster +
		"\nNodeName=DEFAULT Sockets=2 CoresPerSocket=16 ThreadsPerCore=2 RealMemory=256000 Gres=gpu:a100:4\nNodeName=n[1-4] " + node +
		"\nPartitionName=p Nodes=ALL Default=YES DefaultTime=60 DefMemPerCPU=1000 " + partition
	return made(t, file{"slurm.conf", conf}, file{"version", version}).Site
}

// given words what a job is given, and any range or doubt.
func given(s *site.Site, options string) string {
	e := estimate.Source(s, job.Source{Args: strings.Fields(options)}, time.Time{})
	text := "refused"
	if e.OK() {
		all := e.Placement.Totals().Assigned
		text = fmt.Sprintf("%d CPUs, %d GPUs, %d MB", all.CPUs, all.GPUs, all.Mem.In(job.MiB))
	}
	if e.OK() && e.Cost.Varies() {
		text += fmt.Sprintf(", %s to %s", e.Cost.Min, e.Cost.Max)
	}
	if e.Has(job.CodeUncertain) {
		text += ", uncertain"
	}
	return text
}

func TestAJobIsGivenWhatTheSettingsSay(t *testing.T) {
	const (
		selects    = "SelectTypeParameters="
		old, newer = "slurm-wlm 22.05.8\n", "slurm 25.05.3\n"
		whole      = "64 CPUs, 4 GPUs, 8192 MB"
	)
	for name, c := range map[string]struct{ cluster, node, partition, version, options, want string }{
		"cores and memory by default":       {options: "-c 3", want: "4 CPUs, 0 GPUs, 4000 MB"},
		"single threads":                    {cluster: selects + "cr_cpu_memory", options: "-c 3", want: "3 CPUs, 0 GPUs, 3000 MB"},
		"no memory":                         {cluster: selects + "CR_Core", options: "-c 3 --mem=8G", want: "4 CPUs, 0 GPUs, 0 MB"},
		"no memory, but a node too small":   {cluster: selects + "CR_Core", options: "--mem=300G", want: "refused"},
		"no memory, but a limit on it":      {cluster: selects + "CR_Core", partition: "MaxMemPerNode=4000", options: "--mem=8G", want: "refused"},
		"which counts a whole node's CPUs":  {cluster: selects + "CR_Core", partition: "MaxMemPerNode=60000", options: "--exclusive", want: "refused"},
		"a partition's own sockets":         {partition: selects + "CR_Socket_Memory", options: "-c 3", want: "32 CPUs, 0 GPUs, 32000 MB"},
		"which a cluster of CPUs ignores":   {cluster: selects + "CR_CPU", partition: selects + "CR_Socket", options: "-c 3", want: "3 CPUs, 0 GPUs, 0 MB"},
		"small tasks take turns":            {cluster: selects + "CR_Socket", options: "-N 1 -n 4", want: "64 CPUs, 0 GPUs, 0 MB"},
		"unless sockets are packed":         {cluster: selects + "CR_Socket,CR_CORE_DEFAULT_DIST_BLOCK", options: "-N 1 -n 4", want: "32 CPUs, 0 GPUs, 0 MB"},
		"a core for each task":              {cluster: selects + "CR_Core_Memory,CR_ONE_TASK_PER_CORE", options: "-N 1 -n 4", want: "8 CPUs, 0 GPUs, 8000 MB"},
		"linear gives nodes, GPUs in doubt": {cluster: "SelectType=select/linear", options: "-c 3", want: "64 CPUs, 4 GPUs, 0 MB, uncertain"},
		"linear with memory":                {cluster: "SelectType=select/linear\n" + selects + "CR_Memory", options: "--mem=8G", want: whole + ", uncertain"},
		"cons_res has no --gpus":            {cluster: "SelectType=select/cons_res", options: "--gpus=1", want: "refused"},
		"no plugin, in a new version":       {cluster: "SelectType=", version: newer, options: "-c 2", want: "2 CPUs, 0 GPUs, 2000 MB"},
		"no plugin, in an old version":      {cluster: "SelectType=", version: old, options: "-c 2", want: "64 CPUs, 4 GPUs, 0 MB, uncertain"},
		"no plugin and no version":          {cluster: "SelectType=", options: "-c 2", want: "2 CPUs, 0 GPUs, 2000 MB, uncertain"},
		"an unknown parameter":              {cluster: selects + "CR_Core,CR_Later", options: "-c 2", want: "2 CPUs, 0 GPUs, 0 MB, uncertain"},

		"OverSubscribe=EXCLUSIVE":    {partition: "OverSubscribe=EXCLUSIVE", options: "--mem=8G", want: whole},
		"Shared=EXCLUSIVE":           {partition: "Shared=exclusive", options: "--mem=8G", want: whole},
		"Exclusive=NODE":             {partition: "Exclusive=NODE", options: "--mem=8G", want: whole},
		"Exclusive=NO has last word": {partition: "OverSubscribe=EXCLUSIVE Exclusive=NO", options: "--mem=8G", want: "2 CPUs, 0 GPUs, 8192 MB"},

		"CPUs count the cores":          {node: "CPUs=32", options: "--exclusive", want: "32 CPUs, 4 GPUs, 32000 MB"},
		"CPUs count the sockets":        {node: "CPUs=2", options: "--exclusive", want: "2 CPUs, 4 GPUs, 2000 MB, uncertain"},
		"CPUs that count nothing":       {node: "CPUs=50", options: "--exclusive", want: "64 CPUs, 4 GPUs, 64000 MB"},
		"a list of reserved threads":    {node: "CpuSpecList=0-2,63 MemSpecLimit=6000", options: "--exclusive --mem=0", want: "58 CPUs, 4 GPUs, 250000 MB"},
		"a count of reserved cores":     {node: "CoreSpecCount=2", version: newer, options: "-c 62", want: "refused"},
		"which 22.05 may overlook":      {node: "CoreSpecCount=2", options: "-c 62", want: "refused, uncertain"},
		"beyond MaxCPUsPerNode":         {partition: "MaxCPUsPerNode=16", options: "-c 18", want: "refused"},
		"as a whole node is":            {partition: "MaxCPUsPerNode=16", options: "--exclusive", want: "refused"},
		"idle threads do not count":     {partition: "MaxCPUsPerNode=16", options: "-c 16 --hint=nomultithread", want: "32 CPUs, 0 GPUs, 16000 MB"},
		"a GPU's CPUs each take a core": {cluster: selects + "CR_Core,CR_ONE_TASK_PER_CORE", partition: "DefCpuPerGPU=8", options: "--gres=gpu:1", want: "16 CPUs, 1 GPUs, 0 MB, 8 to 16"},
		"memory for a CPU adds CPUs":    {cluster: "MaxMemPerCPU=4000", options: "-c 2 --mem-per-cpu=12000", want: "6 CPUs, 0 GPUs, 24000 MB"},
		"memory for a node adds CPUs":   {partition: "MaxMemPerCPU=4000", version: newer, options: "-c 8 --mem=80000", want: "20 CPUs, 0 GPUs, 80000 MB"},
		"22.05 adds whole tasks":        {partition: "MaxMemPerCPU=4000", version: old, options: "-c 8 --mem=80000", want: "16 CPUs, 0 GPUs, 80000 MB"},
		"either, with no version":       {partition: "MaxMemPerCPU=4000", options: "-c 8 --mem=80000", want: "20 CPUs, 0 GPUs, 80000 MB, 16 to 20"},
		"MaxMemPerNode replaces it":     {cluster: "MaxMemPerCPU=4000", partition: "MaxMemPerNode=90000", options: "--mem=80000", want: "2 CPUs, 0 GPUs, 80000 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, c.want, given(allocating(t, c.cluster, c.node, c.partition, c.version), c.options))
		})
	}
}

func TestAnExclusivePartitionChargesForTheMemoryThatWasAskedFor(t *testing.T) {
	for _, spelling := range []string{"OverSubscribe=EXCLUSIVE", "Exclusive=NODE"} {
		s := allocating(t, "AccountingStorageTRES=gres/gpu", "", spelling+" TRESBillingWeights=CPU=1,Mem=0.25G,GRES/gpu=16", "")
		e := estimate.Source(s, job.Source{Args: strings.Fields("-c2 --mem=16G --gres=gpu:1")}, time.Time{})
		run := job.Run{Queue: "p", NodeList: "n1", Elapsed: job.Some(time.Hour)}
		run.Assigned.Nodes, run.Assigned.Resources = 1, job.Resources{CPUs: 64, GPUs: 4, Mem: 16 * job.GiB}
		charged, _ := usage.Price(s, &run)
		// 64 CPUs + 16 GB × 0.25 + 4 GPUs × 16.
		same(t, [2]string{"132", "132"}, [2]string{e.Cost.Total.String(), charged.Amount.String()})
		mentions(t, job.Each(e.Findings, func(f estimate.Finding) string { return f.Message }), "This queue gives every job whole nodes.")
	}
}

func TestTheFixForMemoryThatAddsCPUsTakesThemAway(t *testing.T) {
	s := allocating(t, "", "", "MaxMemPerCPU=2000", "slurm 24.11.5")
	for options, want := range map[string]string{
		"-c 4 --mem=50G":          "4 CPUs, 0 GPUs, 8000 MB",
		"-c 4 --mem-per-cpu=6000": "4 CPUs, 0 GPUs, 8000 MB",
		"-c 4 --mem=200G":         "64 CPUs, 0 GPUs, 128000 MB",
	} {
		e := estimate.Source(s, job.Source{Args: strings.Fields(options)}, time.Time{})
		f, _ := job.First(e.Findings, func(f estimate.Finding) bool { return f.Field == job.FieldMemory && f.Fix != nil })
		if f.Fix == nil {
			t.Fatalf("%s has no fix", options)
		}
		same(t, want, given(s, strings.Join(f.Fix.Source.Args, " ")))
	}
}
