package estimate_test

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// At the lab of the recorded faults, an hour costs 1 for each CPU and 40 for each GPU.
const faultsLab = "internal/estimate/testdata/lab.yaml"

const twoGPUs = "-l select=1:ncpus=8:ngpus=2:mem=48gb:gpu_type=RTX6000 -l walltime=2:00:00"

func TestTheJobThatATextSubmitsIsPriced(t *testing.T) {
	const fourGPUs = "#!/bin/bash\n#SBATCH --time=120\n#SBATCH --gres=gpu:4\npython train.py\n"
	for name, c := range map[string]struct{ site, text, total string }{
		"here-document":   {faultsLab, "sbatch <<EOF\n" + fourGPUs + "EOF\n", "322"},
		"in a loop":       {faultsLab, "#!/bin/bash\nfor rate in 0.1 0.2; do\nsbatch -J r$rate <<EOF\n" + fourGPUs + "echo $rate\nEOF\ndone\n", "322"},
		"with options":    {faultsLab, "sbatch -t 60 --dependency=afterok:$last <<'EOF'\n" + fourGPUs + "EOF\n", "161"},
		"indented":        {faultsLab, "if true; then\n\tsbatch <<-EOF\n\t#!/bin/bash\n\t#SBATCH -t 60 -G 1\n\t#SBATCH -o $dir/log\n\ttrue\n\tEOF\nfi\n", "41"},
		"through cat":     {faultsLab, "cat <<EOF | sbatch\n" + fourGPUs + "EOF\n", "322"},
		"through a file":  {faultsLab, "#!/bin/sh\ncat > job.sh <<EOF\n" + fourGPUs + "EOF\nsbatch -t 60 ./job.sh a b\n", "161"},
		"substituted":     {faultsLab, "#!/bin/bash\nid=$(sbatch --parsable -t 60 --gres=gpu:2 --wrap 'python fit.py')\necho $id\n", "81"},
		"backquoted":      {faultsLab, "id=`sbatch -t 60 --gres=gpu:2 --wrap true`\n", "81"},
		"both":            {faultsLab, "id=$(sbatch --parsable <<EOF\n" + fourGPUs + "EOF\n)\n", "322"},
		"known variables": {faultsLab, "N=3\nT=60\nsbatch -t $T <<EOF\n#!/bin/bash\n#SBATCH --gres=gpu:${N}\ntrue\nEOF\n", "121"},
		"printed":         {faultsLab, `printf '#!/bin/bash\n#SBATCH -t 60 -G 1\ntrue\n' | sbatch`, "41"},
		"echoed":          {faultsLab, "echo '" + fourGPUs + "' | sbatch", "322"},
		"environment":     {faultsLab, "export SBATCH_TIMELIMIT=60\nSBATCH_GRES=gpu:2 sbatch --wrap true\n", "81"},
		"over ssh":        {faultsLab, "ssh login sbatch -t 60 -G 1 --wrap true\n", "41"},
		"after a probe":   {faultsLab, "#!/bin/bash\nsbatch --version\nsbatch -t 60 -G 1 --wrap true\n", "41"},
		"a session":       {faultsLab, "#!/bin/bash\nsalloc -t 60 -G 2\n", "81"},
		"srun by itself":  {faultsLab, "#!/bin/bash\nmodule load cuda\nsrun -A p1 -t 60 -G 2 python fit.py\n", "81"},
		"srun as a step":  {faultsLab, "#!/bin/bash\nsrun -G 2 python fit.py\n", "72"},
		"its own job":     {faultsLab, fourGPUs + "sbatch <<EOF\n#!/bin/bash\n#SBATCH -t 1\nEOF\n", "322"},
		"piped":           {"imperial", "echo 'python fit.py' | qsub " + twoGPUs + "\n", "4"},
		"here-string":     {"imperial", "qsub " + twoGPUs + " <<< 'python fit.py'\n", "4"},
		"qsub's document": {"imperial", "qsub <<'EOF'\n#PBS " + twoGPUs + "\npython fit.py\nEOF\n", "4"},
	} {
		t.Run(name, func(t *testing.T) {
			checked := estimate.Source(load(t, c.site), job.Source{Script: c.text}, monday)
			if !checked.OK() || checked.Has(job.CodeUncertain) || checked.Cost == nil || checked.Cost.Total.String() != c.total {
				t.Fatalf("want a sure %s, got %+v with %+v", c.total, checked.Cost, checked.Findings)
			}
			if fixed, applied := checked.Fixed(); fixed.Source.Script != c.text {
				t.Errorf("%q changed a sound text to:\n%s", applied, fixed.Source.Script)
			}
		})
	}
}

