package slurmconf

import "gpuportal/internal/scheduler/setting"

// rivals are figures of memory that Slurm keeps in one setting, for a node or else for a CPU.
var rivals = [...]struct{ perNode, perCPU string }{{"DefMemPerNode", "DefMemPerCPU"}, {"MaxMemPerNode", "MaxMemPerCPU"}}

// inForce returns a partition's value of a parameter, which may be the cluster's.
func inForce(p setting.Figure, partition, cluster line) string {
	for _, pair := range rivals {
		if p.Partition != pair.perNode && p.Partition != pair.perCPU {
			continue
		}
		from := partition
		if isUnset(from.get(pair.perNode)) && isUnset(from.get(pair.perCPU)) {
			from = cluster
		}
		if p.Partition == pair.perCPU && !isUnset(from.get(pair.perNode)) {
			return ""
		}
		return from.get(p.Partition)
	}
	if p.Inherited && isUnset(partition.get(p.Partition)) {
		return cluster.get(p.Partition)
	}
	return partition.get(p.Partition)
}
