package build

import (
	"net/http"
	"strings"

	"gpuportal/web/ui"
)

// Download sends the batch script of an address. Programs call it, so it refuses in plain text, and never with a redirect.
func Download(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	sent, err := read(w, r, visit.Site)
	if err != nil {
		http.Error(w, ui.Sentence(err), http.StatusBadRequest)
		return
	}
	pressed := sent.press(visit.Site, visit.Now, queues{})
	var faults []string
	if pressed.refusal != "" {
		faults = append(faults, pressed.refusal)
	}
	for _, slot := range pressed.Faults() {
		faults = append(faults, string(slot.Key)+": "+pressed.Reading(slot.Key, slot.Row).Fault)
	}
	if faults != nil {
		http.Error(w, strings.Join(faults, "\n"), http.StatusBadRequest)
		return
	}
	ui.SendScript(w, pressed.Howto().File, pressed.Script())
}
