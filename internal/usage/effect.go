package usage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Effect is what a correction gives back to projects. An amount below zero is a higher charge.
type Effect struct {
	// Runs counts those whose charge changes, and InClosedMonths those of them that will be booked in the first open month.
	Runs, InClosedMonths int
	GivenBack            Charged
	// Projects are in order of code, and include codes that no project has.
	Projects []ProjectEffect

	digest hash.Hash
}

// ProjectEffect is one code's part of an Effect.
type ProjectEffect struct {
	Code      string
	Runs      int
	GivenBack Charged
}

// Mark differs from that of any other effect.
func (e *Effect) Mark() string {
	if e.digest == nil {
		return ""
	}
	return hex.EncodeToString(e.digest.Sum(nil))
}

// givenBack is what a change takes off the run's draw, in each unit.
func (c Change) givenBack() (given Charged) {
	if c.Before != nil && c.Before.Priced() {
		given.add(c.Before.Unit, c.Before.Drawn())
	}
	if c.After != nil && c.After.Priced() {
		given.add(c.After.Unit, c.After.Drawn().Neg())
	}
	return given
}

// Words reads "gave back 40 SBU" or "charged 40 SBU more", with those verbs.
func (e *Effect) Words(gaveBack, charged string) string {
	return givenWords(e.GivenBack, gaveBack, charged)
}

func givenWords(given Charged, gaveBack, charged string) string {
	if len(given) == 1 && given[0].Amount.Sign() < 0 {
		return charged + " " + given.negated().Exact() + " more"
	}
	return gaveBack + " " + given.Exact()
}

func (e *Effect) count(c Change, closedThrough Day) {
	given, run := c.givenBack(), cmp.Or(c.Before, c.After)
	if c.After != nil && given.isZero() {
		return
	}
	at, found := slices.BinarySearchFunc(e.Projects, run.Project, func(p ProjectEffect, code string) int { return strings.Compare(p.Code, code) })
	if !found {
		e.Projects = slices.Insert(e.Projects, at, ProjectEffect{Code: run.Project})
	}
	e.Runs++
	e.Projects[at].Runs++
	if run.Day <= closedThrough {
		e.InClosedMonths++
	}
	e.GivenBack.AddAll(given)
	e.Projects[at].GivenBack.AddAll(given)
	if e.digest == nil {
		e.digest = sha256.New()
	}
	fmt.Fprintln(e.digest, run.ID, given)
}

// reckoning turns a page of runs into changes.
type reckoning func(runs []Run) ([]Change, error)

// reckon works out the effect on some runs, and makes the changes if there is a correction under way.
func (e *Effect) reckon(ctx context.Context, q *db.Queries, siteID string, ids []int64, of reckoning, c *Correcting) error {
	closedThrough, err := q.GetClosedThrough(ctx, siteID)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, batchRuns) {
		rows, err := q.ListRunsByID(ctx, some)
		if err != nil {
			return err
		}
		changes, err := of(job.Each(rows, runOf))
		if err != nil {
			return err
		}
		for _, change := range changes {
			e.count(change, DayOfSQL(closedThrough))
		}
		if c == nil {
			continue
		}
		if err := c.Apply(ctx, changes); err != nil {
			return err
		}
	}
	return nil
}

// record notes a correction in the site's record of changes, and in the history of each project that it touched.
// The summary has a place for the runs.
func (c *Correcting) record(ctx context.Context, tx pgx.Tx, by *account.Person, e *Effect, summary string) error {
	projects, err := c.book.owners(ctx)
	if err != nil {
		return err
	}
	note := func(subject string, project int64, runs int, given Charged) error {
		return audit.Record(ctx, tx, audit.Event{
			At: c.At, Who: by.Actor(), Site: c.book.site, Project: project, Kind: audit.Kind(subject + "." + string(c.Kind)), Reason: c.Reason,
			Summary: fmt.Sprintf(summary, job.Count(runs, "job")) + ", and " + givenWords(given, "gave back", "charged"),
		})
	}
	for _, p := range e.Projects {
		if projects[p.Code] == 0 {
			continue
		}
		if err := note("project", projects[p.Code], p.Runs, p.GivenBack); err != nil {
			return err
		}
	}
	return note("usage", 0, e.Runs, e.GivenBack)
}
