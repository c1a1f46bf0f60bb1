package postgres

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// PlannedAfresh has PostgreSQL plan each query for its arguments. A plan that it kept would know neither which
// filters are in use nor how much the tables have grown, and could scan every row.
func PlannedAfresh(conn db.DBTX) *db.Queries { return db.New(plannedAfresh{conn}) }

type plannedAfresh struct{ db.DBTX }

func (p plannedAfresh) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return p.DBTX.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}

// Storable replaces what PostgreSQL cannot hold in text.
func Storable(text string) string {
	if text == "" || utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// OrNotFound turns a query's lack of a row into errcode.ErrNotFound.
func OrNotFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errcode.ErrNotFound
	}
	return err
}
