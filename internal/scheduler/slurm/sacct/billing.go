package sacct

import "gpuportal/internal/job"

// Billing returns that of a list of trackable resources. Allotment reports the list's faults.
func Billing(text string) job.Optional[int] {
	t, _ := parseTRES("", text)
	return t.billing
}
