package reconcile

import "gpuportal/internal/job"

// Cause is one reason why Slurm's figure and the ledger's differ.
type Cause string

// The causes. Missing and Extra are what no run explains.
const (
	StartedBefore Cause = "started_before"
	EndedAfter    Cause = "ended_after"
	StillRunning  Cause = "still_running"
	NotRolledUp   Cause = "not_rolled_up"
	Suspended     Cause = "suspended"
	Unpriced      Cause = "unpriced"
	OtherUnit     Cause = "other_unit"
	OtherRate     Cause = "other_rate"
	WholeBilling  Cause = "whole_billing"
	Factor        Cause = "factor"
	MinimumTime   Cause = "minimum_time"
	Waived        Cause = "waived"
	Prepaid       Cause = "prepaid"
	Refunded      Cause = "refunded"
	Rounding      Cause = "rounding"
	Missing       Cause = "missing_from_ledger"
	Extra         Cause = "missing_from_report"
)

type wordedCause struct {
	Cause
	words string
}

// Causes lists them in the order of an account's parts.
func Causes() []Cause { return job.Each(causes, func(c wordedCause) Cause { return c.Cause }) }

var causes = []wordedCause{
	{Missing, "Runs that the ledger lacks"},
	{Extra, "Runs that the ledger has and the report lacks"},
	{StartedBefore, "Time before the period, of jobs that ended in it"},
	{EndedAfter, "Time in the period, of jobs that ended after it"},
	{StillRunning, "Time in the period, of jobs that are still running"},
	{NotRolledUp, "Time in this hour, which Slurm has yet to add up"},
	{Suspended, "Suspended time, which is not charged"},
	{Unpriced, "Runs that have no price"},
	{OtherUnit, "Runs that are charged in another unit"},
	{OtherRate, "Billing that differs from the portal's rate"},
	{WholeBilling, "Billing that Slurm cuts to a whole number"},
	{Factor, "Price factors, which sreport leaves out"},
	{MinimumTime, "Minimum times"},
	{Waived, "Runs that were waived after a node failed"},
	{Prepaid, "Runs inside prepaid blocks"},
	{Refunded, "Refunds"},
	{Rounding, "Rounding"},
}

// Unexplained is true of the causes that need someone to look.
func (c Cause) Unexplained() bool { return c == Missing || c == Extra }
