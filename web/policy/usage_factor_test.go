package policy_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/web/link"
)

func TestTheAdminIsAskedAboutUsageFactorUnlessTheFormSays(t *testing.T) {
	d := start(t)
	files := map[string]string{
		"slurm.conf": "ClusterName=ours\nNodeName=g1 CPUs=32 RealMemory=256000\nPartitionName=gpu Nodes=g1\n",
		"qos.txt":    "Name|UsageFactor\nnormal|1.000000\nlow|0.500000\n",
	}
	for choice, asked := range map[string]bool{"": true, "apply": false} {
		id := "ours" + choice
		d.upload(link.NewSite, url.Values{"source": {"scheduler"}, "id": {id}, "usage_factor": {choice}}, files).Follow().Want(http.StatusOK)
		if got := strings.Contains(d.browser.Get(link.Review(id)).Body, "Whether bills follow"); got != asked {
			t.Errorf("with %q, the admin is asked: %t", choice, got)
		}
		if applied := d.draft(id).Site.QoSNamed("low").Billing.Factor != nil; applied == asked {
			t.Errorf("with %q, the factor is applied: %t", choice, applied)
		}
	}
}
