package edit_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

func TestFiguresAreReadAsPeopleTypeThem(t *testing.T) {
	d := newDesk(t)
	overview := d.open(cabeus, "queues", normal).set("limits.max_walltime", " 16 ").set("limits.max_cpus", "1,024").
		set("limits.max_memory_per_node", "500g").set("billing.factor", "0,5").set("priority", "-5").set("projects", "s1001 s1002,s1003").
		set("description", "Two\r\nlines <b>").set("windows", "Friday", "6pm", "Sunday", "24:00", "", "", "", "").save().Follow()
	const q = "queues." + normal + "."
	d.wantChanges(cabeus, q+"description: Two lines <b>", q+"projects: s1001, s1002, s1003", q+"priority: -5", q+"limits.max_walltime: 16 h",
		q+"limits.max_cpus: 1024", q+"limits.max_memory_per_node: 500 GB", q+"windows: opens Friday 18:00, closes Monday 00:00", q+"billing.factor: 0.5")
	overview.Want(http.StatusOK, "Longest wall time: 16 h.", "Two lines <b>", "gpu_normal on pbspl4 changed")
	if got := overview.Text("#queues mark"); !strings.HasPrefix(got, "16 h, changed") {
		t.Errorf("the overview marks %q", got)
	}
	d.open(cabeus, "queues", normal).Want(http.StatusOK, "In force: 24 h")
}

func TestBadTypingIsKeptBesideItsFault(t *testing.T) {
	d := newDesk(t)
	type slip struct {
		kind, key, name string
		typed           []string
		note, fault     string
	}
	for phrase, c := range map[string]slip{
		"a word for a time":           {"queues", normal, "limits.max_walltime", []string{"a while"}, "limits-max_walltime", "“a while” is not a time"},
		"zero for no limit":           {"queues", normal, "limits.max_nodes", []string{"0"}, "limits-max_nodes", "leave the field empty"},
		"half a node":                 {"queues", normal, "limits.max_nodes", []string{"2.5"}, "limits-max_nodes", "not a whole number"},
		"a number past any":           {"queues", normal, "priority", []string{"9999999999999999999"}, "priority", "far too large"},
		"a minimum above the maximum": {"queues", normal, "limits.min_nodes", []string{"40"}, "limits-min_nodes", "40 is above the most nodes, 32"},
		"a name unsafe in a script":   {"queues", normal, "name", []string{"a;b <i>"}, "name", "not safe"},
		"no name":                     {"queues", normal, "name", []string{""}, "name", "needs a value"},
		"an unknown model":            {"queues", normal, "models", []string{"gone"}, "models", "no model “gone”"},
		"half a window":               {"queues", normal, "windows", []string{"Monday", "9", "", "", "", "", "", ""}, "windows", "row 1, closes: needs a value"},
		"uneven vnodes":               {"models", "mil_a100", "vnodes", []string{"3"}, "vnodes", "3 equal vnodes do not add up"},
		"a price with a sign":         {"rates", "gh200", "terms", []string{"gpu", "$4", "", "", "", "", "", ""}, "terms", "row 1, price an hour: this amount is counted in SBU, and not in “$”"},
		"a GPU type on CPUs":          {"rates", "gh200", "terms", []string{"cpu", "4", "", "A100", "", "", "", ""}, "terms", "row 1, GPU type: is only for"},
		"an unknown zone":             {"basics", "", "time_zone", []string{"Pacific"}, "time_zone", "not a time zone"},
		"too long a text":             {"notices", "award_year", "text", []string{strings.Repeat("a", 2001)}, "text", "limit of 2,000 bytes"},
	} {
		back := d.open(cabeus, c.kind, c.key).set(c.name, c.typed...).send(http.StatusUnprocessableEntity, "Nothing was saved")
		back.wantTyped(c.name, c.typed...)
		if got := back.Text("#" + c.note + "-note.fault"); !strings.Contains(got, c.fault) {
			t.Errorf("%s: the note is %q, want %q", phrase, got, c.fault)
		}
	}
	d.wantChanges(cabeus)

	back := d.open(cabeus, "queues", normal).set("priority", "7").set("status:closed", "reported").set("limits.max_nodes", "x").send(http.StatusUnprocessableEntity)
	back.set("limits.max_nodes", "32").save()
	d.wantChanges(cabeus, "queues."+normal+".priority: 7", "queues."+normal+".closed: reported")
}

func TestANameThatIsTakenIsRefused(t *testing.T) {
	d := newDesk(t)
	d.open(cabeus, "models", "mil_a100").set("name", "gh200").send(http.StatusUnprocessableEntity, "“gh200” is listed twice")
	d.open(cabeus, "models", "gh200").set("name", "mil_a100").send(http.StatusUnprocessableEntity, "“mil_a100” is listed twice")
	d.open(cabeus, "queues", "").set("name", "gpu_devel").send(http.StatusUnprocessableEntity, "is listed twice")
	d.open(cabeus, "rates", "mil_a100").set("model", "gh200").send(http.StatusUnprocessableEntity, "same queue and model")
	d.wantChanges(cabeus)
}

