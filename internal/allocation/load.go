package allocation

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Column is a heading of a spreadsheet of projects.
type Column string

// The columns that loading a row may find fault with, besides those that name people.
const (
	ColumnProject        Column = "Project"
	ColumnTitle          Column = "Title"
	ColumnCostCentre     Column = "Cost centre"
	ColumnGrantReference Column = "Grant reference"
	ColumnJoined         Column = "Joined"
	ColumnLeft           Column = "Left on"
	ColumnStart          Column = "Start"
	ColumnEnd            Column = "End"
	ColumnAward          Column = "Award"
	ColumnOpening        Column = "Opening balance"
)

// RowMember is someone whom a row names, and where.
type RowMember struct {
	Newcomer
	Column Column
}

// Row says what should be true of one project. Loading it adds whatever is missing, and takes nothing away.
type Row struct {
	// Line is its place in a file, if it came from one.
	Line                       int
	Code, Title                string
	CostCentre, GrantReference string
	Members                    []RowMember
	// Span is zero in a row with no period. Awards and Openings are added to each other.
	Span             Span
	Awards, Openings Amounts
	// Listed says that it is a Slurm account or a Unix group. Nobody can put that right in the file, so a fault only leaves something out.
	Listed bool
	// Faults say why the row could not be read, and Notes what of it was left out.
	Faults, Notes []string
}

// Effect is what loading one row will do.
type Effect struct {
	Line int
	Code string
	// Notes say where the row differs from what the portal has and keeps. The changes of a row with faults are not made.
	Changes, Notes, Faults []string
	// Awarded is what its changes add to the project's awards.
	Awarded Amounts
}

// Plan is the effect of each row, in order.
type Plan []Effect

// Faulty counts the rows that have a fault.
func (p Plan) Faulty() int {
	return len(job.Where(p, func(e *Effect) bool { return len(e.Faults) > 0 }))
}

// Changing counts the rows that change something.
func (p Plan) Changing() int {
	return len(job.Where(p, func(e *Effect) bool { return len(e.Changes) > 0 }))
}

// Awarded adds up what the rows award.
func (p Plan) Awarded() (sum Amounts) {
	for _, e := range p {
		for unit, amount := range e.Awarded {
			sum = sum.plus(unit, amount)
		}
	}
	return sum
}

// Digest is the same for two plans that do the same.
func (p Plan) Digest() string {
	var words []byte
	for _, e := range p {
		words = fmt.Appendf(words, "%d %q %q %q %q\n", e.Line, e.Code, e.Changes, e.Notes, e.Faults)
	}
	return fmt.Sprintf("%x", sha256.Sum256(words))
}

var errOnlyPreviewed = errors.New("only previewed")

// Preview returns what loading the rows would do. It finds that out by loading them, and rolling back.
func (s *Store) Preview(ctx context.Context, by *account.Person, siteID string, rows []Row) (plan Plan, err error) {
	err = s.administer(ctx, by, siteID, func(s *Store) (err error) {
		if plan, err = s.loadRows(ctx, by, siteID, rows, "Preview"); err != nil {
			return err
		}
		return errOnlyPreviewed
	})
	if errors.Is(err, errOnlyPreviewed) {
		err = nil
	}
	return plan, err
}

// Load loads all of the rows or none. It refuses if one has a fault, or if they would now do anything but what the
// preview with that digest showed.
func (s *Store) Load(ctx context.Context, by *account.Person, siteID string, rows []Row, digest, reason string) (plan Plan, err error) {
	err = s.administer(ctx, by, siteID, func(s *Store) (err error) {
		if reason, err = audit.CleanReason(reason, audit.LongestReason); err != nil {
			return err
		}
		plan, err = s.loadRows(ctx, by, siteID, rows, reason)
		switch {
		case err != nil:
			return err
		case plan.Faulty() > 0:
			return errcode.Refuse("", "fix the rows that have a fault first")
		case plan.Changing() > 0 && plan.Digest() != digest:
			return errcode.Refuse("", "the projects have changed since the preview, so look through this new one")
		}
		return nil
	})
	return plan, err
}

func (s *Store) loadRows(ctx context.Context, by *account.Person, siteID string, rows []Row, reason string) (Plan, error) {
	projects, err := s.Projects(ctx, access.Operator(), siteID)
	if err != nil {
		return nil, err
	}
	l := &loader{Store: s, by: by, siteID: siteID, reason: reason, spellings: map[string]string{}}
	for _, p := range projects {
		l.spellings[strings.ToLower(p.Code)] = p.Code
	}
	plan := make(Plan, len(rows))
	for i, row := range rows {
		plan[i], err = l.effectOf(ctx, row)
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// RowOf makes a project of a code that runs carry and, if asked, members from the start of those who ran them.
func RowOf(code usage.Code, withUsers bool) Row {
	row := Row{Code: code.Code}
	for _, user := range code.Users {
		// A key with a space is no user name: it labels runs that are nobody's, or those of someone who has none any more.
		if withUsers && !strings.Contains(user, " ") {
			row.Members = append(row.Members, RowMember{Newcomer: Newcomer{User: user, Role: access.Member}})
		}
	}
	return row
}
