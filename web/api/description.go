package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Huma offers these two settings only as variables.
func init() {
	huma.NewError = newProblem
	huma.DefaultArrayNullable = false
}

// tag is a heading of the description.
type tag string

const (
	tagSites     tag = "Sites"
	tagEstimates tag = "Estimates"
	tagQueues    tag = "Queues"
	tagBalances  tag = "Balances"
	tagProjects  tag = "Projects"
	tagUsage     tag = "Usage"
	tagPolicy    tag = "Policy"
	tagAudit     tag = "Audit"
	tagCollector tag = "Collector"
)

const conventions = "Send a token as `Authorization: Bearer TOKEN`. A personal token acts as its owner, and a service's token as an admin " +
	"of the sites that it serves, each within its scopes.\n\n" +
	"Amounts are decimal strings, times are RFC 3339, dates are on the site's calendar, and sizes are binary. " +
	"Replies may gain fields and values, so ignore those that you do not know.\n\n" +
	"A list takes `limit` and `cursor`, and gives `next_cursor` until its last page. Every error is a `Problem`."

func newDescription() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[job.Amount](), reflect.TypeFor[decimalString]())
	schemas.RegisterTypeAlias(reflect.TypeFor[usage.Day](), reflect.TypeFor[dateString]())
	return &huma.OpenAPI{
		OpenAPI:        "3.1.0",
		Info:           &huma.Info{Title: "GPU Portal", Version: "1", Description: conventions},
		Components:     &huma.Components{Schemas: schemas},
		OnAddOperation: []huma.AddOpFunc{leaveRoom},
		Tags: []*huma.Tag{
			{Name: string(tagSites), Description: "Hardware, queues, limits and rates, as they are in force."},
			{Name: string(tagEstimates), Description: "What a job or a reservation would cost. Nothing is submitted."},
			{Name: string(tagQueues), Description: "What a cluster is doing, as its collector last reported."},
			{Name: string(tagBalances), Description: "What projects have left today."},
			{Name: string(tagProjects), Description: "Projects, their members, awards and requests."},
			{Name: string(tagUsage), Description: "Finished runs and their charges, and the imports and corrections behind them."},
			{Name: string(tagPolicy), Description: "A site's revisions, its draft and their impact, re-pricing and drift, for its admins."},
			{Name: string(tagAudit), Description: "Who changed what, when and why."},
			{Name: string(tagCollector), Description: "What `portal collect` sends."},
		},
	}
}

// publicNames are for types whose own names make sense only inside their packages.
var publicNames = map[string]string{
	"Report": "Estimate", "Query": "EstimateRequest", "FixedReport": "FixedScript",
	"OptionReport": "PlanOption", "SavingReport": "PlanSaving", "SlotReport": "PlanSlot", "Step": "BookingStep",
	"Batch": "RunBatch", "BatchReceipt": "RunBatchReceipt", "Briefing": "CollectorBriefing", "Progress": "CollectorProgress",
	"LimitsReport": "SchedulerLimits", "Entry": "NamedLimits",
	"OfferReport": "StartOffer", "WindowReport": "FreeWindow", "WindowsReport": "FreeWindows",
	"LiveJob": "SnapshotJob", "ListedNode": "SnapshotNode", "ListedVnode": "SnapshotVnode",
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if public, renamed := publicNames[name]; renamed {
		return public
	}
	return strings.TrimSuffix(name, "Report")
}

// leaveRoom lets replies, and bodies that are not checked, have other fields, or a strict client would break at the first new one.
func leaveRoom(description *huma.OpenAPI, op *huma.Operation) {
	var open func(*huma.Schema)
	open = func(s *huma.Schema) {
		if s != nil && s.Ref != "" {
			s = description.Components.Schemas.SchemaFromRef(s.Ref)
		}
		if s == nil {
			return
		}
		if s.AdditionalProperties == false {
			s.AdditionalProperties = nil
		}
		open(s.Items)
		for _, property := range s.Properties {
			open(property)
		}
	}
	for _, response := range op.Responses {
		for _, content := range response.Content {
			open(content.Schema)
		}
	}
	if op.SkipValidateBody {
		open(op.RequestBody.Content["application/json"].Schema)
	}
}

// decimalString stands for job.Amount in the description.
type decimalString string

// Schema implements huma.SchemaProvider.
func (decimalString) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeString, Format: "decimal", Pattern: `^-?[0-9]+(\.[0-9]+)?$`, Examples: []any{"37.86"},
	}
}

// dateString stands for usage.Day in the description.
type dateString string

// Schema implements huma.SchemaProvider.
func (dateString) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date", Examples: []any{"2026-10-01"}}
}

// allowNull marks properties of T that hold an object or null, which huma's tags cannot say.
func allowNull[T any](api huma.API, properties ...string) {
	schema := api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), false, "")
	for _, name := range properties {
		object := schema.Properties[name]
		schema.Properties[name] = &huma.Schema{Description: object.Description, OneOf: []*huma.Schema{{Ref: object.Ref}, {Type: "null"}}}
	}
}

// example gives a route a body to show. Huma adds its schema.
func example[Body any](body Body) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Example: body}}}
}
