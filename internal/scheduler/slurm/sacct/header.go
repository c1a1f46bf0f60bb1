package sacct

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// Command is how to get all that the portal uses from sacct. With -p, the "|" after the name shows where it ends.
const Command = "SLURM_TIME_FORMAT=%s sacct -a -X -D -p -S FROM -E TO -o JobID,Cluster,User,Account,Partition,QOS,State," +
	"ExitCode,Submit,Start,End,ElapsedRaw,Timelimit,Reservation,NodeList,AllocTRES,ReqTRES,JobName"

// RequestsCommand also gets what jobs asked for. A submit line is a user's own text, and sacct escapes nothing, so the
// delimiter is one that no user can have known.
const RequestsCommand = `SLURM_TIME_FORMAT=%s sacct -a -X -D -p --delimiter="|$(mktemp -u XXXXXXXXXXXX)|" -S FROM -E TO ` +
	"-o JobID,Cluster,User,Account,Partition,QOS,State,Submit,Start,End,ElapsedRaw,Timelimit,Reservation,NodeList," +
	"AllocTRES,ReqTRES,Constraints,JobName,SubmitLine"

// secretDelimiter matches the header of RequestsCommand, whose rows also end in the delimiter.
var secretDelimiter = regexp.MustCompile(`^JobID(\|[[:alnum:]]{12}\|)Cluster\|.*\|\s*$`)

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
	columns
)

var columnNames = [columns]string{
	"JobID", "Cluster", "User", "Account", "Partition", "QOS", "State", "ExitCode", "Submit", "Start", "End", "ElapsedRaw",
	"Elapsed", "Suspended", "TimelimitRaw", "Timelimit", "Reservation", "NodeList", "AllocTRES", "ReqTRES", "Constraints", "JobName",
	"SubmitLine",
}

// freeText are the columns that hold what a user typed, the likeliest to hold a "|" first.
var freeText = []string{"JobName", "Constraints", "SubmitLine", "Comment", "AdminComment", "SystemComment", "WorkDir",
	"Extra", "StdOut", "StdErr", "StdIn", "Container", "WCKey"}

// header says where each column is in a row.
type header struct {
	separator string
	width     int
	// at is -1 for a column that the file lacks.
	at [columns]int
	// free are the places of the free text columns.
	free []int
}

// IsHeader reports whether a line names the columns of sacct's parsable output.
func IsHeader(line []byte) bool { return parseHeader(string(line)) != nil }

func parseHeader(line string) *header {
	separators := []string{"|", "\t", ";", ","}
	if secret := secretDelimiter.FindStringSubmatch(line); secret != nil {
		separators = secret[1:]
	}
	for _, separator := range separators {
		names := splitRow(line, separator)
		place := func(want string) int {
			return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), want) })
		}
		// A command line that lists the columns, as in a banner, is no header.
		if len(names) < 2 || place("JobID") < 0 && place("JobIDRaw") < 0 || strings.Contains(names[0], "sacct") {
			continue
		}
		h := &header{separator: separator, width: len(names)}
		for c, name := range columnNames {
			h.at[c] = place(name)
		}
		for _, want := range freeText {
			for i, name := range names {
				if strings.EqualFold(strings.TrimSpace(name), want) {
					h.free = append(h.free, i)
				}
			}
		}
		return h
	}
	return nil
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

// check fails if no run can be read. Otherwise it may return a notice, that none can be charged.
func (h *header) check() (notice string, err error) {
	lacking := h.missing(colJobID, colState, colStart)
	if len(h.missing(colEnd, colElapsed, colElapsedRaw)) == 3 {
		lacking = append(lacking, "End")
	}
	if lacking != nil {
		return "", record.FileError(fmt.Sprintf("there is no column for %s; make the file with: %s", job.List(lacking, "or"), Command))
	}
	lacking = h.missing(colUser, colAccount, colPartition, colAllocTRES)
	if lacking != nil {
		return fmt.Sprintf("there is no column for %s, which charging needs; import these jobs again from: %s", job.List(lacking, "or"), Command), nil
	}
	return "", nil
}
