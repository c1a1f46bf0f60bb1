//go:build slurm

package slurmlab

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// dice picks among choices that are written with | between them. A choice that is repeated is likelier.
type dice struct{ *rand.Rand }

func (d dice) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[d.IntN(len(all))]
}

func (d dice) number(choices string) int {
	n, _ := strconv.Atoi(d.pick(choices))
	return n
}

// rarely returns one of the choices once in so many times, and otherwise nothing.
func (d dice) rarely(times int, choices string) string {
	if d.IntN(times) > 0 {
		return ""
	}
	return d.pick(choices)
}

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// copyMark stands, in the names of nodes and partitions, for the number of a copy of the cluster.
const copyMark = "@"

// settings is a cluster as a production centre might set one up.
type settings struct {
	// cluster holds slurm.conf's lines for the whole cluster, and hardware those for nodes and partitions.
	cluster, hardware, gres []string
	gresTypes               string
	// qos holds each QoS's name, followed by its options for sacctmgr.
	qos []string
	// gpuOptions, gpuPartitions and jobQoS are what a request may choose from.
	gpuOptions, gpuPartitions, jobQoS string
}

// node is what the settings of a partition are scaled to.
type node struct{ cpus, memory int }

func (d dice) settings(number int) settings {
	s := settings{
		gpuOptions:    "--gres=gpu:1|--gres=gpu:1|--gres=gpu:2|--gres=gpu:4|--gres=gpu:a100:1|--gres=gpu:a100:2|--gpus-per-node=1|--gpus-per-node=2|--gpus-per-node=4|--gpus=2",
		gpuPartitions: "gpu@", gresTypes: "gpu",
	}
	selects := d.pick("CR_Core_Memory|CR_Core_Memory|CR_Core_Memory|CR_Core_Memory|CR_Core_Memory||CR_Core|CR_CPU_Memory|CR_CPU_Memory|CR_CPU|CR_Socket_Memory|CR_Socket|linear")
	s.cluster = slices.Concat(d.selection(selects), []string{
		"EnforcePartLimits=" + d.pick("ALL|ALL|ANY|NO"), d.rarely(5, "PriorityFlags=MAX_TRES"),
		"PriorityType=priority/multifactor", "AccountingStorageEnforce=associations,limits,qos",
		"AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:3g.40gb,gres/gpu:1g.10gb,gres/shard",
	})
	hardware, n := d.node(!strings.HasPrefix(selects, "CR_Socket"))
	gres, gpuWeights := d.gpus(&s, selects != "linear")
	s.hardware = []string{words("NodeName=c@-[1-4]", hardware), words("NodeName=g@-[1-4]", hardware, gres)}
	s.cluster = append(s.cluster, "GresTypes="+s.gresTypes, d.rarely(3, fmt.Sprintf("DefMemPerCPU=%d", n.memory/n.cpus/2)), d.rarely(12, fmt.Sprintf("MaxMemPerCPU=%d", n.memory/n.cpus)))

	weights := d.pick("CPU=1,Mem=0.125G|CPU=1,Mem=0.125G|cpu=0.5,mem=0.25g|CPU=1.0,Mem=.25GB,Node=10|CPU=2")
	partition := func(head, weights string) {
		billing := `TRESBillingWeights="` + weights + `"`
		if d.IntN(10) == 0 {
			billing = ""
		}
		s.hardware = append(s.hardware, words("PartitionName="+head, "DefaultTime=01:00:00", d.allocation(n, selects), billing))
	}
	partition("cpu@ Nodes=c@-[1-4] MaxTime=2-0", weights)
	partition(words("gpu@ Nodes=g@-[1-4] MaxTime=2-0", d.rarely(8, "DefCpuPerGPU=4|DefCpuPerGPU=8"), d.qos(&s, number)), weights+","+gpuWeights)
	if d.IntN(4) == 0 {
		partition("quick@ Nodes=g@-[1-2] MaxTime=02:00:00 "+d.pick("||Hidden=YES|State=DOWN|State=DRAIN"), weights+","+gpuWeights)
		s.gpuPartitions = "gpu@|gpu@|gpu@|gpu@|gpu@|quick@|quick@,gpu@|gpu@,quick@"
	}
	// Without slurmd, select/linear hands out no GPUs.
	if selects == "linear" {
		s.gpuOptions = ""
	}
	return s
}

