package sitefile_test

import (
	"errors"
	"strings"
	"testing"

	"gpuportal/internal/site/sitefile"
)

// mistake replaces text in testdata/pbs.yaml. It must cause one fault, on that line, with those words.
type mistake struct {
	old, new string
	line     int
	words    string
}

var mistakes = map[string]mistake{
	"no format":        {"format: 1\n", "", 1, "starts with “format: 1”"},
	"a format of text": {"format: 1", "format: one", 1, "format must be 1"},
	"a newer format":   {"format: 1", "format: 2\nnovelty: true", 1, "needs a newer portal"},
	"a second format":  {"id: lab", "id: lab\nformat: 1", 3, "given twice: first on line 1"},
	"a second site":    {"status:", "---\nstatus:", 42, "second document"},

	"a tab":               {"    cores: 64", "\tcores: 64", 16, "spaces, not tabs"},
	"a short indent":      {"    vnodes: 4", "   vnodes: 4", 19, "check the indent"},
	"a colon in text":     {"name: Lab", "name: Lab: west", 3, "in quotes"},
	"an unclosed bracket": {"[big]", "[big", 24, "brackets"},
	"an unknown alias":    {"cores: 64", "cores: *many", 16, "many"},
	"a Markdown fence":    {"format: 1", "```yaml\nformat: 1", 1, "not valid YAML at “```yaml”"},
	"a no-break space":    {"id: lab", "id:\u00a0lab", 2, "no-break space"},
	"a Latin-1 byte":      {"title: MPI", "title: Z\xfcrich", 40, "save the file as UTF-8"},

	"a misspelt key":        {"cores: 64", "coers: 64", 16, "models.big: unknown key “coers”; did you mean “cores”?"},
	"a key in upper case":   {"unit: SU", "Unit: SU", 6, "did you mean “unit”?"},
	"a key short of a word": {"min_nodes", "running_per_user", 27, "did you mean “max_running_per_user”?"},
	"a key like no other":   {"min_nodes: 2", "colour: red", 27, "the keys here are max_walltime, min_walltime,"},
	"a repeated key":        {"nodes: 10", "nodes: 10\n    nodes: 12", 16, "“nodes” is given twice: first on line 15"},
	"a decimal comma":       {"37.86", "37,86", 34, "“86” stands alone"},

	"text for a number":    {"nodes: 10", "nodes: ten", 15, "models.big.nodes: “ten” is not a whole number"},
	"a list for a number":  {"nodes: 10", "nodes: [10]", 15, "must be one value, not a list"},
	"a name for a list":    {"[big]", "big", 24, "must be a list"},
	"a name for a group":   {"{cpus: 2}", "2", 38, "must be keys with values"},
	"a size with no unit":  {"512 GB", "512", 17, "not a size"},
	"a time with no unit":  {"24 h", "24", 26, "could be hours or minutes"},
	"an unclear flag":      {"default: true", "default: maybe", 23, "not true or false"},
	"an unknown zone":      {"Europe/Zurich", "Zurich", 5, "not a time zone"},
	"the machine's zone":   {"Europe/Zurich", "Local", 5, "not a time zone"},
	"an unknown scheduler": {"scheduler: pbs", "scheduler: lsf", 4, "is not pbs or slurm"},
	"an unknown resource":  {"resource: memory", "resource: mem", 35, "is not node, gpu, cpu, memory, shard or mps"},
	"an unknown option":    {"[queue]", "[partition]", 37, "is not queue, select"},

	"a missing key":     {"    cores: 64\n", "", 13, "models.big.cores: is missing"},
	"a missing price":   {"price: 37.86, ", "", 34, "price: is missing"},
	"a key left blank":  {"24 h", "", 26, "needs a value"},
	"empty text":        {"name: Lab", `name: " "`, 3, "needs a value"},
	"an empty zone":     {"Europe/Zurich", `""`, 5, "not a time zone"},
	"no terms":          {"rules:", "  - terms: []\nrules:", 36, "needs at least one entry"},
	"no size in a term": {", per_memory: 8 GB", "", 35, "needs the amount that its price buys"},

	"an unknown model":          {"[big]", "[bigg]", 24, "no model “bigg”; did you mean “big”?"},
	"an unknown GPU type":       {"type: A100", "type: Volta", 18, "no GPU type “Volta”; it has “A100”"},
	"an unknown server":         {"small, server: two", "small, server: tow", 20, "no server “tow”"},
	"a rate for no queue":       {"model: big", "queue: debug", 32, "no queue “debug”"},
	"another server's model":    {"[big]", "[big, small]", 24, "belongs to server “two”"},
	"a server with no model":    {"small, server: two", "small", 30, "server “two” has no model"},
	"one queue under two names": {"work, server: two", "work, server: one", 30, "“work@one” is listed twice"},
	"a repeated rate":           {"rules:", "  - {model: big, terms: [{resource: cpu, price: 1}]}\nrules:", 36, "same queue and model"},
	"a repeated term":           {"memory, price: 1, per_memory: 8 GB", "gpu, price: 1", 35, "“gpu” is listed twice"},
	"two default queues":        {"rates:", "  - {name: more, default: true}\nrates:", 31, "“work” is already the default"},

	"a minimum above the maximum": {"min_nodes: 2", "min_nodes: 9", 27, "9 is above the most nodes, 8"},
	"a minimum above the cluster": {"nodes: 10", "nodes: 1", 27, "has only 1 node"},
	"a default above the maximum": {"    windows", "    defaults: {walltime: 2 days}\n    windows", 29, "48 h is above the longest wall time, 24 h"},
	"a default below the minimum": {"{cpus: 2}", "{cpus: 2}\n  chunk_minimum: {cpus: 3}", 38, "2 is below a chunk's minimum, 3"},
	"required yet forbidden":      {"[queue]", "[queue]\n  forbidden_options: [queue]", 38, "also required"},
	"vnodes that split a GPU":     {"vnodes: 4", "vnodes: 8", 19, "8 equal vnodes do not add up to the node's 4 GPUs"},
	"vnodes that split all":       {"vnodes: 4", "vnodes: 3", 19, "64 cores, 4 GPUs and 512 GB"},
	"a window of no length":       {"Saturday", "Thursday", 29, "at the same time"},
	"a setting for Slurm":         {"vnodes: 4", "features: [ib]", 19, "is a setting for Slurm, and this site runs PBS"},

	"a price per nothing":   {"per: 4", "per: 0", 34, "per: cannot be zero"},
	"a price per no memory": {"per_memory: 8 GB", "per_memory: 0 GB", 35, "cannot be zero"},
	"no vnodes":             {"vnodes: 4", "vnodes: 0", 19, "cannot be zero"},
	"no cores":              {"cores: 64", "cores: 0", 16, "must be at least 1"},
	"no memory":             {"512 GB", "0 GB", 17, "must be at least 1 MB"},
	"a limit of zero":       {"max_nodes: 8", "max_nodes: 0", 28, "to set no limit, leave it out"},
	"a negative price":      {"37.86", "-1", 34, "below zero"},
	"too fine a price":      {"37.86", "0.0000000000001", 34, "more than 12 decimal places"},
	"a billion nodes":       {"nodes: 10", "nodes: 1000000000", 15, "over the portal's limit of 100,000"},
	"too many nodes in all": {"nodes: 10", "nodes: 99999", 12, "100,001 nodes in all"},
	"more than an int":      {"nodes: 10", "nodes: 99999999999999999999", 15, "far too large"},
	"too much memory":       {"512 GB", "512 TB", 17, "limit of 64 TB"},

	"a slash in the ID":        {"id: lab", "id: ../lab", 2, "not safe in an address or a script"},
	"a space in a queue":       {"{name: work, server", "{name: my work, server", 30, "not safe"},
	"a queue like an option":   {"{name: work, server", "{name: -I, server", 30, "not safe"},
	"a command in a module":    {"mpi/1.0", `"mpi; ls"`, 40, "not safe"},
	"a command in a variable":  {"DEBUG", "$(ls)", 40, "not safe"},
	"a line break in a value":  {`value: "1"`, `value: "1\n#PBS -q x"`, 40, "line break"},
	"an escape code in a name": {"name: mpi,", `name: "\e[2J",`, 40, `presets.#1.name: “\x1b[2J” holds`},
	"a broken host pattern":    {"big[0-9]*", "big[0-9", 14, "not a pattern"},
	"a range of hosts":         {"big[0-9]*", "big[01-10]", 14, "stands for one character"},

	"a status for nothing": {"models.big.cores", "models.bag.cores", 42, "names nothing in this site; did you mean “models.big.cores”?"},
	"a status past a leaf": {"models.big.cores", "models.big.cores.x.y", 42, "names nothing"},
	"an unknown status":    {"assumed", "guessed", 42, "is not documented, reported or assumed"},
}

