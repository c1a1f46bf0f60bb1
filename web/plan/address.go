package plan

import (
	"net/url"
	"strconv"

	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

// The keys of an address, besides the form's own fields. Each row gives each of its keys once, in order.
const (
	keyVersion = "v"
	keyUnit    = "unit"
	keyDomain  = "domain"
	keyShow    = "show"

	version   = "1"
	unitNodes = "nodes"
	unitGPUs  = "gpus"
	domainOne = "one"
	domainAny = "any"
)

// Keys that ask for a change to the form, and are no part of it.
const (
	keyAddRow    = "add"
	keyRemoveRow = "remove"
	keyAddSaved  = "saved"
)

func parseForm(s *site.Site, query url.Values) reservation.Form {
	form := reservation.Form{
		Start: query.Get(string(reservation.FieldStart)), Deadline: query.Get(string(reservation.FieldDeadline)),
		Margin: query.Get(string(reservation.FieldMargin)),
	}
	sizes := query[string(reservation.FieldSize)]
	if sizes == nil && !query.Has(keyVersion) {
		form.Rows = []reservation.Row{{Size: strconv.Itoa(s.Reservations.Offers[0].Nodes), Hours: "10", Count: "4"}}
	}
	for i, size := range sizes {
		get := func(key string) string {
			if values := query[key]; i < len(values) {
				return values[i]
			}
			return ""
		}
		form.Rows = append(form.Rows, reservation.Row{
			Name: get(string(reservation.FieldName)), Size: size, InGPUs: get(keyUnit) == unitGPUs,
			Hours: get(string(reservation.FieldHours)), Count: get(string(reservation.FieldCount)), Spread: get(keyDomain) == domainAny,
		})
	}
	return form
}

func unitOf(row reservation.Row) string {
	if row.InGPUs {
		return unitGPUs
	}
	return unitNodes
}

func domainOf(row reservation.Row) string {
	if row.Spread {
		return domainAny
	}
	return domainOne
}

// Address is the planner holding a form.
func Address(s *site.Site, form reservation.Form) string {
	query := url.Values{keyVersion: {version}}
	for _, row := range form.Rows {
		query.Add(string(reservation.FieldName), row.Name)
		query.Add(string(reservation.FieldSize), row.Size)
		query.Add(keyUnit, unitOf(row))
		query.Add(string(reservation.FieldHours), row.Hours)
		query.Add(string(reservation.FieldCount), row.Count)
		query.Add(keyDomain, domainOf(row))
	}
	for field, value := range map[reservation.Field]string{
		reservation.FieldStart: form.Start, reservation.FieldDeadline: form.Deadline, reservation.FieldMargin: form.Margin,
	} {
		if value != "" {
			query.Set(string(field), value)
		}
	}
	return link.Planner(s.ID) + "?" + query.Encode()
}

// optionKey tells a plan's options apart. It has one mixed option at most.
func optionKey(o *reservation.Option) string {
	if o.Mixed() {
		return "mixed"
	}
	return strconv.Itoa(len(o.Booking)) + "x" + o.Booking[0].Offer.Name
}