func TestNoSurePriceIsGivenForASubmissionThatWasNotAllSeen(t *testing.T) {
	for _, text := range []string{
		"cat job.sh | sbatch -t 60",
		"sbatch -t 60 < job.sh",
		"echo \"$script\" | sbatch -t 60",
		"#!/bin/bash\nid=$(sbatch -t 60 job.sh)\n",
		"#!/bin/bash\nsbatch -t 60 --wrap a\nsbatch -t 60 -G 4 --wrap b\n",
		"for n in 1 2; do sbatch -t 60 -G $n --wrap true; done",
		"N=1\nread N\nsbatch -t 60 <<EOF\n#!/bin/bash\n#SBATCH -G $N\nEOF\n",
		"N=1\nsbatch -t 60 <<'EOF'\n#!/bin/bash\n#SBATCH -G $N\nEOF\n",
		"cat > j <<EOF\n#!/bin/bash\n#SBATCH -G 1\nEOF\necho '#SBATCH -t 600' >> j\nsbatch ./j\n",
		"cat > j.sh <<EOF\n#!/bin/bash\n#SBATCH -G 1\nEOF\nsed -i s/1/4/ j.sh\nsbatch j.sh\n",
		"cat > j.sh <<EOF\n#!/bin/bash\nEOF\n{ cat more; } >> j.sh\nsbatch j.sh\n",
		"#!/bin/bash\nCMD=\"sbatch -G 4 --wrap true\"\neval $CMD\n",
		"#!/bin/bash\nSB=/usr/bin/sbatch\n$SB -G 4 --wrap true\n",
		"#!/bin/bash\nARGS=(-G 4)\nsbatch \"${ARGS[@]}\" --wrap true\n",
		"#!/bin/csh\nforeach n (1 2)\nsbatch -t 60 -G 4 --wrap true\nend\n",
		"#!/bin/bash\neval \"sbatch -t 60 -G 4 --wrap true\"\n",
	} {
		checked := estimate.Source(load(t, faultsLab), job.Source{Script: text}, monday)
		if checked.Cost != nil && !checked.Has(job.CodeUncertain) {
			t.Errorf("%q is priced at %s", text, checked.Cost.Total)
		}
		if fixed, _ := checked.Fixed(); fixed.Source.Script != text {
			t.Errorf("%q is changed to %q", text, fixed.Source.Script)
		}
	}
}

func TestAFixChangesOnlyTheFaultInTheSubmittedJob(t *testing.T) {
	for _, c := range []struct {
		site, text, fault, fixed string
		line                     int
	}{
		{faultsLab, "N=2\nfor r in a b; do\n\tsbatch <<-EOF\n\t#!/bin/bash\n\t#SBATCH -G $N\n\t#SBATCH --walltime=60\n\techo $r \\$HOME\n\tEOF\ndone\n", "walltime", "time", 6},
		{faultsLab, "N=2\nid=$(sbatch -G \"$N\" \\\n  --walltime=60 --wrap 'a  b')\n", "walltime", "time", 3},
		{faultsLab, "N=2\nsbatch -G \"$N\" --walltime=60 <<EOF\n#!/bin/bash\ntrue\nEOF\n", "walltime", "time", 0},
		{faultsLab, "sbatch <<EOF\n#SBATCH -t 60\ntrue\nEOF\n", "#SBATCH", "#!/bin/bash\n#SBATCH", 2},
		{"imperial", "echo 'python fit.py' | qsub " + strings.Replace(twoGPUs, "2:00:00", "2:00", 1) + "\n", "2:00", "02:00:00", 1},
	} {
		checked := estimate.Source(load(t, c.site), job.Source{Script: c.text}, monday)
		if first := checked.Findings[0]; first.Line != c.line {
			t.Errorf("%q is on line %d, want %d", first.Message, first.Line, c.line)
		}
		if fixed, _ := checked.Fixed(); fixed.Source.Script != strings.Replace(c.text, c.fault, c.fixed, 1) {
			t.Errorf("%q is fixed to %q", c.text, fixed.Source.Script)
		}
	}
}

func TestAHardwareModuleReachesTheJobThatIsSubmittedBelowIt(t *testing.T) {
	const script = "module load h100\nsbatch <<EOF\n#!/bin/bash\n#SBATCH -t 60 --gpus=1\ntrue\nEOF\n"
	s := load(t, "sciencecluster")
	hardware, _ := s.HardwareOfModule("h100")
	checked := estimate.Source(s, job.Source{Script: script}, monday)
	if got := checked.Models(); len(got) != 1 || !slices.Contains(hardware.Models, s.Model(got[0])) {
		t.Errorf("the job is on %q, with %+v", got, checked.Findings)
	}
}
