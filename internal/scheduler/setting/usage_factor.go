package setting

import "gpuportal/internal/job"

// UsageFactor is what Slurm multiplies the recorded usage of a QoS's jobs by. Their billing figure stays as it is.
type UsageFactor struct {
	QoS    string
	Factor job.Amount
}

// FactorChoice says whether a centre's bills follow UsageFactor. Left empty, estimates give both prices, and the admin is asked.
type FactorChoice string

// The choices.
const (
	ApplyFactors  FactorChoice = "apply"
	IgnoreFactors FactorChoice = "ignore"
)

// Known reports whether it is one of the choices, or empty.
func (c FactorChoice) Known() bool { return c == "" || c == ApplyFactors || c == IgnoreFactors }

// SettleUsageFactors makes each factor its QoS's price factor, leaves it out, or keeps it for the admin to decide.
func (im *Import) SettleUsageFactors(choice FactorChoice) {
	for _, u := range im.UsageFactors {
		switch qos := im.Site.QoSNamed(u.QoS); choice {
		case ApplyFactors:
			qos.Billing.Factor = &u.Factor
		case IgnoreFactors:
			im.Drop("QoS %s: UsageFactor=%s. Prices are Slurm's billing figure, without it.", u.QoS, u.Factor)
		default:
			qos.UndecidedFactor = &u.Factor
			im.Need("Whether bills follow the UsageFactor of QoS %s. If they do, make it that QoS's price factor. Either way, clear its undecided UsageFactor.", u.QoS)
		}
	}
}
