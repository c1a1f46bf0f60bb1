package report_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/postgres"
	"gpuportal/internal/report"
	"gpuportal/web/spend/spendtest"
)

// beforeBatch is called as a report begins to read each batch of days.
type beforeBatch func()

func (call beforeBatch) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.Contains(query.SQL, "name: ListRunsHolding") {
		call()
	}
	return ctx
}

func (beforeBatch) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestAReadingHoldsUpOnlyItsSiteAndKeepsItsDaysIfCancelled(t *testing.T) {
	c := start(t).fill()
	var store *report.Store
	// The runs lie in five stretches of days, each of which is a batch.
	span := allocation.Span{First: spendtest.Day("2027-02-01"), Last: spendtest.Day("2027-05-02")}
	errorWithin := func(limit time.Duration, siteID string) error {
		ctx, stop := context.WithTimeout(t.Context(), limit)
		defer stop()
		_, err := store.Read(ctx, access.Operator(), siteID, span)
		return err
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	batches := 0
	config := c.DB.Pool.Config()
	config.ConnConfig.Tracer = beforeBatch(func() {
		batches++
		if batches == 3 {
			same(t, nil, errorWithin(time.Minute, "cabeus"))
			same(t, true, errors.Is(errorWithin(time.Millisecond, "centre"), context.DeadlineExceeded))
			cancel()
		}
	})
	pool := must(pgxpool.NewWithConfig(t.Context(), config))
	defer pool.Close()
	store = report.New(&postgres.DB{Pool: pool}, c.Catalog, c.Now)

	_, err := store.Read(ctx, access.Operator(), "centre", span)
	same(t, true, errors.Is(err, context.Canceled))
	again := must(store.Read(t.Context(), access.Operator(), "centre", span))
	same(t, "304", again.Total.Allocated().Value.String())
	same(t, 5+1, batches) // Only the one that was cut short is read twice.
}
