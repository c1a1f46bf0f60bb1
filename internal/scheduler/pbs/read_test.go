package pbs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/site"
)

// applyFix returns a source after a fix, as the estimate applies it.
func applyFix(s *site.Site, source job.Source, fix job.Fix) job.Source {
	source = source.Apply(fix.Edits)
	if fix.Request != nil {
		source = rewrite(pbs.New(s), source, *fix.Request)
	}
	return source
}

func TestFaultsWithAPlainMeaningAreReadPastAndFixed(t *testing.T) {
	s := load(t, "cabeus")
	for name, c := range map[string]struct {
		script, want string
		code         job.Code
	}{
		"CRLF":                     {"#PBS -q a\r\nls\r\n", "#PBS -q a\nls\n", job.CodeCRLF},
		"a byte-order mark":        {"\uFEFF#PBS -q a\n", "#PBS -q a\n", job.CodeByteOrderMark},
		"a shebang without its #":  {"!/bin/bash\n#PBS -q a\n", "#!/bin/bash\n#PBS -q a\n", job.CodeShebang},
		"an en dash":               {"#PBS –q a", "#PBS -q a", job.CodeTypography},
		"a no-break space":         {"#PBS\u00a0-l\u00a0walltime=1:00:00", "#PBS -l walltime=1:00:00", job.CodeTypography},
		"a comment at the end":     {"#PBS -q a  # don't wait\n", "# don't wait\n#PBS -q a\n", job.CodeStrayWord},
		"a stray word":             {"#PBS -q a please -V\n", "#PBS -q a -V\n", job.CodeStrayWord},
		"a lost dash":              {"#PBS l walltime=1:00:00", "#PBS -l walltime=1:00:00", job.CodeStrayWord},
		"a lost -l":                {"#PBS walltime=1:00:00", "#PBS -l walltime=1:00:00", job.CodeStrayWord},
		"#PBSPRO":                  {"#PBSPRO settings\n", "##PBSPRO settings\n", job.CodeStrayWord},
		"a joined directive":       {"#PBS -V \\\n#PBS -q a\n", "#PBS -V\n#PBS -q a\n", job.CodeStrayWord},
		"an open quote":            {"#PBS -q 'a\n", "#PBS -q a\n", job.CodeUnmatchedQuote},
		"blanks round =":           {"#PBS -l walltime = 1:00:00", "#PBS -l walltime=1:00:00", job.CodeStraySpace},
		"blanks in select":         {"#PBS -l select=1: mem=32 gb + 2 ncpus=4", "#PBS -l select=1:mem=32gb+2:ncpus=4", job.CodeStraySpace},
		"a blank after a comma":    {"#PBS -l select=1, walltime=1:00:00", "#PBS -l select=1,walltime=1:00:00", job.CodeStraySpace},
		"a blank in a name":        {"#PBS -N my job", "#PBS -N my_job", job.CodeStraySpace},
		"a trailing comma":         {"#PBS -l select=1,", "#PBS -l select=1", job.CodeInvalidValue},
		"a trailing colon":         {"#PBS -lselect=1:ncpus=4:", "#PBS -lselect=1:ncpus=4", job.CodeInvalidValue},
		"Torque's array":           {"#PBS -t 1-4", "#PBS -J 1-4", job.CodeUnknownOption},
		"evenly spaced indices":    {"#PBS -J 1,3,5", "#PBS -J 1-5:2", job.CodeInvalidValue},
		"a fraction of a gigabyte": {"#PBS -lselect=2:mem=1.5gb:ncpus=4", "#PBS -lselect=2:mem=1536mb:ncpus=4", job.CodeInvalidValue},
		"GiB":                      {"#PBS -l select=mem=32GiB", "#PBS -l select=mem=32gb", job.CodeInvalidValue},
		"days":                     {"#PBS -l walltime=1-12:00:00", "#PBS -l walltime=36:00:00", job.CodeInvalidValue},
		"four fields":              {"#PBS -l walltime=2:00:30:00", "#PBS -l walltime=48:30:00", job.CodeInvalidValue},
		"a unit of time":           {"#PBS -l walltime=8h", "#PBS -l walltime=08:00:00", job.CodeInvalidValue},
		"upper case in a chunk":    {"#PBS -l SELECT=1:NGPUS=2", "#PBS -l SELECT=1:ngpus=2", job.CodeInvalidValue},
		"upper case in place":      {"#PBS -l select=1,place=SCATTER:EXCL", "#PBS -l select=1,place=scatter:excl", job.CodeInvalidValue},
		"gpus for ngpus":           {"#PBS -l select=1:gpus=2", "#PBS -l select=1:ngpus=2", job.CodeUnknownOption},
		"walltime in a chunk":      {"#PBS -l select=1:walltime=1:00:00:ncpus=2", "#PBS -l select=1:ncpus=2,walltime=1:00:00", job.CodeInvalidValue},
		"place in a chunk":         {"#PBS -l select=1:place=pack:excl", "#PBS -l select=1,place=pack:excl", job.CodeInvalidValue},
		"memory beside select":     {"#PBS -l select=1:ncpus=2\n#PBS -l mem=4gb\n", "#PBS -l select=1:ncpus=2:mem=4gb\n", job.CodeConflictingOptions},
		"-r n with an array":       {"#PBS -J 1-4\n#PBS -r n\n", "#PBS -J 1-4\n", job.CodeConflictingOptions},
		"Torque's gpus": {
			"#PBS -l nodes=2:ppn=4:gpus=1\n", "#PBS -l select=2:ncpus=4:ngpus=1:mpiprocs=4\n#PBS -l place=scatter\n", job.CodeInvalidValue,
		},
		"in a pasted command": {"cfe% qsub -I \\\n  -lwalltime=2h", "cfe% qsub -I \\\n  -lwalltime=02:00:00", job.CodeInvalidValue},
	} {
		t.Run(name, func(t *testing.T) {
			source := job.Source{Script: c.script}
			got, clean := pbs.New(s).Read(source), pbs.New(s).Read(job.Source{Script: c.want})
			if len(got.Findings) != 1 || got.Findings[0].Code != c.code || got.Findings[0].Severity != job.Error || got.Findings[0].Line == 0 || got.Incomplete {
				t.Fatalf("want one %s error and a price, got %+v", c.code, got)
			}
			if fixed := applyFix(s, source, got.Findings[0].Fixes[0]).Script; fixed != c.want {
				t.Errorf("fixed to %q, want %q", fixed, c.want)
			}
			if diff := cmp.Diff(clean.Request, got.Request); diff != "" || clean.Findings != nil {
				t.Errorf("read unlike the clean script, which has %v:\n%s", clean.Findings, diff)
			}
		})
	}
}

