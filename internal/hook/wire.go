// Package hook defines what a submit hook asks the portal, and what it is told. Its subpackages hold the hooks.
package hook

import "gpuportal/internal/job"

// UserHeader names the scheduler user for whom a token with the scope hook acts.
const UserHeader = "Scheduler-User"

// Submission is a job that is about to be queued or changed.
type Submission struct {
	Args []string `json:"args,omitempty" doc:"Everything that the job asks for, its script's directives included, as arguments of qsub or sbatch, one word each."`

	Account string `json:"default_account,omitempty" doc:"The account that the job gets if it names none."`
	Group   string `json:"default_group,omitempty" doc:"The Unix group that the job gets if it names none."`

	Server string `json:"server,omitempty" doc:"The PBS server or Slurm cluster that asks. A job whose queue names no server is taken to be there, if the site has that server."`

	JobID  string   `json:"job_id,omitempty" doc:"For a change to a job that is queued or running: its id."`
	Before []string `json:"before,omitempty" doc:"With job_id: what the job asked for before the change."`

	Trial bool `json:"trial,omitempty" doc:"Nothing will be queued, as with sbatch --test-only, so nothing is set aside."`
}

// Answer is what the hook does with a job.
type Answer struct {
	Refused bool `json:"refused" doc:"False whenever the portal is unsure."`
	// Message is safe to print: it has no control characters.
	Message string `json:"message" doc:"One line for the user: the price, the balance and the best saving, or why the job is refused and where to mend that."`

	Price *job.Amount `json:"price,omitempty" doc:"The most that the job can cost. Left out if the portal cannot vouch for that." example:"302.88"`
	Unit  string      `json:"unit,omitempty" example:"SBU"`
}
