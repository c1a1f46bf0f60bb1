package reprice

import "gpuportal/internal/job"

// Sentence says what the offer is about.
func (a Assumed) Sentence() string {
	return "The ledger has " + job.Count(a.Confirmed, "job") + " charged at an assumed rate that has been confirmed since."
}
