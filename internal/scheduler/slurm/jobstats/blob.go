// Package jobstats reads the summary that Princeton's jobstats leaves in a job's AdminComment.
// None of its errors holds any of a comment's text.
package jobstats

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"gpuportal/internal/job"
)

// Prefix stands before the base64 of a summary's gzipped JSON.
const Prefix = "JS1:"

// start is how every blob starts, since gzip does. JS1:Short and JS1:None, which mean unknown, do not.
const start = Prefix + "H4sI"

// The limits of a summary. LongestBlob is all that Slurm's database keeps of a comment.
const (
	LongestBlob = 64 * job.KiB
	longestJSON = 2 * job.MiB
	mostNodes   = 4096
	deepest     = 8
	// mostValues leaves room for keys that later versions add.
	mostValues = 16*mostNodes + 4*job.MostMeasuredGPUs
)

// Summary is what a blob holds. Times are in seconds, and memory is in bytes. Any part may be absent.
type Summary struct {
	Nodes   map[string]Node `json:"nodes"`
	Elapsed *float64        `json:"total_time"`
}

// Node is what a job had and used of one node. GPUs are listed by their number.
type Node struct {
	CPUs       float64             `json:"cpus"`
	CPUTime    *float64            `json:"total_time"`
	PeakMemory float64             `json:"used_memory"`
	GPUMean    map[string]*float64 `json:"gpu_utilization,omitempty"`
	GPUPeak    map[string]*float64 `json:"gpu_used_memory,omitempty"`
	GPUMemory  map[string]*float64 `json:"gpu_total_memory,omitempty"`
}

// Blob returns the last blob in a comment, without the text around it, or nothing.
func Blob(comment string) string {
	at := max(strings.LastIndex(comment, start), strings.LastIndex(comment, lowerCased))
	if at < 0 {
		return ""
	}
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	after := strings.TrimLeft(comment[at+len(Prefix):], alphabet)
	return comment[at : len(comment)-len(after)]
}

var lowerCased = strings.ToLower(start)

var (
	errLowerCased = errors.New("it is in lower case, which sacctmgr does to a comment before Slurm 23.02")
	errDamaged    = errors.New("it is damaged or cut short")
	errTooLarge   = fmt.Errorf("it is over the portal's limits of %s, or %s unpacked, %s nodes, %s GPUs and %d levels",
		LongestBlob, longestJSON, job.Number(mostNodes), job.Number(job.MostMeasuredGPUs), deepest)
)

func unpack(blob string) (Summary, error) {
	packed, isBlob := strings.CutPrefix(blob, Prefix)
	if !isBlob {
		return Summary{}, errLowerCased
	}
	if len(blob) > int(LongestBlob) {
		return Summary{}, errTooLarge
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(packed)))
	if err != nil {
		return Summary{}, errDamaged
	}
	unzipped.Multistream(false)
	text, err := io.ReadAll(io.LimitReader(unzipped, int64(longestJSON)+1))
	if len(text) > int(longestJSON) || !isModest(text) {
		return Summary{}, errTooLarge
	}
	var s Summary
	if err != nil || json.Unmarshal(text, &s) != nil {
		return Summary{}, errDamaged
	}
	if len(s.Nodes) > mostNodes {
		return Summary{}, errTooLarge
	}
	return s, nil
}

// isModest spares the decoder JSON that is too deep or has too many values. A summary has no brackets or commas inside its strings.
func isModest(text []byte) bool {
	depth, values := 0, 0
	for _, c := range text {
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(0, depth-1)
		case ',':
			values++
		}
		if depth > deepest || values > mostValues {
			return false
		}
	}
	return true
}
