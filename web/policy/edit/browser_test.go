package edit_test

import (
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func signIn(d *desk) *browsertest.Tab {
	tab := browsertest.Open(d.t)
	d.GivePassword(d.admin)
	d.client = d.As(d.admin)
	tab.Go(d.URL + link.Policy(cabeus))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	return tab
}

func TestEditingInChromium(t *testing.T) {
	d := newDesk(t)
	tab := signIn(d)
	tab.Follow("[aria-label='Edit queue np_gpu_wide']")
	d.open(cabeus, "queues", "np_gpu_wide@pbspl4").set("limits.max_walltime", "10h").save()
	tab.Type("#limits-max_walltime", "8h")
	tab.Type("#limits-max_gpus", "lots")
	tab.Follow("#save")
	tab.Expect(".conflict", "10 h")
	tab.Inspect("queue-refused")
	// Enter saves, and removes no window.
	tab.Type("#limits-max_gpus", "128\n")
	tab.Expect("main", "Longest wall time: 8 h")
	const wide = "queues.np_gpu_wide@pbspl4.limits."
	d.wantChanges(cabeus, wide+"max_walltime: 8 h", wide+"max_gpus: 128")

	d.open(cabeus, "models", "mil_a100").set("nodes", "20").save()
	tab.Go(d.URL + link.Policy(cabeus))
	tab.Inspect("overview")
	for name, address := range map[string]string{
		"rate": link.EditPart(cabeus, "rates", "mil_a100"), "model": link.EditPart(cabeus, "models", "gh200") + "#hosts",
		"rules": link.EditPart("cirrus", "rules", ""), "retire": link.RetirePart(cabeus, "models", "mil_a100"),
	} {
		tab.Go(d.URL + address)
		tab.Inspect(name)
	}
}

func TestRowsNeedNoJavaScript(t *testing.T) {
	d := newDesk(t)
	tab := signIn(d)
	tab.DisableScripts()
	tab.Go(d.URL + link.EditPart(cabeus, "gpu-types", "GH200"))
	tab.Type("#specs-2-1", "NVLink")
	tab.Type("#specs-2-2", "900 GB/s")
	tab.Follow("[name=add-row]")
	tab.Type("#specs-3-1", "Tensor cores")
	tab.Type("#specs-3-2", "528")
	tab.Follow("[name=drop-row]")
	tab.Follow("#save")
	const specs = "gpu_types.GH200.specs."
	d.wantChanges(cabeus, specs+"Package: removed", specs+"NVLink: added", specs+"Tensor cores: added")
}

func TestAnEmptySectionIsFoldedUntilALinkOrAValueOpensIt(t *testing.T) {
	d := newDesk(t)
	tab := signIn(d)
	address := link.EditPart(cabeus, "queues", normal)
	tab.Go(d.URL + address)
	tab.Expect("details:not([open]):has(#billing-factor)", "nothing is set")
	tab.Inspect("queue-folded")
	tab.Go(d.URL + link.Policy(cabeus))
	tab.DisableScripts()
	tab.Go(d.URL + address + "#billing-factor")
	tab.Expect("details[open]:has(#billing-factor)", "Price factor")
	tab.Type("#billing-factor", "half")
	tab.Follow("#save")
	tab.Expect("section:has(#billing-factor)", "Price factor")
}