func TestWhatQsubSilentlyTakesOtherwiseIsAWarning(t *testing.T) {
	s := load(t, "cabeus")
	for name, c := range map[string]struct {
		script, want string
		code         job.Code
		line         int
	}{
		"minutes for hours": {"#PBS -l walltime=8:00", "#PBS -l walltime=08:00:00", job.CodeShortWalltime, 1},
		"seconds for hours": {"#PBS -l walltime=8", "#PBS -l walltime=08:00:00", job.CodeShortWalltime, 1},
		"bytes":             {"#PBS -l select=1:mem=32", "#PBS -l select=1:mem=32gb", job.CodeTinyMemory, 1},
		"a second select":   {"#PBS -l select=1\n#PBS -l select=2\n", "#PBS -l select=1\n", job.CodeRepeatedOption, 2},
		"a second queue":    {"#PBS -q a -V\n#PBS -q b\n", "#PBS -V\n#PBS -q b\n", job.CodeRepeatedOption, 1},
		"a late directive":  {"#!/bin/sh\nls\n#PBS -q a\n", "#!/bin/sh\n#PBS -q a\nls\n", job.CodeLateDirective, 3},
		"lower case":        {"#pbs -q a\n", "#PBS -q a\n", job.CodeIgnoredDirective, 1},
		"a pasted indent":   {"\u00a0#PBS -q a\n", "#PBS -q a\n", job.CodeTypography, 1},
		"a negative ngpus":  {"#PBS -l select=ngpus=-1", "#PBS -l select=ngpus=1", job.CodeInvalidValue, 1},
	} {
		t.Run(name, func(t *testing.T) {
			source := job.Source{Script: c.script}
			got := pbs.New(s).Read(source).Findings
			if len(got) != 1 || got[0].Code != c.code || got[0].Severity != job.Warning || got[0].Line != c.line {
				t.Fatalf("want one %s warning on line %d, got %+v", c.code, c.line, got)
			}
			if fixed := applyFix(s, source, got[0].Fixes[0]).Script; fixed != c.want {
				t.Errorf("fixed to %q, want %q", fixed, c.want)
			}
		})
	}
}

