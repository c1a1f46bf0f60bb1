package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// limitError is a value that sbatch may take and the portal does not.
type limitError struct{ limit string }

func (e limitError) Error() string { return "the portal's limit of " + e.limit }

// bounded reads digits, and reports whether they are at most most.
func bounded(digits string, most int64) (int64, bool) {
	n, err := strconv.ParseInt(cmp.Or(digits, "0"), 10, 64)
	return n, err == nil && n <= most
}

var countForm = regexp.MustCompile(`^\+?(\d+)([kK]?)$`)

func parseCount(text string, least int) (int, error) {
	m := countForm.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("a whole number of %d or more", least)
	}
	n, ok := bounded(m[1], job.MaxCount)
	if m[2] != "" {
		n *= 1024
	}
	switch {
	case !ok || n > job.MaxCount:
		return 0, limitError{job.Number(job.MaxCount)}
	case n < int64(least):
		return 0, fmt.Errorf("a whole number of %d or more", least)
	}
	return int(n), nil
}

func parseNodes(text string) (least, most int, err error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	least, errLeast := parseCount(from, 1)
	most, errMost := parseCount(to, 1)
	if err = errors.Join(errLeast, errMost); errors.As(err, new(limitError)) {
		return 0, 0, limitError{job.Number(job.MaxCount)}
	}
	if err != nil || most < least {
		return 0, 0, errors.New("a number of nodes such as 2, or a rising range such as 2-4")
	}
	return least, most, nil
}

var timeForm = regexp.MustCompile(`^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$`)

// Time reads a time limit. Zero stands for none.
func Time(text string) (time.Duration, error) {
	if text == "-1" || strings.EqualFold(text, "unlimited") || strings.EqualFold(text, "infinite") {
		return 0, nil
	}
	if strings.HasSuffix(text, "-") {
		text += "0"
	}
	m := timeForm.FindStringSubmatch(text)
	if m == nil {
		return 0, errors.New("minutes, HH:MM:SS or D-HH:MM:SS")
	}
	units := []time.Duration{job.Day, time.Hour, time.Minute, time.Second}
	if m[1] == "" && m[4] == "" {
		units = []time.Duration{job.Day, time.Minute, time.Second}
	}
	var total time.Duration
	for i, unit := range units {
		n, ok := bounded(m[i+1], int64(job.MaxWalltime/unit))
		total += time.Duration(n) * unit
		if !ok || total > job.MaxWalltime {
			return 0, limitError{job.FormatDuration(job.MaxWalltime)}
		}
	}
	return total, nil
}

var (
	memoryForm  = regexp.MustCompile(`^\+?(\d+)(?:([kKmMgGtT])[bB]?)?$`)
	memoryUnits = map[string]job.Size{"": job.MiB, "K": job.KiB, "M": job.MiB, "G": job.GiB, "T": job.TiB}
)

func parseMemory(text string) (job.Size, error) {
	m := memoryForm.FindStringSubmatch(text)
	if m == nil {
		return 0, errors.New("a whole number with K, M, G or T, such as 16G")
	}
	unit := memoryUnits[strings.ToUpper(m[2])]
	n, ok := bounded(m[1], int64(job.MaxSize/unit))
	if !ok {
		return 0, limitError{job.MaxSize.String()}
	}
	return job.Size(n) * unit, nil
}

func formatMemory(size job.Size) string {
	if size == 0 {
		return "0"
	}
	for _, name := range [...]string{"T", "G", "M"} {
		if unit := memoryUnits[name]; size%unit == 0 {
			return strconv.FormatInt(size.In(unit), 10) + name
		}
	}
	return strconv.FormatInt(size.In(job.KiB), 10) + "K"
}

var (
	gpusForm  = regexp.MustCompile(`^(?:([\w.+-]+):)?(\d+)$`)
	typeAlone = regexp.MustCompile(`^(?:[A-Za-z]|\d+g\.)[\w.+-]*$`)
)

// parseGPUs reads the [type:]count of --gpus and its kin.
func parseGPUs(text string) (job.GPUCount, error) {
	if typeAlone.MatchString(text) {
		text += ":1"
	}
	m := gpusForm.FindStringSubmatch(text)
	if m == nil || m[1] == "gpu" {
		return job.GPUCount{}, errors.New("a count such as 2, or a type and a count such as TYPE:2")
	}
	n, err := parseCount(m[2], 0)
	if n == 0 {
		return job.GPUCount{}, err
	}
	return job.GPUCount{Type: m[1], Count: n}, nil
}

func formatGPUs(g job.GPUCount) string {
	if g.Count == 0 {
		return ""
	}
	return strings.TrimPrefix(g.Type+":"+strconv.Itoa(g.Count), ":")
}

var (
	gresForm  = regexp.MustCompile(`^(?:gres[:/])?([A-Za-z_][\w-]*)(?::([\w.+:-]+))?$`)
	errGres   = errors.New("gpu:COUNT or gpu:TYPE:COUNT")
	errShares = errors.New("shard:COUNT or mps:COUNT, with any type before the count")
)

// gresList is what --gres asks for. Of resources other than GPUs and their shares it has only the names.
type gresList struct {
	gpus   []job.GPUCount
	shares []job.GPUShares
	others []string
}

func parseGres(text string) (gresList, error) {
	var list gresList
	if strings.EqualFold(text, "none") {
		return list, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		err := list.add(item)
		switch {
		case errors.As(err, new(limitError)):
			return gresList{}, err
		case err != nil && shareWord.MatchString(item):
			return gresList{}, errShares
		case err != nil:
			return gresList{}, errGres
		}
	}
	return list, nil
}

func (l *gresList) add(item string) error {
	m := gresForm.FindStringSubmatch(item)
	switch {
	case m == nil:
		return errGres
	case m[1] == "gpu":
		g, err := parseGPUs(cmp.Or(m[2], "1"))
		l.gpus = append(l.gpus, g)
		return err
	case job.ShareKind(m[1]).Valid():
		shares, err := parseShares(job.ShareKind(m[1]), m[2])
		if shares.Count > 0 {
			l.shares = append(l.shares, shares)
		}
		return err
	case strings.EqualFold(m[1], "gpu"), strings.EqualFold(m[1], "gpus"), shareWord.MatchString(m[1]):
		return errGres
	}
	l.others = append(l.others, m[1])
	return nil
}
