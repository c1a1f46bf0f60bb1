// Package slurmlist reads what squeue, sinfo and scontrol list of jobs, nodes and reservations, from Slurm 22.05 on.
package slurmlist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// document leaves its entries unread, or keeps a job's fault with the job, so that a fault in one does not hide the rest.
type document struct {
	Meta         *meta
	Jobs         []listedJob
	Nodes        []json.RawMessage
	Sinfo        []json.RawMessage
	Reservations []json.RawMessage
	// Updated is when the controller answered, from 23.11.
	Updated number `json:"last_update"`
	Errors  []struct{ Description, Error string }
}

type meta struct {
	Plugin struct {
		Parser string `json:"data_parser"`
	}
}

// WholeJSON is the last version of Slurm's JSON that says which jobs are exclusive.
const WholeJSON = "v0.0.44"

func (m *meta) hidesExclusive() bool {
	if m == nil {
		return false
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(m.Plugin.Parser, "data_parser/"), "+")
	return version > WholeJSON
}

// Read reads a listing in JSON. Reservations repeat by the clocks of the zone.
func Read(text []byte, zone *time.Location) (record.Listing, error) {
	d, err := readDocument(text)
	if err != nil {
		return record.Listing{}, record.FileError("the listing is cut short, or is not Slurm's JSON: " + err.Error())
	}
	// A command that could not reach the controller may still succeed, with an empty list beside the error.
	if len(d.Errors) > 0 {
		return record.Listing{}, record.FileError("Slurm reported an error: " + cmp.Or(d.Errors[0].Description, d.Errors[0].Error))
	}
	l := record.Listing{Scheduler: site.Slurm, Of: record.Nodes, Taken: d.Updated.moment()}
	switch {
	case d.Jobs != nil:
		l.Of = record.Jobs
		if d.Meta.hidesExclusive() {
			l.Caveat = "this JSON does not say which jobs are exclusive, so waiting jobs cannot be priced. Run squeue --json=" + WholeJSON
		}
		return l, addJobs(&l, d.Jobs, d.Meta.hidesExclusive())
	case d.Nodes != nil:
		addNodes(&l, d.Nodes)
	case d.Sinfo != nil:
		addGroups(&l, d.Sinfo)
	case d.Reservations != nil:
		l.Of = record.Reservations
		addReservations(&l, d.Reservations, zone)
	case d.Meta != nil:
		l.Of = record.Other
	default:
		return l, record.FileError("this JSON is not from qstat, pbsnodes, squeue, sinfo or scontrol")
	}
	return l, nil
}

// readDocument reads the jobs one by one only if they cannot be read together, which takes half the time.
func readDocument(text []byte) (document, error) {
	var whole document
	if json.Unmarshal(text, &whole) == nil {
		return whole, nil
	}
	var apart struct {
		document
		Jobs []json.RawMessage
	}
	err := json.Unmarshal(text, &apart)
	for _, raw := range apart.Jobs {
		j, fault := decode[listedJob](raw)
		j.fault = fault
		apart.document.Jobs = append(apart.document.Jobs, j)
	}
	return apart.document, err
}

// decode reads all that it can of an entry, and names the first field that it cannot.
func decode[Entry any](raw json.RawMessage) (Entry, error) {
	var entry Entry
	err := json.Unmarshal(raw, &entry)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("the field %s cannot be %s", job.Quote(mismatch.Field), mismatch.Value)
	}
	return entry, err
}

// number is bare or, from 23.02, an object that says whether it is set.
type number sacct.Number

func (n *number) UnmarshalJSON(text []byte) error {
	// A listing also has counts of 16 bits, in which this bare value means "unset".
	const unset, tooLarge = 1<<16 - 2, 1 << 34
	err := (*sacct.Number)(n).UnmarshalJSON(text)
	if text[0] != '{' && n.Value == unset || n.Value >= tooLarge {
		*n = number{}
	}
	return err
}

func (n number) moment() time.Time { return sacct.Number(n).Time() }

func (n number) mebibytes() job.Size { return job.Size(n.Value) * job.MiB }

// words is one word or, from 23.11, a list of them, in capitals.
type words []string

func (w *words) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	err := json.Unmarshal(text, (*[]string)(w))
	for i, word := range *w {
		(*w)[i] = strings.ToUpper(word)
	}
	return err
}

func (w words) has(oneOf ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(oneOf, word) })
}