func TestAFormHasOnlyItsSchedulersFields(t *testing.T) {
	d := newDesk(t)
	for siteID, want := range map[string][2]bool{cabeus: {true, false}, "cirrus": {false, true}} {
		values := d.open(siteID, "models", "").values
		if got := [2]bool{values.Has("vnodes"), values.Has("features")}; got != want {
			t.Errorf("%s has vnodes and features: %v, want %v", siteID, got, want)
		}
	}
	d.client.Get(link.EditPart(cabeus, "qos", "")).Want(http.StatusNotFound)
	d.client.Get(link.EditPart(cabeus, "nothing", "")).Want(http.StatusNotFound)

	if _, err := d.drafts.Edit(t.Context(), d.admin, cabeus, func(s *site.Site) error { s.Models[1].Weight = 3; return nil }); err != nil {
		t.Fatal(err)
	}
	stray := d.open(cabeus, "models", "gh200")
	stray.Want(http.StatusOK, "is a setting for Slurm")
	stray.set("weight", "").save()
	d.wantChanges(cabeus)
}

func TestAContradictionElsewhereIsSavedAndLinked(t *testing.T) {
	d := newDesk(t)
	overview := d.open(cabeus, "models", "mil_a100").set("nodes", "20").save().Follow()
	overview.Want(http.StatusOK, "np_gpu_wide · fewest nodes: no job could run, because the queue has only 20 nodes")
	address := overview.Page.Find("#problems a").AttrOr("href", "")
	form := d.read(d.client.Get(address))
	if _, id, _ := strings.Cut(address, "#"); form.Page.Find("#"+id).AttrOr("aria-invalid", "") != "true" {
		t.Errorf("%s leads to no field at fault", address)
	}
	form.set("priority", "21").save()
	d.open(cabeus, "queues", "np_gpu_wide@pbspl4").set("limits.min_nodes", "10").save().Follow().Want(http.StatusOK, "no contradictions")
}

func TestARateShowsWhatAWholeNodeCosts(t *testing.T) {
	d := newDesk(t)
	form := d.open(cabeus, "rates", "mil_a100")
	form.Want(http.StatusOK, "mil_a100: 37.86 SBU")
	// 4 GPUs × 10, and 512 GB × 0.25.
	form = form.set("terms", "gpu", "10", "", "", "memory", "0.25", "", "").set("check", "").send(http.StatusOK, "mil_a100: 168 SBU")
	d.wantChanges(cabeus)
	form = form.set("drop-row", "0 terms").send(http.StatusOK, "mil_a100: 128 SBU")
	form.wantTyped("terms", "memory", "0.25", "", "", "", "", "", "")
	if got := form.save().Follow().Text("#rates td"); !strings.HasPrefix(got, "0.25 SBU per GB-hour, changed mil_a100: 128 SBU") {
		t.Errorf("the overview's rates read %q", got)
	}
}

func TestStatusesFollowWhatAnAdminSetsOrConfirms(t *testing.T) {
	d := newDesk(t)
	const long = "queues.gpu_long@pbs05a"
	form := d.open(cabeus, "queues", "gpu_long@pbs05a")
	form.wantTyped("status:limits.max_nodes", "assumed")
	form.set("limits.max_nodes", "8").set("status:limits.min_nodes", "documented").set("limits.max_gpus", "8").set("status:limits.max_gpus", "assumed").save()
	for path, want := range map[site.Path]site.Status{
		".limits.max_nodes": site.Documented, ".limits.min_nodes": site.Documented, ".limits.max_gpus": site.Assumed,
		".limits.max_jobs_per_user": site.Assumed, ".limits.max_walltime": site.Reported,
	} {
		d.wantStatus(cabeus, long+path, want)
	}

	d.open(cabeus, "models", "gh200").Want(http.StatusOK, "Assumed: aoe")

	d.open("aws-pcs", "queues", "ultra").set("status", "documented").save()
	d.wantChanges("aws-pcs", "queues.ultra: documented")
	d.open("aws-pcs", "servers", "pcs").set("status:name", "documented").save()
	d.wantStatus("aws-pcs", "servers.pcs", site.Assumed)
	d.open("aws-pcs", "servers", "pcs").set("submit_from", "login").save()
	d.wantStatus("aws-pcs", "servers.pcs", site.Documented)
	d.open("aws-pcs", "rates", "p6e-gb200").set("terms", "node", "50", "", "").save()
	d.wantStatus("aws-pcs", "rates.p6e-gb200", site.Documented)
	d.open("aws-pcs", "reservations", "").set("status", "documented").save()
	d.wantStatus("aws-pcs", "reservations.offers.u-p6e-gb200x36.price_per_hour", site.Reported)
}

