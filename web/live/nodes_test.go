package live_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/job"
)

func TestTheMapOfNodes(t *testing.T) {
	p := start(t).fill()
	visitor := p.As(nil)
	wantTexts(t, visitor.Get(nodeMap), map[string]string{"#kinds .badge": "8 6 4 1 1 1", "#kinds a:first-child": "All 8"})
	for query, want := range map[string]string{
		"?show=stranded":              "cab001",
		"?show=held":                  "cab002",
		"?show=down":                  "cab003",
		"?show=idle&queue=gpu_devel":  "cab004 cab005 cab006 cgh001",
		"?queue=gpu_long":             "cgh001",
		"?server=pbspl4&search=+B007": "cab007",
		"?hardware=gh200&page=9":      "cgh001",
		"?hardware=none":              "",
	} {
		if got := visitor.Get(nodeMap + query).Want(http.StatusOK).Text(".tiles a"); got != want {
			t.Errorf("%s shows %q, want %q", query, got, want)
		}
	}
	visitor.Get(nodeMap+"?show=x").Want(http.StatusBadRequest, "“x” is not a kind of node to show.")
	visitor.Get(nodeMap+"?page=0").Want(http.StatusBadRequest, "“0” is not the number of a page.")
	visitor.Get(overview+"/node?name=x").Want(http.StatusNotFound, "no node called “x”")

	down := overview + "/node?server=pbspl4&name=cab003"
	p.As(p.SiteAdmin("admin", "cabeus")).Get(down).Want(http.StatusOK, "crashed by user09")
	for _, person := range []string{"member", "pi"} {
		if strings.Contains(p.As(p.Find(person)).Get(down).Want(http.StatusOK, "offline").Body, "user09") {
			t.Errorf("%s can read a node's note", person)
		}
	}
}

func TestTheMapStaysSmallWithFiveThousandNodes(t *testing.T) {
	p := start(t)
	odd := job.Node{Name: "login1", Vnodes: []job.VnodeState{{Has: job.Resources{CPUs: 8}, Assigned: job.Resources{CPUs: 2}}}}
	p.report(job.Snapshot{Server: "pbspl4", Nodes: append(manyNodes(5000), odd)})
	visitor := p.As(nil)

	all := visitor.Get(nodeMap).Want(http.StatusOK, "Nodes 1 to 250 of 5,000", "login1 6 CPUs free")
	wantTexts(t, all, map[string]string{".alike li": "4 in use × 4,499 4 free × 500 1 in use, 1 stranded and 2 free × 1"})
	first := visitor.Get(all.Page.Find(".range a").AttrOr("href", "")).Want(http.StatusOK, "Nodes 1 to 500 of 5,000")
	visitor.Get(first.Page.Find("#next").AttrOr("href", "")).Want(http.StatusOK, "Nodes 501 to 1,000 of 5,000")
	if size := len(first.Body); size > 200_000 {
		t.Errorf("a page has %d bytes", size)
	}
	wantTexts(t, visitor.Get(nodeMap+"?hardware=mil_a100&page=10"), map[string]string{".tiles a:last-child": "cab5000", "#next": "", "#previous": "Previous"})
	wantTexts(t, visitor.Get(nodeMap+"?show=stranded"), map[string]string{".tiles a": "cab5000"})

	undescribed := visitor.Get(overview).Page.Find("#hardware + p a").AttrOr("href", "")
	wantTexts(t, visitor.Get(undescribed), map[string]string{".tiles a": "login1 6 CPUs free"})
}
