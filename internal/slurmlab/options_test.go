//go:build slurm

package slurmlab

import (
	"compress/gzip"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

var (
	roffMarkup    = regexp.MustCompile(`\\f[BIRP]|\\`)
	optionHeading = regexp.MustCompile(`(?m)^\.TP\n(?:(-\w), )?(--[\w-]+)`)
)

// manual returns the page of a command. Slim images leave manual pages out, and then the package's own copy is needed.
func manual(t *testing.T, program string) string {
	file, err := os.Open("/usr/share/man/man1/" + program + ".1.gz")
	if err != nil {
		t.Fatalf("%v. If dpkg is set to skip /usr/share/man, allow it and reinstall slurm-client.", err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	page, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return roffMarkup.ReplaceAllString(string(page), "")
}

func TestEveryOptionOfTheManualPagesIsKnown(t *testing.T) {
	for _, program := range []string{"sbatch", "salloc", "srun"} {
		headings := optionHeading.FindAllStringSubmatch(manual(t, program), -1)
		if len(headings) < 80 {
			t.Fatalf("found only %d options in the page of %s", len(headings), program)
		}
		for _, heading := range headings {
			for option := range strings.FieldsSeq(heading[1] + " " + heading[2]) {
				if check := estimate.Source(lab, job.Source{Script: program + " " + option + " 1"}, monday); check.Has(job.CodeUnknownOption) {
					t.Errorf("%s %s: %s", program, option, check.Findings[0].Message)
				}
			}
		}
	}
}

// Each is a script's directives, with "|" between lines.
var spellings = []string{
	"-c +4", "-c 04", "-c 4.0", "-c 4,", "-c=4", "-n 1k", "-N 0", "-N 2-1", "-N 1-1", "--nodes=1,2", "-n -1", "--ntasks=",
	"--ntasks-per-node=0", "--mem=4g", "--mem=4GB", "--mem=4B", "--mem=+4G", "--mem=-1", "--mem=", "--mem=4 G", "--mem=0G", "--mem=2P",
	"--mem-per-cpu=1500K", "--mem=4G|--mem=2G", "-t 1-2", "-t 1-2:3:4", "-t 1:2:3:4", "-t 1:", "-t :30", "-t 10m", "-t infinite", "-t 0:0:0", "-t 1-",
	"--exclusive=user", "--exclusive=mcs", "--exclusive=yes", "--exclusive user", "--exclusive -s", "--excl", "--exclu", "--exclus", "-s", "--hold=1",
	"--hint=nomultithread -c 3", "--hint=NoMultithread", "--hint=memory_bound -c 3", "--hint=compute_bound --ntasks-per-core=2 -n 4",
	"-p gpu --gres=gpu:1k", "-p gpu --gres=GPU:1", "-p gpu --gres=gpu:", "-p gpu --gres=none", "-p gpu --gres=gres:gpu:1", "-p gpu --gres=gpu=1",
	"-p gpu --gres=gpu:1:a100", "-p gpu --gres=gpu:2|--gres=gpu:1", "-p gpu --gpus=gpu:2", "-p gpu --gpus=a100", "-p gpu --gpus=0", "-p gpu --gpus=gpu", "-p gpu -C nvme&&gpu", "-p gpu -G 1.5",
	"-p gpu --cpus-per-gpu=4", "-p gpu --gpus-per-node=a100", "-p gpu --ntasks-per-gpu=2", "-p gpu --gres=gpu:1 --mem-per-gpu=0",
	"-p gpu -C gpu&&nvme", "-p gpu -C gpu&", "-p gpu -C (gpu)", "-p gpu -C (gpu", "-p gpu -C [nvlink]", `-p gpu -C "gpu & nvme"`, "-p gpu -C gpu&(nvlink)",
	"-p gpu --prefer=nvlink --gres=gpu:1", "-p gpu --prefer=nosuch", "-p gpu --prefer=amd", "-p gpu --prefer=nvlink -C nvme", "-p GPU", "-p gpu,", "-p gpu,nosuch",
	"--qos=SHORT -t 10", "--qos=nosuch", "-a 3-1", "-a 1-4:0", "-a 1-3%", "-a 0", "-a 1,,2", "-a 1001",
	"--mail-type=END,nonsense", "--mail-type=nonsense", "--mail-type=end", "--open-mode=x", "--nice", "--nice=x", "--signal=USR1@60", "--signal=@", "-d afterok:", "-m nonsense",
	"-J my job", "-J a#b", `-J a\ b`, `-J ""`, `-J "" -c 4`, "-J|-c 4", "-c", "-- -c 4", "-vc 4", "-Z", "--tasks-per-n=4", "--cluster-c", "--mem-per=1G", "--time=10 \\",
	"--comment=a\u00a0b", "--no-kill=off", "--MEM=4G", "--cpus_per_task=4", "c 4",
}

func TestDirectivesAreTakenAsSbatchTakesThem(t *testing.T) {
	for _, spelling := range spellings {
		t.Run(spelling, func(t *testing.T) {
			agree(t, "#!/bin/bash\n#SBATCH "+strings.ReplaceAll(spelling, "|", "\n#SBATCH ")+"\ntrue\n")
		})
	}
}

var otherSchedulersLines = []string{
	"#PBS -l nodes=2", "#PBS -l nodes=2:ppn=3", "#PBS -l nodes=1:ppn=8,mem=3gb,walltime=1:00:00", "#PBS -l select=2", "#PBS -l select=1:ncpus=5",
	"#PBS -l select=1:ncpus=4:mem=16gb", "#PBS -l mem=900mb\n#PBS -N name\n#PBS -j oe", "#PBS -l walltime=2h", "#PBS -q nosuch",
	"#BSUB -n 6\n#PBS -l nodes=2", "#SBATCH --ignore-pbs\n#PBS -l nodes=2", "#SBATCH -c 8\n#PBS -l select=1:ncpus=4", "#SBATCH -n 2\n#PBS -l select=1:ncpus=4",
}

func TestOtherSchedulersDirectivesAreTakenAsSbatchTakesThem(t *testing.T) {
	for _, lines := range otherSchedulersLines {
		t.Run(lines, func(t *testing.T) { agree(t, "#!/bin/bash\n"+lines+"\ntrue\n") })
	}
}

// agree fails unless the estimate says that it cannot vouch for the script, or Slurm does with the script what it says.
func agree(t *testing.T, script string) {
	check := estimate.Source(lab, job.Source{Script: script, Env: os.Environ()}, monday)
	if check.Has(job.CodeUncertain) || check.Has(oddCPUs) {
		t.SkipNow()
	}
	switch id, refusal := submit(t, script); {
	case refusal != "" && check.OK():
		t.Errorf("the estimate passes what sbatch refuses: %s", refusal)
	case refusal == "" && !check.OK():
		t.Errorf("sbatch accepts what the estimate refuses: %s", check.Findings[0].Message)
	case refusal == "":
		if got, want := estimated(&check.Estimate), allocated(t, id); got != want {
			t.Errorf("the estimate is %+v and Slurm gave %+v", got, want)
		}
	}
}