func (d dice) selection(selects string) []string {
	switch {
	case selects == "linear":
		return []string{"SelectType=select/linear", d.pick("|SelectTypeParameters=CR_Memory")}
	case selects == "":
		return []string{"SelectType=select/cons_tres"}
	case strings.HasPrefix(selects, "CR_Core"):
		selects += d.rarely(4, ",CR_ONE_TASK_PER_CORE")
	}
	return []string{"SelectType=select/cons_tres", "SelectTypeParameters=" + selects + d.rarely(4, ",CR_CORE_DEFAULT_DIST_BLOCK|,CR_Pack_Nodes|,CR_LLN")}
}

// node reserves no cores where jobs are given sockets, since slurmctld may then refuse to start.
func (d dice) node(mayReserve bool) (string, node) {
	sockets, cores, threads := d.number("2|2|2|2|2|1|4"), d.number("16|16|24|32"), d.number("1|2")
	n := node{sockets * cores * threads, d.number("250000|380000|510000")}
	line := fmt.Sprintf("Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d RealMemory=%d", sockets, cores, threads, n.memory)
	if threads > 1 && d.IntN(5) == 0 {
		n.cpus = sockets * cores
		line += " CPUs=" + strconv.Itoa(n.cpus)
	}
	if mayReserve {
		line += " " + d.rarely(6, "CoreSpecCount=2|CoreSpecCount=2|CoreSpecCount=4|CpuSpecList=0-3")
	}
	return words(line, d.rarely(6, "MemSpecLimit=8000")), n
}

// gpus returns the Gres of the GPU nodes, and the weights that price them.
func (d dice) gpus(s *settings, divisible bool) (gres, weights string) {
	const nodes = "NodeName=g@-[1-4] "
	switch kind := d.IntN(8); {
	case kind == 0 && divisible:
		s.gres = []string{
			nodes + "Name=gpu Type=a100 File=$DIR/gpu[0-1]", nodes + "Name=gpu Type=3g.40gb File=$DIR/gpu[2-3]", nodes + "Name=gpu Type=1g.10gb File=$DIR/gpu[4-10]",
		}
		s.gpuOptions = "--gres=gpu:1|--gres=gpu:a100:1|--gres=gpu:a100:2|--gres=gpu:a100:4|--gres=gpu:3g.40gb:1|--gres=gpu:3g.40gb:2|--gres=gpu:1g.10gb:1|--gpus-per-node=1g.10gb:4"
		return "Gres=gpu:a100:2,gpu:3g.40gb:2,gpu:1g.10gb:7", "GRES/gpu:a100=28,GRES/gpu:3g.40gb=12,GRES/gpu:1g.10gb=4"
	case kind == 1 && divisible:
		s.gres = []string{nodes + "Name=gpu Type=a100 File=$DIR/gpu[0-3]", nodes + "Name=shard Count=16"}
		s.gresTypes += ",shard"
		s.gpuOptions += "|--gres=shard:1|--gres=shard:1|--gres=shard:2|--gres=shard:4|--gres=shard:6"
		return "Gres=gpu:a100:4,shard:16", "GRES/gpu=16,GRES/shard=4"
	}
	s.gres = []string{nodes + "Name=gpu Type=a100 File=$DIR/gpu[0-3]"}
	return "Gres=gpu:a100:4", d.pick("GRES/gpu=16|GRES/gpu=16|gres/GPU=16|GRES/gpu:A100=40|GRES/gpu=8,GRES/gpu:a100=12")
}

