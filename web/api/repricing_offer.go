package api

import (
	"context"

	"gpuportal/internal/usage"
)

// RepricingOffer has the terms of the re-pricing that brings runs from an assumed rate to the one that has confirmed it.
type RepricingOffer struct {
	Runs        int       `json:"runs"`
	FirstDay    usage.Day `json:"first_day"`
	LastDay     usage.Day `json:"last_day" example:"2026-12-31"`
	Revision    int       `json:"revision"`
	OnlyAssumed bool      `json:"only_assumed"`
}

func (a stored) repricingOffer(ctx context.Context, siteID string) (*RepricingOffer, error) {
	assumed, err := a.Repricings.Assumed(ctx, viewer(ctx), siteID, 0)
	if err != nil || assumed.Confirmed == 0 {
		return nil, err
	}
	offer := assumed.Offer
	return &RepricingOffer{assumed.Confirmed, offer.First, offer.Last, offer.Revision, offer.OnlyAssumed}, nil
}

// withOffer only logs a failure, which must not hide that the revision was published.
func (a stored) withOffer(ctx context.Context, siteID string, published Revision) Revision {
	offer, err := a.repricingOffer(ctx, siteID)
	if err != nil {
		a.gate.Log.WarnContext(ctx, "could not count the runs at an assumed rate", "error", err)
	}
	published.Offer = offer
	return published
}
