package sacct

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// sacct escapes nothing in a job's name, so the delimiter is one that no user can have known. With -p it also ends each row.
const unforgeable = `SLURM_TIME_FORMAT=%s sacct -a -D -p --delimiter="|$(mktemp -u XXXXXXXXXXXX)|" -S FROM -E TO ` +
	"-o JobID,Cluster,User,Account,Partition,QOS,State,ExitCode,Submit,Eligible,Start,End,ElapsedRaw,Suspended,Timelimit," +
	"Reservation,NodeList,AllocTRES,ReqTRES," + StepColumns + ",AdminComment,"

// StepColumns are those that say what a step used, beside its Start and End.
const StepColumns = "NTasks,TotalCPU,MaxRSS,TRESUsageInTot,TRESUsageInMax"

// Command is how to get from sacct all that charging needs and what jobs used, and RequestsCommand also gets what jobs asked for.
const (
	Command         = unforgeable + "JobName"
	RequestsCommand = unforgeable + "Constraints,JobName,SubmitLine"
)

// column is one that the portal uses.
type column int

const (
	colJobID column = iota
	colCluster
	colUser
	colAccount
	colPartition
	colQoS
	colState
	colExitCode
	colSubmit
	colStart
	colEnd
	colElapsedRaw
	colElapsed
	colSuspended
	colTimelimitRaw
	colTimelimit
	colReservation
	colNodeList
	colAllocTRES
	colReqTRES
	colConstraints
	colJobName
	colSubmitLine
	colEligible
	colRestarts
	colTotalCPU
	colMaxRSS
	colUsageTotal
	colUsageMax
	colTasks
	colAdminComment
	colComment
	colSystemComment
	colJobIDRaw
	columns
)

var columnNames = [columns]string{
	"JobID", "Cluster", "User", "Account", "Partition", "QOS", "State", "ExitCode", "Submit", "Start", "End", "ElapsedRaw",
	"Elapsed", "Suspended", "TimelimitRaw", "Timelimit", "Reservation", "NodeList", "AllocTRES", "ReqTRES", "Constraints", "JobName",
	"SubmitLine", "Eligible", "Restarts", "TotalCPU", "MaxRSS", "TRESUsageInTot", "TRESUsageInMax", "NTasks",
	"AdminComment", "Comment", "SystemComment", "JobIDRaw",
}

// freeText are the columns that hold what a user typed, in the order in which they are given a row's extra separators.
// Comments come first, so that none of their text is taken for a job's name.
var freeText = []string{"Comment", "AdminComment", "SystemComment", "JobName", "Constraints", "SubmitLine", "WorkDir",
	"Extra", "StdOut", "StdErr", "StdIn", "Container", "WCKey"}

// header says where each column is in a row.
type header struct {
	separator string
	width     int
	// at is -1 for a column that the file lacks.
	at [columns]int
	// free are the places of the free text columns.
	free []int
	// secret says that no user can have known the separator, and that one follows every free text.
	secret bool
	// closed says that a separator ends each row, as with -p.
	closed bool
	// undated says that rows are read though they have no start.
	undated bool
}

// IsHeader reports whether a line names the columns of sacct's parsable output.
func IsHeader(line []byte) bool { return parseHeader(string(line)) != nil }

// parseHeader takes for the separator whatever sets most known names apart in fewest columns, since --delimiter may be any text.
func parseHeader(line string) *header {
	var best *header
	for _, separator := range separatorsIn(line) {
		h := headerBy(line, separator)
		if h != nil && (best == nil || cmp.Or(h.known()-best.known(), best.width-h.width) > 0) {
			best = h
		}
	}
	return best
}

var (
	idName          = regexp.MustCompile(`(?i)JobID(Raw)?`)
	unguessable     = regexp.MustCompile(`[[:alnum:]]{12}`)
	usualSeparators = []string{"|", "\t", ";", ","}
)

