package edit_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/policy/changes"
)

// figure is a value for one limit: as it is typed and shown, as a site holds it, and as the API gives it.
type figure struct {
	site.Description
	words       string
	held, inAPI int64
}

// figures gives each limit a value that no other has, and that leaves room for a job.
func figures(t *testing.T) []figure {
	var all []figure
	for i, d := range site.Describe("queues.limits").Fields {
		n := int64(51 + i)
		if strings.HasPrefix(d.Key, "min_") {
			n = int64(1 + i)
		}
		number := strconv.FormatInt(n, 10)
		switch d.Type {
		case reflect.TypeFor[int]():
			all = append(all, figure{d, number, n, n})
		case reflect.TypeFor[time.Duration]():
			all = append(all, figure{d, number + " h", n * int64(time.Hour), n * 3600})
		case reflect.TypeFor[job.Size]():
			all = append(all, figure{d, number + " GB", n << 30, n * 1024})
		case reflect.TypeFor[bool](): // It would forbid what the figures allow.
		default:
			t.Fatalf("%s is a %s, and a limit must be a count, a time, a size or a yes or no", d.Key, d.Type)
		}
	}
	return all
}

// A new limit is covered here as soon as it is described.
func TestEveryLimitGoesFromItsFormToEveryPlaceThatShowsIt(t *testing.T) {
	d := newDesk(t)
	ctx := t.Context()
	old, _ := d.Catalog.Site(cabeus, d.Now())
	form := d.open(cabeus, "queues", normal)
	for _, f := range figures(t) {
		form.set("limits."+f.Key, f.words)
	}
	form.save()
	if _, err := d.drafts.Publish(ctx, d.admin, cabeus, d.draft(cabeus).ETag(), policy.Publication{Reason: "new limits"}); err != nil {
		t.Fatal(err)
	}
	reopened, err := catalog.Open(ctx, d.DB, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	stored := reopened.History(cabeus)[1].Site
	limits := reflect.ValueOf(stored.Queue("gpu_normal", "pbspl4").Limits)

	diff := changes.Rows(revise.Compare(old, stored))
	queueRow := d.client.Get("/sites/cabeus/queues").Want(http.StatusOK).Text("section:contains('on pbspl4') tr:contains('gpu_normal') td")
	namesInAPI := limitsInAPI(d)
	documented := limitsInOpenAPI(d)
	drifted := limitsThatDrift(t, d, stored)
	commands, _ := config.Commands(old, stored)

	for _, f := range figures(t) {
		path := site.Path("queues." + normal + ".limits." + f.Key)
		for place, found := range map[string]bool{
			"the database":   f.In(limits).Int() == f.held,
			"the diff":       slices.ContainsFunc(diff, func(r changes.Row) bool { return strings.HasSuffix(r.Label, f.Label) && r.Is == f.words }),
			"the queue page": strings.Contains(queueRow, f.words),
			"the API":        namesInAPI[f.inAPI] != "",
			"OpenAPI":        documented[namesInAPI[f.inAPI]] != nil,
			"drift":          slices.Contains(drifted, path) || f.Setting == site.Setting{},
			"the commands":   commands.Makes(path) || f.Setting.PBS == "",
		} {
			if !found {
				t.Errorf("%s of %s is missing from %s", f.Key, f.words, place)
			}
		}
	}
}

func (d *desk) getJSON(path string, into any) {
	d.t.Helper()
	if err := json.Unmarshal([]byte(d.client.Get(path).Want(http.StatusOK).Body), into); err != nil {
		d.t.Fatal(err)
	}
}

// limitsInAPI returns the name of each of the queue's limits, by its value.
func limitsInAPI(d *desk) map[int64]string {
	var reply struct {
		Queues []struct {
			Name, Server string
			Limits       map[string]json.RawMessage
		}
	}
	d.getJSON("/api/v1/sites/cabeus", &reply)
	names := make(map[int64]string)
	for _, q := range reply.Queues {
		for name, text := range q.Limits {
			if value, err := strconv.ParseInt(string(text), 10, 64); err == nil && q.Name+"@"+q.Server == normal {
				names[value] = name
			}
		}
	}
	return names
}

func limitsInOpenAPI(d *desk) map[string]json.RawMessage {
	var description struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]json.RawMessage }
		}
	}
	d.getJSON("/api/openapi.json", &description)
	return description.Components.Schemas["Limits"].Properties
}

// limitsThatDrift returns the paths at which a site differs from a scheduler whose queue has no limit.
func limitsThatDrift(t *testing.T, d *desk, s *site.Site) []site.Path {
	t.Helper()
	unlimited := setting.Entry{Name: "gpu_normal", Values: setting.Values{}}
	for _, f := range figures(t) {
		unlimited.Values[setting.Key("limits."+f.Key)] = 0
	}
	report := setting.LimitsReport{Taken: d.Now(), Limits: setting.Limits{Queues: []setting.Entry{unlimited}}}
	if _, err := d.Drift.Record(t.Context(), s, "pbspl4", report); err != nil {
		t.Fatal(err)
	}
	comparison, err := d.Drift.Compare(t.Context(), d.admin, s)
	if err != nil {
		t.Fatal(err)
	}
	var paths []site.Path
	for _, difference := range comparison.Differences {
		paths = append(paths, difference.Path)
	}
	return paths
}