func TestWhatHasNoPlainMeaningIsNotPriced(t *testing.T) {
	s := load(t, "cabeus")
	for script, c := range map[string]struct {
		code job.Code
		says string
	}{
		"#PBS -l select=1:ngpus=${GPUS}":                                 {job.CodeUnexpandedVariable, "${GPUS}"},
		"#PBS -l select=1:model=$M":                                      {job.CodeUnexpandedVariable, "$M"},
		"#PBS -l $RESOURCES":                                             {job.CodeUnexpandedVariable, "$RESOURCES"},
		"#PBS -l select=1:mem=xxGB":                                      {job.CodePlaceholder, "xxGB"},
		"#PBS -l walltime=[time limit]":                                  {job.CodePlaceholder, "[time limit]"},
		"#PBS -l select=1:ncpus=-1":                                      {job.CodeInvalidValue, "ncpus"},
		"#PBS -l select=1,place=pack:scatter":                            {job.CodeConflictingOptions, "scatter"},
		"#PBS -J 7":                                                      {job.CodeInvalidValue, "1-10"},
		"qsub -q gpu_normal train.pbs":                                   {job.CodeMissingOption, "train.pbs"},
		"#PBS -l select=999999999":                                       {job.CodeTooLarge, "100,000"},
		"#PBS -l select=mem=99999999999999999999tb":                      {job.CodeTooLarge, "1024 TB"},
		"#PBS -l walltime=99999999999999999999:00:00":                    {job.CodeTooLarge, "3650 days"},
		"#PBS -J 1-999999999":                                            {job.CodeTooLarge, "100,000"},
		"#PBS -l select=1" + strings.Repeat("+1", 9_999):                 {job.CodeTooLarge, "256"},
		"#PBS -l select=1" + strings.Repeat(":a=1", 9_999):               {job.CodeTooLarge, "2,048"},
		strings.Repeat("#PBS -V\n", 1_001):                               {job.CodeTooLarge, "1,000"},
		"#PBS" + strings.Repeat(" -V", 100_000):                          {job.CodeTooLarge, "4,000"},
		"#PBS -l select=1" + strings.Repeat("+1:ncpus=4:ngpus=1", 9_999): {job.CodeTooLarge, "256"},
		"#PBS -v a=" + strings.Repeat("a", 100_000):                      {job.CodeTooLarge, "65,536"},
		"#PBS -l a" + strings.Repeat(",a", 10_000):                       {job.CodeTooLarge, "1,000"},
	} {
		got := pbs.New(s).Read(job.Source{Script: script})
		if f := got.Findings; !got.Incomplete || len(f) != 1 || f[0].Code != c.code || f[0].Severity != job.Error || !strings.Contains(f[0].Message, c.says) {
			t.Errorf("%s: want no price and one %s error with %q, got %.300v", job.Quote(script), c.code, c.says, f)
		}
	}
}

