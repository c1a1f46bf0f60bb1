package slurm_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/slurm"
)

const shebang = "#!/bin/bash\n"

func directives(lines string) string {
	return shebang + "#SBATCH " + strings.ReplaceAll(lines, "\n", "\n#SBATCH ") + "\ndate\n"
}

func codes(findings []job.Finding) []job.Code {
	var all []job.Code
	for _, f := range findings {
		all = append(all, f.Code)
	}
	return all
}

type fixCase struct {
	code          job.Code
	faulty, sound string
}

// fix applies the first fix of the only finding, and returns the readings before and after.
func (m fixCase) fix(t *testing.T, s slurm.Scheduler) (before, after directive.Reading) {
	t.Helper()
	source := job.Source{Script: m.faulty}
	before = s.Read(source)
	if len(before.Findings) != 1 || before.Findings[0].Code != m.code || len(before.Findings[0].Fixes) == 0 || before.Findings[0].Line == 0 {
		t.Fatalf("got %+v, want one %s with a line and a fix", before.Findings, m.code)
	}
	fixed := source.Apply(before.Findings[0].Fixes[0].Edits)
	if after = s.Read(fixed); fixed.Script != m.sound || len(after.Findings) > 0 {
		t.Errorf("the fix gives %q with %v, want %q", fixed.Script, codes(after.Findings), m.sound)
	}
	return before, after
}

func TestAFaultWhoseMeaningIsPlainIsReadPastAndFixed(t *testing.T) {
	s := slurm.New(load(t, labFile))
	cases := []fixCase{
		{job.CodeCRLF, "#!/bin/bash\r\n#SBATCH -c 8\r\ndate\r\n", directives("-c 8")},
		{job.CodeByteOrderMark, "\uFEFF" + directives("-c 8"), directives("-c 8")},
		{job.CodeShebang, directives("-c 8")[1:], directives("-c 8")},
		{job.CodeShebang, "\n  " + directives("-c 8"), directives("-c 8")},
		{job.CodeShebang, "#SBATCH -c 8\ndate\n", directives("-c 8")},
		{job.CodeTypography, shebang + "#SBATCH\u00a0-c 8\ndate\n", directives("-c 8")},
		{job.CodeShellSyntax, "$ sbatch -C gpu&nvme -N 2 --wrap=x", "$ sbatch -C 'gpu&nvme' -N 2 --wrap=x"},
		{job.CodeTypography, "srun –gres=gpu:1 --pty bash", "srun --gres=gpu:1 --pty bash"},
		{job.CodeStraySpace, "salloc --mem=4 G -c 2", "salloc --mem=4G -c 2"},
	}
	for _, m := range []fixCase{
		{job.CodeTypography, "–time=1:00:00 # one hour", "--time=1:00:00 # one hour"},
		{job.CodeStraySpace, "--time = 1:00:00", "--time=1:00:00"},
		{job.CodeStraySpace, "--job-name = test", "--job-name=test"},
		{job.CodeStraySpace, "--mem= 4G", "--mem=4G"},
		{job.CodeStraySpace, "--mem=4 GiB", "--mem=4G"},
		{job.CodeStraySpace, "--time=2 hours", "--time=02:00:00"},
		{job.CodeStraySpace, "--array=1, 2", "--array=1,2"},
		{job.CodeInvalidValue, "--gpus=gpu:2", "--gpus=2"},
		{job.CodeInvalidValue, "--gres=gpus:1", "--gres=gpu:1"},
		{job.CodeInvalidValue, "--gres=2", "--gres=gpu:2"},
		{job.CodeInvalidValue, "--gres=gpu:2:a100", "--gres=gpu:a100:2"},
		{job.CodeInvalidValue, "-t 2h -c 4", "-t 02:00:00 -c 4"},
		{job.CodeInvalidValue, "--mem 1.5G", "--mem 1536M"},
		{job.CodeInvalidValue, "--mem=“4G”", "--mem=4G"},
		{job.CodeInvalidValue, "-c=8", "-c 8"},
		{job.CodeInvalidValue, "-p =gpu", "-p gpu"},
		{job.CodeInvalidValue, "--array=1..5", "--array=1-5"},
		{job.CodeInvalidValue, "--hint=no-multithread", "--hint=nomultithread"},
		{job.CodeInvalidValue, "-C gpu&&nvme", `-C "gpu&nvme"`},
		{job.CodeInvalidValue, "--output\n-c 4", "-c 4"},
		{job.CodeUnknownOption, "--memory=4G", "--mem=4G"},
		{job.CodeUnknownOption, "--cpus 8", "--cpus-per-task 8"},
		{job.CodeUnknownOption, "--partiton=gpu", "--partition=gpu"},
		{job.CodeUnknownOption, "--ntasks_per_node=2", "--ntasks-per-node=2"},
		{job.CodeUnknownOption, "-time=10", "--time=10"},
		{job.CodeStrayWord, "-t 10 ten minutes", "-t 10 # ten minutes"},
		{job.CodeStrayWord, "--job-name=my job", `--job-name="my job"`},
		{job.CodeStrayWord, "nodes=2", "--nodes=2"},
		{job.CodeUnmatchedQuote, `--job-name="oops`, `--job-name="oops"`},
		{job.CodeRepeatedOption, "-c 4\n--cpus-per-task=8", "--cpus-per-task=8"},
	} {
		cases = append(cases, fixCase{m.code, directives(m.faulty), directives(m.sound)})
	}
	for _, m := range cases {
		t.Run(m.faulty, func(t *testing.T) {
			before, after := m.fix(t, s)
			if diff := cmp.Diff(after.Request, before.Request); diff != "" || before.Incomplete {
				t.Errorf("it was not read as its fixed form is:\n%s", diff)
			}
		})
	}
}