func TestRenamingCarriesReferencesAndStatuses(t *testing.T) {
	d := newDesk(t)
	d.open(cabeus, "presets", "mpt").set("status:models", "assumed").save()
	d.open(cabeus, "rates", "mil_a100").set("status:terms", "reported").save()
	d.open(cabeus, "models", "mil_a100").set("name", "milan").save()
	d.open(cabeus, "servers", "pbs05a").set("name", "pbs06").save()
	d.open(cabeus, "basics", "").set("unit", "credits").save()
	s := d.draft(cabeus).Site
	if problems := site.Validate(s); len(problems) > 0 || s.Preset("mpt").Models[0] != "milan" || s.Awards.NeedsAward[0] != "credits" {
		t.Errorf("references were left behind: %v %v %v", problems, s.Presets, s.Awards)
	}
	for path, want := range map[site.Path]site.Status{
		"presets.mpt.models": site.Assumed, "rates.milan": site.Reported, "models.milan.hosts": site.Assumed, "models.milan.cores": site.Documented,
		"queues.gpu_long@pbs06": site.Reported, "queues.gpu_long@pbs06.limits.max_nodes": site.Assumed, "models.gh200.labels.aoe": site.Assumed,
	} {
		d.wantStatus(cabeus, path, want)
	}
}

func TestARenamedQueueAndItsNamesakeBothKeepTheirRate(t *testing.T) {
	d := newDesk(t)
	d.open(cabeus, "rates", "").set("queue", "gpu_devel").set("terms", "gpu", "1", "", "").save()
	d.open(cabeus, "queues", "gpu_devel@pbspl4").set("name", "debug").save()
	d.wantChanges(cabeus, "queues.debug@pbspl4: renamed", "rates.gpu_devel: added", "rates.debug: added")
}

func TestRetiringNamesWhatRefersToAPart(t *testing.T) {
	d := newDesk(t)
	retire := func(siteID, kind, key string) *paper {
		return d.read(d.client.Get(link.RetirePart(siteID, kind, key)).Want(http.StatusOK))
	}
	held := retire(cabeus, "models", "mil_a100")
	const want = "Rate for mil_a100 · node model Preset mpt · node models · mil_a100 Preset openmpi · node models · mil_a100"
	if got := held.Text("#referrers li"); got != want {
		t.Errorf("referrers are %q, want %q", got, want)
	}
	held.send(http.StatusConflict, "Nothing was retired")
	retire("aws-pcs", "servers", "pcs").Want(http.StatusOK, "ultra · server")

	stale := retire(cabeus, "queues", "gpu_long@pbs05a")
	d.open(cabeus, "queues", "gpu_long@pbs05a").set("priority", "3").save()
	stale.send(http.StatusConflict, "someone has changed this").save().Follow().Want(http.StatusOK, "retired gpu_long")
	d.wantChanges(cabeus, "queues.gpu_long@pbs05a: removed")

	retire("aws-pcs", "queues", "ultra").save().Follow().Want(http.StatusOK, "Queues: needs at least one entry")
	d.open("aws-pcs", "queues", "").set("name", "batch").save().Follow().Want(http.StatusOK, "no contradictions", "batch new")
}

func TestAPartMovesUpItsList(t *testing.T) {
	d := newDesk(t)
	for range 2 {
		d.client.Post(link.RaisePart(cabeus, "models", "gh200"), nil).Want(http.StatusSeeOther)
		d.wantChanges(cabeus, "models: reordered")
	}
}

func TestEveryPageOfAThoroughlyInvalidDraftOpens(t *testing.T) {
	d := newDesk(t)
	broken := &site.Site{
		ID: "broken", Scheduler: site.PBS, Models: []site.Model{{GPUs: []job.GPUCount{{Type: "gone"}}}, {}}, Queues: []site.Queue{{Server: "gone"}, {}},
		QoS: []site.QoS{{}}, Rates: []site.Rate{{Terms: []site.Term{{Resource: site.Memory}}}, {Model: "gone"}}, Flavours: []site.Flavour{{}},
	}
	if err := d.drafts.Begin(t.Context(), d.admin, broken); err != nil {
		t.Fatal(err)
	}
	overview := d.client.Get(link.Policy("broken")).Want(http.StatusOK, "contradictions to fix")
	opened := map[string]bool{}
	for _, a := range overview.Page.Find("#problems a, .kinds a").EachIter() {
		if address, _, _ := strings.Cut(a.AttrOr("href", ""), "#"); !opened[address] {
			opened[address] = true
			d.client.Get(address).Want(http.StatusOK)
		}
	}
	d.open("broken", "models", "#1").set("name", "big").save()
	if got := d.draft("broken").Site.Rates[0].Model; got != "" {
		t.Errorf("naming a model made a rate for any model one for %q", got)
	}
}
