// Package alert tells people, once, of what their projects, requests, jobs and sites have come to: in an inbox, and by mail.
package alert

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/accuracy"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Kind says what an alert is about.
type Kind string

// The first three are about a project's period, the next two about a request, the next about a site, and the last two about a person's jobs there.
const (
	Threshold  Kind = "threshold"
	Shortfall  Kind = "shortfall"
	Expiry     Kind = "expiry"
	NewRequest Kind = "request"
	Decision   Kind = "decision"
	Accuracy   Kind = "accuracy"
	IdleJob    Kind = "idle_job"
	IdleWeek   Kind = "idle_week"
)

// Alert is one piece of news, as it was worded when it was raised.
type Alert struct {
	ID   int64
	Kind Kind
	// One of Project, Request and Site is set.
	Project, Request int64
	Site             string
	// Server and Job, which may be an array's number, are set for IdleJob.
	Server, Job string
	// Week is the Monday of an IdleWeek. Avoidable is set if all of its idle jobs count under that kind of spend.
	Week      usage.Day
	Avoidable usage.Avoidable
	// Subject holds nothing that people typed but a project's code, whose spelling cannot be mistaken for a mail header's encoding.
	Subject, Body string
	At            time.Time
	Read          bool

	// unmailed keeps a new alert to the inbox.
	unmailed bool
}

func alertFrom(row db.Alert) Alert {
	a := Alert{ID: row.ID, Kind: Kind(row.Kind), Subject: row.Subject, Body: row.Body, At: row.RaisedAt, Read: row.ReadAt.Valid}
	switch {
	case row.RequestID != nil:
		a.Request = *row.RequestID
	case row.SiteID != nil:
		a.Site = *row.SiteID
		a.Server, a.Job = row.Server, row.JobID
		a.Week, a.Avoidable = usage.DayOfSQL(row.Week), usage.Avoidable(row.Avoidable)
	default:
		a.Project = *row.ProjectID
	}
	return a
}

// Store raises and keeps alerts. It holds no state of its own, so any number of servers may use one database.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time
	mail     Mail

	people   *account.Store
	projects *allocation.Store
	ledger   *usage.Ledger
	cluster  *cluster.Store
	accuracy *accuracy.Store
}

// New returns a store.
func New(database *postgres.DB, sites *catalog.Catalog, people *account.Store, projects *allocation.Store, ledger *usage.Ledger,
	live *cluster.Store, readings *accuracy.Store, mail Mail, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, people: people, projects: projects, ledger: ledger, cluster: live, accuracy: readings, mail: mail, now: now}
}

// tell gives an alert to those of the people who are not disabled, and reports whether there were any.
func (s *Store) tell(ctx context.Context, tx pgx.Tx, people []int64, a Alert) (bool, error) {
	q := db.New(tx)
	ids, err := q.InsertAlerts(ctx, db.InsertAlertsParams{
		PersonIds: people, Kind: string(a.Kind), ProjectID: a.Project, RequestID: a.Request, SiteID: a.Site,
		Server: a.Server, JobID: a.Job, Week: a.Week.SQLDate(), Avoidable: string(a.Avoidable),
		Subject: a.Subject, Body: a.Body, RaisedAt: s.now(),
	})
	if err == nil && s.mail.Sender != nil && !a.unmailed {
		err = q.QueueMail(ctx, ids)
	}
	return len(ids) > 0, err
}
