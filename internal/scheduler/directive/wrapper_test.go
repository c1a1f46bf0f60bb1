package directive_test

import (
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

func FuzzAWrapperTakesItsOwnJobBackUnchanged(f *testing.F) {
	f.Add("N=2\nfor r in a b; do\n\tsbatch -J $r <<-EOF\n\t#!/bin/bash\n\t#SBATCH -G $N\n\tEOF\ndone\n")
	f.Add("cat > a.sh <<'E'\n#PBS -l ncpus=1\nE\nid=`qsub -q x a.sh b`\n")
	f.Add("echo -e '#!/bin/sh\\ntrue' | sbatch -t 1 > log")
	f.Add("export A=1\nid=$(ssh h qsub -l select=$A <<< x)")
	f.Fuzz(func(t *testing.T, text string) {
		w, _ := directive.Unwrap(job.Source{Script: text})
		if w == nil {
			return
		}
		if whole, held := w.Around(w.Job); !held || whole.Script != text {
			t.Errorf("got %q", whole.Script)
		}
		w.Around(job.Source{Script: w.Job.Script + "\n#", Args: []string{"-t", "1"}})
	})
}