func TestWhatSbatchTakesOtherwiseThanMeantIsAWarningAndIsReadAsSbatchReadsIt(t *testing.T) {
	s := slurm.New(load(t, labFile))
	for m, want := range map[fixCase]job.Request{
		{job.CodeShortWalltime, directives("-t 8:00"), directives("-t 8:00:00")}:                      {Walltime: job.Some(8 * time.Minute)},
		{job.CodeTinyMemory, directives("--mem=16"), directives("--mem=16G")}:                         {Slurm: job.SlurmRequest{Mem: job.Some(16 * job.MiB)}},
		{job.CodeIgnoredDirective, shebang + "  #SBATCH -c 8\ndate\n", directives("-c 8")}:            {},
		{job.CodeIgnoredDirective, shebang + "#sbatch -c 8\ndate\n", directives("-c 8")}:              {},
		{job.CodeIgnoredDirective, shebang + "# SBATCH -c 8\ndate\n", directives("-c 8")}:             {},
		{job.CodeLateDirective, shebang + "date\n#SBATCH -c 8\n", directives("-c 8")}:                 {},
		{"foreign_directive", shebang + "#PBS -q gpu", shebang + "#SBATCH --ignore-pbs\n#PBS -q gpu"}: {Queue: "gpu"},
	} {
		t.Run(m.faulty, func(t *testing.T) {
			before, _ := m.fix(t, s)
			if diff := cmp.Diff(want, before.Request); diff != "" || job.HasError(before.Findings) {
				t.Errorf("%v\n%s", before.Findings, diff)
			}
		})
	}
}

func TestWhatCannotBeReadIsNamedAndNotPriced(t *testing.T) {
	s := slurm.New(load(t, labFile))
	for script, want := range map[string]struct {
		code  job.Code
		names string
	}{
		directives("--gpus=${GPUS}"):                         {job.CodeUnexpandedVariable, "${GPUS}"},
		directives("-p <partition name>"):                    {job.CodePlaceholder, "<partition name>"},
		directives("--time=[hh:mm:ss]"):                      {job.CodePlaceholder, "[hh:mm:ss]"},
		"srun -c $N --pty bash":                              {job.CodeUnexpandedVariable, "$N"},
		directives("-t soon"):                                {job.CodeInvalidValue, "soon"},
		directives("--mem-per=4G"):                           {job.CodeUnknownOption, "--mem-per-cpu or --mem-per-gpu"},
		directives("-N 999999999"):                           {job.CodeTooLarge, "100,000"},
		directives("--gres=gpu:99999999999999999999"):        {job.CodeTooLarge, "100,000"},
		directives("--mem=9999T"):                            {job.CodeTooLarge, "1024 TB"},
		directives("-t 99999-0"):                             {job.CodeTooLarge, "3650 days"},
		directives("-a 1-4000000"):                           {job.CodeTooLarge, "100,000 tasks"},
		directives("-C a" + strings.Repeat("|a", 10_000)):    {job.CodeTooLarge, "256 terms"},
		directives("-H" + strings.Repeat("\n-H", 1_000)):     {job.CodeTooLarge, "1,000"},
		directives("-H" + strings.Repeat(" -H", 100_000)):    {job.CodeTooLarge, "1,000"},
		shebang + strings.Repeat("#PBS -V\n", 1_001):         {job.CodeTooLarge, "1,000"},
		shebang + "#PBS -l select=1:ncpus=8:mem=1gb:ngpus=1": {job.CodeInvalidValue, "--mem"},
	} {
		got := s.Read(job.Source{Script: script})
		if !got.Incomplete || len(got.Findings) == 0 || got.Findings[0].Code != want.code || !strings.Contains(got.Findings[0].Message, want.names) {
			t.Errorf("%.60q: got %+v, want it incomplete with %v", script, got.Findings, want)
		}
	}
}