// allocation returns the settings of a partition that change what its jobs are given.
func (d dice) allocation(n node, selects string) string {
	each := n.memory / n.cpus * d.number("4|4|9") / 10
	own := ""
	if strings.HasPrefix(selects, "CR_Core") || strings.HasPrefix(selects, "CR_Socket") {
		own = d.rarely(12, "SelectTypeParameters=CR_Core|SelectTypeParameters=CR_Core_Memory|SelectTypeParameters=CR_Socket_Memory")
	}
	return words(own,
		d.pick(fmt.Sprintf("DefMemPerCPU=%d|DefMemPerCPU=%[1]d|DefMemPerCPU=%[1]d|DefMemPerNode=16000|", each)),
		d.rarely(6, fmt.Sprintf("MaxMemPerCPU=%d|MaxMemPerCPU=%d", each*2, n.memory/n.cpus)),
		d.rarely(20, "MaxMemPerNode=150000"),
		d.rarely(8, fmt.Sprintf("MaxCPUsPerNode=%d|MaxCPUsPerNode=%d", n.cpus/2, n.cpus-4)),
		d.rarely(7, "OverSubscribe=EXCLUSIVE|OverSubscribe=EXCLUSIVE|Shared=EXCLUSIVE|OverSubscribe=FORCE:4"))
}

// qos gives some clusters two QoS for jobs to ask for, and may return a third as the GPU partition's own.
func (d dice) qos(s *settings, number int) string {
	if d.IntN(3) > 0 {
		return ""
	}
	add := func(stem string, options ...string) string {
		name := stem + strconv.Itoa(number)
		s.qos = append(s.qos, words(name, words(options...)))
		return name
	}
	limits := func() string {
		return words(d.pick("|MaxTRES=gres/gpu=1|MaxTRES=gres/gpu=4|MaxTRES=gres/gpu=8|MaxTRES=cpu=32|MaxTRES=node=1"), d.pick("||MaxWall=04:00:00|MaxWall=5-0"))
	}
	for _, stem := range [...]string{"first", "second"} {
		flags := d.pick("|Flags=DenyOnLimit|Flags=DenyOnLimit,OverPartQOS|Flags=OverPartQOS|Flags=DenyOnLimit,PartitionTimeLimit")
		s.jobQoS += "|--qos=" + add(stem, limits(), flags)
	}
	if d.IntN(3) == 0 {
		return ""
	}
	return "QOS=" + add("partition", limits(), d.pick("|MinTRES=gres/gpu=1"), d.pick("|Flags=DenyOnLimit"))
}

// request returns the options of an everyday job.
func (d dice) request(s settings) string {
	where := "-p cpu@"
	if d.IntN(3) > 0 && s.gpuOptions != "" {
		where = words("-p", d.pick(s.gpuPartitions), d.pick(s.gpuOptions))
	}
	shape := d.pick("||-n 1|-n 2|-n 4|-N 1 -n " + d.pick("2|4|8"))
	if d.IntN(4) > 0 {
		shape = d.pick("-N 1|-N 1|-N 1|-N 2") + d.pick("||| --ntasks-per-node=1| --ntasks-per-node=2| --ntasks-per-node=4")
	}
	return words(where, "-t", d.pick("1:00:00|1:00:00|1:00:00|1:00:00|1:00:00|1:00:00|1:00:00|1:00:00|8:00:00|8:00:00|8:00:00|3-0"), d.pick(s.jobQoS), shape,
		d.pick("||-c 1|-c 2|-c 3|-c 4|-c 6|-c 8|-c 12|-c 16|-c 24"),
		d.pick("||||--mem=8G|--mem=8G|--mem=32G|--mem=32G|--mem=100G|--mem=200G|--mem=0|--mem-per-cpu=2G|--mem-per-cpu=2G|--mem-per-cpu=12G"),
		d.rarely(9, "--exclusive"), d.rarely(16, "--hint=nomultithread"))
}
