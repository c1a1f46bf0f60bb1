package site

import "strings"

// OptionNames returns the options that a site's rules can name. The slurm package's tests hold its own to this list.
func OptionNames(scheduler Scheduler) []string {
	if scheduler == PBS {
		return strings.Fields("queue select place walltime array name project")
	}
	return strings.Fields(`
		account acctg-freq array batch bb bbf begin chdir cluster-constraint clusters comment consolidate-segments constraint container
		container-id container-type context contiguous core-spec cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot dependency
		distribution error exclude exclusive export export-file extra extra-node-info get-user-env gid gpu-bind gpu-freq gpus
		gpus-per-node gpus-per-socket gpus-per-task gres gres-flags help hint hold ignore-pbs input job-name kill-on-invalid-dep
		licenses mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mem-update mincpus network nice no-kill no-requeue nodefile
		nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres oom-kill-step open-mode
		output overcommit oversubscribe parsable partition power prefer priority profile propagate qos quiet reboot requeue reservation resources
		resv-ports segment signal sockets-per-node spread-job spread-segments stepmgr switches test-only thread-spec threads-per-core
		time time-min tmp tres-bind tres-per-task uid usage use-min-nodes verbose version wait wait-all-nodes wckey wrap`)
}
