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
		review := d.browser.Get(link.Review(id)).Body
		if got := strings.Contains(review, "Whether bills follow"); got != asked {
			t.Errorf("with %q, the admin is asked: %t", choice, got)
		}
		factor := d.browser.Get(link.EditPart(id, "qos", "low")).Page.Find("[name='billing.factor']").AttrOr("value", "")
		if (factor == "0.5") == asked {
			t.Errorf("with %q, the price factor is %q", choice, factor)
		}
	}
}
