package build

import (
	"slices"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// factorField offers the values of a resource that chooses a price factor. The default is left unwritten until it is named.
func (v *view) factorField(resource string) (ui.Field, []ui.Option) {
	words := strings.ReplaceAll(resource, "_", " ")
	f := v.field(builder.KeyFactors, strings.ToUpper(words[:1])+words[1:], "", "")
	f.ID += "-" + resource
	factors := v.Site.PriceFactorsOf(resource)
	var options []ui.Option
	if !slices.ContainsFunc(factors, func(factor *site.PriceFactor) bool { return factor.Default }) {
		options = []ui.Option{{Label: "None"}}
	}
	for _, factor := range factors {
		option := ui.Option{Value: factor.Key(), Label: factor.Value + " (price × " + factor.Factor.String() + ")"}
		if queue := v.queueRunIn(); !factor.AppliesIn(queue) {
			option.Label = factor.Value + " (changes no price in " + queue + ")"
		}
		switch {
		case v.Chose(factor):
			f.Value, f.Hint = option.Value, factor.Description
		case factor.Default:
			option.Value = ""
		}
		options = append(options, option)
	}
	return f, options
}

// queueRunIn is the queue whose prices apply, which a routing queue leaves to the estimate.
func (v *view) queueRunIn() string {
	if v.Estimate != nil && v.Estimate.Destination.Queue != nil {
		return v.Estimate.Destination.Queue.Name
	}
	return v.Destination.Queue.Name
}