func TestEveryOptionOfQsubIsKnown(t *testing.T) {
	s := load(t, "cabeus")
	codes := func(options string) (codes []job.Code) {
		_, outcome := submit(s, job.Source{Args: strings.Fields("-q gpu_normal -l select=1:model=mil_a100 " + options)})
		for _, f := range outcome.Findings {
			codes = append(codes, f.Code)
		}
		return codes
	}
	for want, all := range map[job.Code][]string{
		"": {
			"-a 12251830.30", "-A acct", "-c w=30", "-e err.log", "-f", "-IX", "-j eo", "-J 0-9:3%2", "-koed", "-m abej", "-M a@b.org,c", "-N 1st.try+2",
			"-o host:out", "-p -1024", "-P p", "-r n", "-R oe", "-S /bin/csh", "-u me", "-v A=1,B=", "-V", "-z", "-l cput=1:00:00,pmem=1gb,nice=1",
			"-W depend=afterok:1,afterany:2,umask=022", "-W block=true", "-J 1-4 -W max_run_subjobs=2", "-W stagein=a@h:b,c@h:d", "-- /bin/sleep -x 1",
		},
		job.CodeUncertain: {
			"-C #X", "-W tolerate_node_failures=all", "-W create_resv_from_job=1", "-l min_walltime=1:00:00", "-l place=group=rack",
			"-l select=1:model=mil_a100:host=cab01", "train.pbs",
		},
		"held":                     {"-h"},
		job.CodeUnknownOption:      {"-G", "-d /tmp", "--version", "-W x=y", "-l colour=red", "-l select=1:model=mil_a100:colour=red"},
		job.CodeInvalidValue:       {"-a noon", "-c u", "-j x", "-k x", "-m j", "-p 1024", "-r yes", "-R n", "-N a/b", "-M a@@b", "-W group_list=a;b", "-N"},
		job.CodeConflictingOptions: {"-X", "-I -J 1-2", "-W max_run_subjobs=2", "-l mem=1gb"},
		job.CodeStrayWord:          {"train.pbs input.dat"},
	} {
		for _, options := range all {
			if got := codes(options); want == "" && got != nil || want != "" && !slices.Equal(got, []job.Code{want}) {
				t.Errorf("%s gives %v, want %q", options, got, want)
			}
		}
	}
}

func TestAPastedCommandIsReadAsItsArguments(t *testing.T) {
	scheduler := pbs.New(load(t, "cabeus"))
	got := scheduler.Read(job.Source{Script: "cfe% qsub -I -q gpu_devel@pbspl4 -N $NAME -S /bin/csh\n   -l 'select=2:ncpus=10, walltime=1:00:00'\n"})
	want := job.Request{
		Queue: "gpu_devel", Server: "pbspl4", Interactive: true, Walltime: job.Some(time.Hour),
		PBS: job.PBSRequest{Chunks: []job.Chunk{{Count: 2, CPUs: job.Some(10)}}},
	}
	if diff := cmp.Diff(want, got.Request); diff != "" || got.Findings != nil || got.Shell != "/bin/csh" || got.LineOf(job.FieldGPUs) != 2 {
		t.Errorf("%+v\n%s", got, diff)
	}
	if other := scheduler.Read(job.Source{Script: "sbatch -N 2"}); !other.Incomplete || other.Command != "sbatch" {
		t.Errorf("another scheduler's command gives %+v", other)
	}
}

func TestParseArray(t *testing.T) {
	scheduler := pbs.New(load(t, "cabeus"))
	for text, want := range map[string]job.Array{
		"":            {},
		" 1 – 10 ":    {Indices: "1-10", Tasks: 10},
		"0..9 % 2":    {Indices: "0-9", Tasks: 10, Throttle: 2},
		"2 to 7 : 2":  {Indices: "2-7:2", Tasks: 3},
		"001-100:1%5": {Indices: "1-100", Tasks: 100, Throttle: 5},
	} {
		if got, err := scheduler.ParseArray(text); err != nil || got != want {
			t.Errorf("%q gives %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"5", "1,2", "3-3", "9-1", "1-4:0", "0-100000", "1-99999999999999999999"} {
		if got, err := scheduler.ParseArray(text); err == nil {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}
