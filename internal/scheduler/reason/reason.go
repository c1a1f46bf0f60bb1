// Package reason says in plain words why a scheduler keeps a job waiting.
package reason

import (
	"cmp"
	"strings"

	"gpuportal/internal/job"
)

// What both schedulers can mean.
const (
	behindOthers = "Jobs with a higher priority go first."
	busy         = "It is waiting for other jobs to free what it needs."
	reserved     = "Starting now would run into a reservation."
	queueStopped = "Its queue is not starting jobs."
	nodesAway    = "A node that it needs is down, drained or reserved."
	heldByOwner  = "Its owner has put it on hold."
	arrayLimit   = "Its array is running as many tasks at once as it may."
	failedStart  = "It failed to start, and is held until someone releases it."
)

// Plain explains a Slurm reason code or a PBS comment, and is empty for one that it does not know.
// It repeats nothing of the text, which can name people and projects, so anyone may read the result.
func Plain(text string) string {
	code, _, _ := strings.Cut(text, ",")
	if !strings.Contains(code, " ") {
		return slurmCode(code)
	}
	return cmp.Or(slurmSentence(text), pbsComment(strings.ToLower(text)))
}

// meaning is what a text says if it holds the phrase.
type meaning struct{ phrase, words string }

// first returns the words of the first phrase in the text.
func first(text string, meanings []meaning) string {
	found, _ := job.First(meanings, func(m meaning) bool { return strings.Contains(text, m.phrase) })
	return found.words
}
