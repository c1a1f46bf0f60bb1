// Package record holds what reading accounting files has in common between PBS and Slurm.
package record

import "gpuportal/internal/job"

// Entry is one thing that a reader found.
type Entry struct {
	Kind Kind
	// Line is where it starts, from 1.
	Line int
	// Length is how many bytes of text a finished Run may keep in memory.
	Length int
	// Run is whole for Finished, and has its Event for Midway. For Unfinished it has Server, ID, and Start or else Submitted.
	Run job.Run
	// SubmitLine is the command that submitted a Slurm job. Only its resource options are passed on, in Run.
	SubmitLine string
	// RawID is Slurm's own number for the job, where its JSON gives one. It is not Run.ID for a task of an array.
	RawID string
	// Message is set for Rejected and Notice.
	Message string
}

// Kind says what an Entry is.
type Kind int

// The kinds.
const (
	// Finished is a run that has ended. The same one may come more than once.
	Finished Kind = iota
	// Unfinished is a job that was running or waiting. A later entry may finish it.
	Unfinished
	// Midway is a record from the course of a run, which may change what the run is charged.
	Midway
	// Rejected is a row that could not be read.
	Rejected
	// Notice is something to know about the file, which was read all the same.
	Notice
)

// Emit takes each entry in turn, perhaps on another goroutine, and must copy what it keeps.
// An error from it ends the reading and is returned as it is.
type Emit func(*Entry) error

// Reject returns the entry for a row that could not be read.
func Reject(line int, why error) *Entry {
	return &Entry{Kind: Rejected, Line: line, Message: why.Error()}
}

// FileError is a fault of a whole file, or one that reading cannot get past.
type FileError string

func (e FileError) Error() string { return string(e) }
