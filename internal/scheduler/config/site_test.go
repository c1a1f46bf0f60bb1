package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

func TestFilesAsPeopleSaveThemGiveTheSameSite(t *testing.T) {
	for _, pair := range [][2]file{
		{captured("24.11-slurm.conf"), captured("24.11-qos.txt")}, {captured("qmgr-print-server.txt"), captured("qmgr-print-nodes.txt")},
	} {
		want := string(must(sitefile.Marshal(made(t, pair[:]...).Site)))
		for name, save := range map[string]func(string) string{
			"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"a BOM": func(text string) string { return "\uFEFF" + text },
			"UTF-16": func(text string) string {
				return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
			},
			"a banner": func(text string) string { return "Last login: Monday\n$ cat file\n" + text + "$ " },
			"indented": func(text string) string { return "  " + strings.ReplaceAll(text, "\n", " \n  ") },
		} {
			t.Run(pair[0].name+" with "+name, func(t *testing.T) {
				same(t, want, string(must(sitefile.Marshal(made(t, file{"a", save(pair[0].text)}, file{"b", save(pair[1].text)}).Site))))
			})
		}
		same(t, want, string(must(sitefile.Marshal(made(t, file{"both", pair[0].text + pair[1].text}).Site))))
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	const partition, oneNode = "\nPartitionName=p Nodes=ALL", "NodeName=n1 RealMemory=4000"
	conf, server := captured("24.11-slurm.conf"), captured("qmgr-print-server.txt")
	for want, files := range map[string][]file{
		"there is no scheduler's configuration here":  {{"a", "hello"}, {"empty", ""}, {"binary", "\x00\x01"}},
		"is PBS's and other files are Slurm's":        {conf, server},
		`add the output of qmgr -c "print node`:       {server},
		`add the output of qmgr -c "print server"`:    {captured("qmgr-print-nodes.txt")},
		"a:1: next_job_number is Torque's":            {{"a", "set server next_job_number = 5"}},
		"a:2: “resources_max.wall” is not an":         {{"a", "create queue q\nset queue q resources_max.wall"}},
		"resources_available.mem is “lots”":           {server, {"a", node("n1", "ncpus = 4", "mem = lots")}},
		"there is no NodeName line":                   {captured("24.11-qos.txt")},
		"add nodes.conf, which slurm.conf includes":   {{"a", "Include nodes.conf" + partition}},
		"a:1: RealMemory is “4G”":                     {{"a", "NodeName=n1 RealMemory=4G" + partition}},
		"a:1: “Sockets 2” is not Key=value":           {{"a", "NodeName=n1 Sockets 2" + partition}},
		"a:1: “n[1-999999]” is not a list":            {{"a", "NodeName=n[1-999999]" + partition}},
		"a:2: there are more nodes than":              {{"a", "NodeName=n[1-60000]\nNodeName=m[1-60000]" + partition}},
		"a:3: partition “p” is defined twice":         {{"a", oneNode + partition + partition}},
		"a:2: “CPU=one” in TRESBillingWeights":        {{"a", oneNode + partition + " TRESBillingWeights=CPU=one"}},
		"a:2: MaxTime is “24h”":                       {{"a", oneNode + partition + " MaxTime=24h"}},
		"resources_max.walltime of queue “q” is “1d”": {{"a", "set queue q resources_max.walltime = 1d"}},
		"give slurm.conf itself":                      {{"a", "PartitionName=p\n   State=UP TotalCPUs=8 TotalNodes=1"}},
		"without -P":                                  {conf, {"a", "      Name   Priority  GraceTime    Preempt\n"}},
		"a:2: the row has 2 fields, and the header 3": {conf, {"a", "Name|Priority|MaxWall\nnormal|0"}},
		"larger than the portal's limit of 32 MB":     {{"a", strings.Repeat("#", int(config.MaxSize)+1)}},
		"more files than":                             make([]file, config.MaxFiles+1),
	} {
		if _, err := read(files...); !errors.As(err, new(config.Fault)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault with %q", err, want)
		}
	}
}

func TestOtherCentresFilesMakeAValidSite(t *testing.T) {
	corpus := os.Getenv("PORTAL_CORPUS")
	if corpus == "" {
		t.Skip("PORTAL_CORPUS is not set")
	}
	var files []file
	for _, name := range []string{"sarc-test-slurm.conf", "meta-sacctmgr-qos.psv"} {
		files = append(files, file{name, string(must(os.ReadFile(filepath.Join(corpus, "slurm-state", name))))})
	}
	// The two files are from two centres, and the first does not have Slurm enforce limits.
	same(t, 0, made(t, files...).Site.QoSNamed("normal2").Limits.MaxGPUsPerUser)
	files[0].text += "\nAccountingStorageEnforce=limits\n"
	s := made(t, files...).Site
	same(t, []int{4, 5, 1024}, []int{len(s.Queues), len(s.QoS), s.QoSNamed("normal2").Limits.MaxGPUsPerUser})
}

func FuzzSite(f *testing.F) {
	f.Add(captured("24.11-slurm.conf").text, captured("24.11-qos.txt").text)
	f.Add(busyServer, node("g1[0]", "ncpus = 4", "mem = 4gb", "ngpus = 1", "gpu_type = A"))
	f.Add("Include b\nNodeSet=s Feature=f\nPartitionName=p Nodes=s QOS=q", "Include a\nNodeName=n[1-2] Feature=f")
	f.Fuzz(func(t *testing.T, a, b string) {
		im, err := read(file{"a", a}, file{"b", b})
		if err != nil {
			if !errors.As(err, new(config.Fault)) {
				t.Fatalf("%v is no Fault", err)
			}
			return
		}
		s := must(sitefile.Parse(must(sitefile.Marshal(im.Site))))
		if _, valid := config.Commands(nil, s); !valid {
			t.Fatal(site.Validate(s))
		}
	})
}

func FuzzLimits(f *testing.F) {
	f.Add(busyServer, "")
	f.Add("PartitionName=p MaxTime=1-00:00:00 QoS=gpu JobDefaults=DefCpuPerGPU=10,DefMemPerGPU=9", captured("24.11-qos.txt").text)
	f.Fuzz(func(t *testing.T, a, b string) {
		check := func(limits setting.Limits, err error) {
			report := setting.LimitsReport{Taken: time.Unix(2e9, 0), Limits: limits}
			if err == nil && len(limits.Queues) <= site.LongestList && report.Check() != nil {
				t.Fatal(report.Check())
			}
		}
		check(qmgr.Limits(a))
		check(slurmconf.Limits(a, a, b))
	})
}
