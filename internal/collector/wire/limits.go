package wire

import "gpuportal/internal/scheduler/setting"

// Settings is what Drift compares with the portal.
type Settings struct {
	setting.LimitsReport
	Associations string `json:"associations,omitempty" doc:"On Slurm: the cluster's accounts and their users, as sacctmgr lists them."`
}
