package slurm

import (
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/site/sitefile"
)

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"90", "1:30", "8:00:00", "1-12", "1-2:3:4", "UNLIMITED", "2h", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		meantTime(text)
		limit, err := Time(text)
		if err != nil {
			return
		}
		if again, err := Time(job.FormatClock(limit)); limit < 0 || limit > job.MaxWalltime || again != limit || err != nil {
			t.Errorf("%q gives %v, which reads back as %v, %v", text, limit, again, err)
		}
	})
}

func FuzzMemory(f *testing.F) {
	for _, seed := range []string{"0", "16", "4G", "4gb", "1500K", "1.5G", "4GiB", "1024T", "99999999999999999999T"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		meantMemory(text)
		size, err := parseMemory(text)
		if err != nil {
			return
		}
		if again, err := parseMemory(formatMemory(size)); size < 0 || size > job.MaxSize || again != size || err != nil {
			t.Errorf("%q gives %v, which reads back as %v, %v", text, size, again, err)
		}
	})
}

// FuzzOptions reads, places and fixes any source. A request is placed within its nodes, or else a finding says why not.
func FuzzOptions(f *testing.F) {
	lab, err := sitefile.Load("../../../examples/sites/slurm-lab.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range [][2]string{
		{"#!/bin/bash\n#SBATCH -p gpu -t 1:00 --gres=gpu:a100:2\n#SBATCH -N 2-3 -n 6 -c=3 --mem 4 G # x\n", "--exclusive -C [nvme|(gpu&nvlink)]"},
		{"\uFEFF!/bin/sh\r\n  #SBATCH –time = 2h\r\n#SBATCH -J \"a\\\"\ndate\n#SBATCH -a 1..9%2\n#PBS -l nodes=2:ppn=4\n#BSUB -n 2", ""},
		{"$ module load x\n$ srun -p prorata --gpus=6 \\\n> --cpus-per-gpu=4 -A <a b> -C a&b \"$X\" --pty bash", "--mem-per-gpu=0 --segment=2"},
		{"", "-p gpu,prorata --gpus-per-task=2 --ntasks-per-node=3 --ntasks-per-gpu=2 --mem-per-cpu=1024T --threads-per-core=1 job.sh --mem=1"},
	} {
		f.Add(seed[0], seed[1])
	}
	s := New(lab)
	f.Fuzz(func(t *testing.T, script, args string) {
		source := job.Source{Script: script, Args: strings.Fields(args)}
		reading := s.Read(source)
		outcome := s.Place(reading.Request)
		for _, finding := range append(reading.Findings, outcome.Findings...) {
			for _, fix := range finding.Fixes {
				if fixed := source.Apply(fix.Edits); fix.Request != nil {
					s.Rewrite(fixed, s.Read(fixed), *fix.Request)
				}
			}
		}
		if outcome.Placement == nil {
			if !job.HasError(outcome.Findings) {
				t.Errorf("%+v has no placement and no error", reading.Request)
			}
			return
		}
		for _, g := range outcome.Placement.Groups {
			if node := g.Node(); node.Assigned.CPUs < 1 || node.Assigned.Mem < 1 || !node.Asked.Within(node.Assigned) || !node.Assigned.Within(lab.Model(g.Model).Node()) {
				t.Errorf("%+v gets %+v", reading.Request, g)
			}
		}
	})
}
