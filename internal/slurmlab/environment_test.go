//go:build slurm

package slurmlab

import (
	"strings"
	"testing"
)

var variablesAndDirectives = []struct{ variable, directives string }{
	{"SBATCH_GRES=gpu:2", "-p gpu --gres=gpu:1"},
	{"SBATCH_GRES=none", "-p gpu --gres=gpu:1"},
	{"SBATCH_GPUS=3", "-p gpu"},
	{"SBATCH_PARTITION=gpu", "--gres=gpu:1"},
	{"SBATCH_PARTITION=nosuch", "-c 2"},
	{"SBATCH_MEM_PER_NODE=8G", "--mem=2G"},
	{"SBATCH_MEM_PER_NODE=8G", "--mem-per-cpu=1G"},
	{"SBATCH_MEM_PER_CPU=3G", "--mem=2G -c 4"},
	{"SBATCH_EXCLUSIVE=", "--mem=2G"},
	{"SBATCH_EXCLUSIVE=1", "--mem=2G"},
	{"SBATCH_HINT=nomultithread", "-c 4"},
	{"SBATCH_HINT=nomultithread", "-c 4 --threads-per-core=2"},
	{"SBATCH_THREADS_PER_CORE=2", "-c 4 --hint=nomultithread"},
	{"SBATCH_CPUS_PER_GPU=6", "-p gpu --gres=gpu:1"},
	{"SBATCH_TIMELIMIT=soon", "-c 2"},
}

func TestVariablesAreTakenAsSbatchTakesThem(t *testing.T) {
	for _, c := range variablesAndDirectives {
		t.Run(c.variable+" "+c.directives, func(t *testing.T) {
			name, value, _ := strings.Cut(c.variable, "=")
			t.Setenv(name, value)
			agree(t, "#!/bin/bash\n#SBATCH "+c.directives+"\ntrue\n")
		})
	}
}

func TestTresPerTaskIsTakenAsSbatchTakesIt(t *testing.T) {
	if help, _ := output("sbatch --help"); !strings.Contains(help, "--tres-per-task") {
		t.Skip("this version of Slurm has no --tres-per-task")
	}
	for _, options := range []string{
		"gres/gpu=1", "cpu=4,gres/gpu=2", "gres/gpu:a100=2", "gres/gpu", "cpu=6", "cpu=4 -c 4", "gres/gpu=1 --gpus-per-task=1", "mem=4G", "cpu=0",
	} {
		t.Run(options, func(t *testing.T) { agree(t, "#!/bin/bash\n#SBATCH -p gpu -n 2 --tres-per-task="+options+"\ntrue\n") })
	}
}