// separatorsIn returns the usual separators, and each text that touches the name of the id's column.
func separatorsIn(line string) []string {
	const longestSeparator, longestHeader = 64, 8 << 10
	// Most lines are rows, which start with an id.
	if line == "" || job.IsDigits(line[:1]) {
		return nil
	}
	at := idName.FindStringIndex(line[:min(len(line), longestHeader)])
	if at == nil {
		return nil
	}
	separators := slices.Clone(usualSeparators)
	// Blanks in a row are the padding of a table for people.
	if len(line) > longestHeader || strings.Contains(line, "  ") {
		return separators
	}
	before, after := line[:at[0]], line[at[1]:]
	for n := 1; n <= longestSeparator; n++ {
		separators = append(separators, after[:min(n, len(after))], before[max(0, len(before)-n):])
	}
	return slices.DeleteFunc(separators, func(s string) bool { return s == "" })
}

func headerBy(line, separator string) *header {
	names := job.Each(splitRow(line, separator), func(name string) string { return strings.ToLower(strings.TrimSpace(name)) })
	// A command line that lists the columns, as in a banner, is no header.
	if len(names) < 2 || !slices.Contains(names, "jobid") && !slices.Contains(names, "jobidraw") || strings.Contains(names[0], "sacct") {
		return nil
	}
	h := &header{separator: separator, width: len(names), closed: names[len(names)-1] == ""}
	for c, name := range columnNames {
		h.at[c] = slices.Index(names, strings.ToLower(name))
	}
	for _, want := range freeText {
		for i, name := range names {
			if strings.EqualFold(name, want) {
				h.free = append(h.free, i)
			}
		}
	}
	h.secret = unguessable.MatchString(separator) && !slices.Contains(h.free, h.width-1)
	if h.known() < 3 && !slices.Contains(usualSeparators, separator) {
		return nil
	}
	return h
}

func (h *header) known() int {
	return len(job.Where(h.at[:], func(at *int) bool { return *at >= 0 }))
}

// splitRow also reads the quotes that a spreadsheet adds. sacct itself quotes nothing.
func splitRow(line, separator string) []string {
	if len(separator) == 1 && (strings.HasPrefix(line, `"`) || strings.Contains(line, separator+`"`)) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = rune(separator[0])
		if rows, err := reader.ReadAll(); err == nil && len(rows) == 1 {
			return rows[0]
		}
	}
	return strings.Split(line, separator)
}

func (h *header) missing(wanted ...column) []string {
	var names []string
	for _, c := range wanted {
		if h.at[c] < 0 {
			names = append(names, columnNames[c])
		}
	}
	return names
}

// relax makes do with raw ids and without starts, where rows are only counted. It returns why an import would refuse them.
func (h *header) relax() (notices []string) {
	refused := func(why string) string {
		return "these jobs are counted, but an import would refuse them, since " + why + "; make the file with: " + Command
	}
	if h.at[colJobID] < 0 {
		h.at[colJobID] = h.at[colJobIDRaw]
		notices = append(notices, refused("there is no column for JobID, and JobIDRaw gives the tasks of an array other ids"))
	}
	if h.at[colStart] < 0 && len(h.missing(colElapsed, colElapsedRaw)) < 2 {
		h.undated = true
		notices = append(notices, refused("there is no column for Start"))
	}
	return notices
}

// check fails if no run can be read. Otherwise it returns what there is to know about the rows.
func (h *header) check() (notices []string, err error) {
	lacking := h.missing(colJobID, colState)
	if !h.undated {
		lacking = append(lacking, h.missing(colStart)...)
	}
	if len(h.missing(colEnd, colElapsed, colElapsedRaw)) == 3 {
		lacking = append(lacking, "End")
	}
	if lacking != nil {
		return nil, record.FileError(fmt.Sprintf("there is no column for %s; make the file with: %s", job.List(lacking, "or"), Command))
	}
	lacking = h.missing(colUser, colAccount, colPartition, colAllocTRES)
	if lacking != nil {
		notices = append(notices, fmt.Sprintf("there is no column for %s, which charging needs; import these jobs again from: %s", job.List(lacking, "or"), Command))
	}
	if h.free != nil && !h.secret {
		notices = append(notices, Forgeable)
	}
	return notices, nil
}

// Forgeable is the notice for a file in which a user's text can pass for a row.
const Forgeable = "the rows of this file cannot be vouched for: it has a column of users' own text, such as JobName, " +
	"in which a line end can forge a row that charges any project. Use sacct --json, or make the file with: " + Command