func faultsOf(t *testing.T, text string) sitefile.Faults {
	t.Helper()
	s, err := sitefile.Parse([]byte(text))
	faults, _ := errors.AsType[sitefile.Faults](err)
	if s != nil || len(faults) == 0 {
		t.Fatalf("got the error %v, want faults and no site", err)
	}
	return faults
}

func wantOneFault(t *testing.T, text string, line int, words string) {
	t.Helper()
	if faults := faultsOf(t, text); len(faults) != 1 || faults[0].Line != line || !strings.Contains(faults[0].Message, words) {
		t.Errorf("got\n%v\nwant only line %d: …%s…", faults, line, words)
	}
}

func TestOneMistakeGivesOneFaultOnItsLine(t *testing.T) {
	for name, m := range mistakes {
		t.Run(name, func(t *testing.T) { wantOneFault(t, edited(t, m.old, m.new), m.line, m.words) })
	}
}

func TestEveryFaultIsReportedInTheOrderOfItsLines(t *testing.T) {
	got := faultsOf(t, edited(t, "models.big.cores", "nothing", "cores: 64", "coers: 64", "id: lab", "id: Lab",
		"min_nodes: 2", "min_nodes: 9", "512 GB", "lots")).In("lab.yaml")
	want := `lab.yaml:2: id: “Lab” is not safe in an address or a script: use lower-case letters, digits and -
lab.yaml:16: models.big: unknown key “coers”; did you mean “cores”?
lab.yaml:17: models.big.memory: “lots” is not a size such as 60 GB, 512 MB or 0.5 TB
lab.yaml:27: queues.work.limits.min_nodes: 9 is above the most nodes, 8
lab.yaml:42: status.nothing: names nothing in this site`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFileThatHoldsNoSiteSaysSo(t *testing.T) {
	for _, empty := range []string{"", "\n\n", "# Soon.\n", "---\n", "\ufeff"} {
		wantOneFault(t, empty, 1, "the file is empty")
	}
	wantOneFault(t, "#!/bin/bash\nmodule load cuda\n", 2, "not a site file")
}

func TestInputPastALimitIsRefusedWithTheLimit(t *testing.T) {
	wantOneFault(t, strings.Repeat("#", 256*1024+1), 1, "limit of 256 KB")
	wantOneFault(t, edited(t, "name: Lab", "name: "+strings.Repeat("x", 2001)), 3, "limit of 2,000 bytes")
	wantOneFault(t, edited(t, "[big]", "["+strings.Repeat("big,", 1001)+"]"), 24, "limit is 1,000")

	multiplied := "format: 1\nmodels: [&m {hosts: [" + strings.Repeat("h,", 999) + "]}" + strings.Repeat(", *m", 999) + "]"
	wantOneFault(t, multiplied, 2, "limit of 50,000 keys and values")
	wantOneFault(t, "format: 1\nrules: &self {<<: *self}", 2, "limit of 50,000 keys and values")

	faults := faultsOf(t, edited(t, "[big]", "["+strings.Repeat("nowhere,", 1000)+"]"))
	if len(faults) != 201 || !strings.Contains(faults[200].Message, "more faults") {
		t.Errorf("%d faults, the last of them %v; want 200 and a word of the rest", len(faults), faults[len(faults)-1])
	}
}
