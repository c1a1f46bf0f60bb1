package catalog

import (
	"strings"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// RenamesUpTo returns all that lead to the revision with that number.
func (h History) RenamesUpTo(number int) revise.Renames {
	var renames revise.Renames
	for _, r := range h {
		if r.Number <= number {
			renames = append(renames, r.Renames...)
		}
	}
	return renames
}

// Follow returns a saved job or a builder's link in the names of s, which is the site in force or a draft of it.
// A name that s still has stays.
func (h History) Follow(s *site.Site, form builder.Form, now time.Time) builder.Form {
	inForce, _ := h.At(now)
	renames := h.RenamesUpTo(inForce.Number)
	if s != inForce.Site {
		renames = append(renames, revise.FindRenames(inForce.Site, s)...)
	}
	return FollowRenames(s, form, renames)
}

// FollowRenames is Follow for renames that are known.
func FollowRenames(s *site.Site, form builder.Form, renames revise.Renames) builder.Form {
	if len(renames) == 0 {
		return form
	}
	hardware, shares, shared := strings.Cut(form.Hardware, ":")
	hardware, gpuType, typed := strings.Cut(hardware, "/")
	form.Hardware = renames.Name(s, revise.Flavours, renames.Name(s, revise.Models, hardware))
	if typed {
		form.Hardware += "/" + renames.Name(s, revise.GPUTypes, gpuType)
	}
	queue, server, namesServer := strings.Cut(form.Queue, "@")
	form.Queue = renames.Queue(s, queue, serverOf(s, form.Hardware))
	if namesServer {
		form.Queue += "@" + renames.Name(s, revise.Servers, server)
	}
	if shared {
		form.Hardware += ":" + shares
	}
	form.QoS = renames.Name(s, revise.QoS, form.QoS)
	form.Preset = renames.Name(s, revise.Presets, form.Preset)
	return form
}

// serverOf returns the server whose queues the builder offers for some hardware, if there is one. Blank hardware is the first.
func serverOf(s *site.Site, hardware string) string {
	for _, h := range s.Hardware() {
		if h.Name == hardware || hardware == "" {
			return s.Server(h.Models[0].Server).Name
		}
	}
	return ""
}
