package job

import (
	"regexp"
	"strings"
)

// PrintedID is a job's id as a scheduler's commands print it.
type PrintedID struct {
	// Number is that of the job, or of its array.
	Number string
	// Task is empty for a whole job or array. Otherwise it follows Number in a run's id: [3], _3 or +0.
	Task string
	// Server is the PBS server or Slurm cluster without its domain, if one is named.
	Server string
}

// ParsePrintedID finds the id in what qsub, qstat, sbatch or squeue printed, such as 6[].pbspl4, 10_[4-8] or
// "Submitted batch job 12". It may be a whole line of a listing.
func ParsePrintedID(text string) (id PrintedID, found bool) {
	// Most lists have no search, and most searches are for a name. Neither need pay for the patterns below.
	if !strings.ContainsAny(text, "0123456789") {
		return PrintedID{}, false
	}
	// The words round an id in the messages of sbatch, salloc, srun and qsub -I, and in the names of output files.
	beforeID := regexp.MustCompile(`(?i)^((sbatch|salloc|srun|qsub): )?((submitted batch|waiting for) job |(granted|pending) job allocation |job ?(id)?[:= ] ?|slurm-|\S+\.[oe])`)
	// After its number come one task or several, and then a server, a step or a cluster. qstat cuts a long id short with a star.
	printedID := regexp.MustCompile(`^(\d+)(?:(\[\d+\]|[_+]\d+)|\[[\d,:-]*\]?|_\[[\d,:%-]*\]?|_)?(?:(?:[.;@]| on cluster )([\w-]*)[\w.@-]*)?\*?(?:$|\s)`)
	text = strings.TrimSpace(text)
	parts := printedID.FindStringSubmatch(text)
	if parts == nil {
		parts = printedID.FindStringSubmatch(beforeID.ReplaceAllString(text, ""))
	}
	if parts == nil {
		return PrintedID{}, false
	}
	return PrintedID{Number: parts[1], Task: parts[2], Server: parts[3]}, true
}

// OtherServers returns those of a site's servers that the id rules out, by naming another. Each numbers its own jobs.
func (id PrintedID) OtherServers(servers []string) (others []string) {
	for _, server := range servers {
		host, _, _ := strings.Cut(server, ".")
		if !strings.EqualFold(host, id.Server) {
			others = append(others, server)
		}
	}
	if len(others) == len(servers) {
		return nil
	}
	return others
}