func TestFindingsOfAReadableSource(t *testing.T) {
	s := slurm.New(load(t, labFile))
	for script, want := range map[string][]job.Code{
		directives("--account=[budget code]"):                                 {job.CodePlaceholder},
		directives("--output=$HOME/log"):                                      {job.CodeUnexpandedVariable},
		directives("--nodelist=smt1"):                                         {job.CodeUncertain},
		directives("--gres=gpu:1,tmp:10G"):                                    {job.CodeUncertain},
		directives("-c 2\nhetjob\n-c 4"):                                      {job.CodeUncertain},
		shebang + "#PBS -l place=scatter":                                     {job.CodeUncertain},
		directives("--frobnicate 3"):                                          {job.CodeUnknownOption},
		directives("--pty"):                                                   {job.CodeUnknownOption},
		"sbatch job.sh --time=10":                                             {job.CodeUncertain, "ignored_option"},
		directives("-t 30:00 -o %x.out --requeue --export=ALL,A=1 -c 2 -c 2"): nil,
		shebang + "##SBATCH -c 4\n# sbatch runs this\ncat <<E\n#SBATCH -c 2":  nil,
		"srun -A $GROUP -lu --mpi=pmix ./a.out --time=x":                      nil,
	} {
		if got := s.Read(job.Source{Script: script}); got.Incomplete || !slices.Equal(codes(got.Findings), want) {
			t.Errorf("%q: got %+v, want %v", script, got.Findings, want)
		}
	}
}

func TestPastedCommands(t *testing.T) {
	s := slurm.New(load(t, "sciencecluster"))
	for text, want := range map[string]job.Request{
		"me@login:~$ salloc -N 2 \\\n> -c 4":            {Interactive: true, Slurm: job.SlurmRequest{MinNodes: 2, MaxNodes: 2, CPUsPerTask: 4}},
		"srun --pty -n 1 bash -c true":                  {Interactive: true, Slurm: job.SlurmRequest{Tasks: 1}},
		"module load multigpu\nsbatch --gpus=2 job.sh":  {Slurm: job.SlurmRequest{GPUs: job.GPUCount{Count: 2}, Constraint: "multigpu"}},
		"module load l4 && sbatch --gres=gpu:1 job.sh":  {Slurm: job.SlurmRequest{Gres: job.GPUCount{Type: "L4", Count: 1}}},
		"module load python; sbatch -J 'a b' job.sh -c": {Name: "a b"},
	} {
		if diff := cmp.Diff(want, s.Read(job.Source{Script: text}).Request); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
	if got := s.Read(job.Source{Script: "qsub -l select=1 job.sh"}); !got.Incomplete || got.Command != "qsub" {
		t.Errorf("a qsub command gives %+v", got)
	}
}

func TestRewriteTouchesOnlyWhatDiffers(t *testing.T) {
	s := slurm.New(load(t, labFile))
	want := job.Request{Queue: "gpu", Walltime: job.Some(time.Hour), Slurm: job.SlurmRequest{CPUsPerTask: 8}}
	for name, sources := range map[string][2]job.Source{
		"a script": {
			{Script: directives("-t 60 # plenty\n-c 4 -o log\n--exclusive")},
			{Script: directives("-t 60 # plenty\n--cpus-per-task=8 -o log\n--partition=gpu")},
		},
		"a command":    {{Script: "$ sbatch -t 1:00:00 -c4 job.sh"}, {Script: "$ sbatch -t 1:00:00 --cpus-per-task=8 --partition=gpu job.sh"}},
		"arguments":    {{Args: []string{"-t", "60", "-c", "4"}}, {Args: []string{"-t", "60", "--cpus-per-task=8", "--partition=gpu"}}},
		"an override":  {{Script: directives("-t 60 -p gpu -c 2"), Args: []string{"-c4"}}, {Script: directives("-t 60 -p gpu -c 2"), Args: []string{"--cpus-per-task=8"}}},
		"a PBS line":   {{Script: shebang + "#SBATCH -t 60 -c 8\n#PBS -q smt\ndate\n"}, {Script: directives("-t 60 -c 8\n--partition=gpu")}},
		"a hidden one": {{Script: directives("-t 60 -p gpu -c 8\n-N 1\n-N 2")}, {Script: directives("-t 60 -p gpu -c 8")}},
	} {
		got, _ := s.Rewrite(sources[0], s.Read(sources[0]), want)
		if diff := cmp.Diff(sources[1], got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestParseArrayTakesWhatPeopleType(t *testing.T) {
	s := slurm.New(load(t, labFile))
	for text, want := range map[string]job.Array{
		"": {}, "0-9": {Indices: "0-9", Tasks: 10}, " 1 – 20 % 4": {Indices: "1-20", Tasks: 20, Throttle: 4}, "1 to 5": {Indices: "1-5", Tasks: 5},
		"1, 3, 5-7": {Indices: "1,3,5-7", Tasks: 5}, "1 2 3": {Indices: "1,2,3", Tasks: 3}, "[1-10:3]": {Indices: "1-10:3", Tasks: 4},
	} {
		if got, err := s.ParseArray(text); err != nil || got != want {
			t.Errorf("%q gives %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"9-1", "1-4:0", "all", "1-9%x", "%4", "1-999999999"} {
		if _, err := s.ParseArray(text); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q gives %v, want an error that names it", text, err)
		}
	}
}
