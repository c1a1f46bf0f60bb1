package slurm

import (
	"slices"
	"strings"
)

// sortOut records an option in force of which the request does not hold all.
func (r *reader) sortOut(u use) {
	words := []string{"--" + u.name + "=" + u.value}
	if u.value == "" && u.takes != requiredValue {
		words = []string{"--" + u.name}
	}
	if u.name == "reservation" {
		r.Request.Slurm.Reservation = u.value
	}
	switch {
	case u.name == "wrap":
		r.Program = u.value
	case u.name == "pty", u.write != nil && u.heldWhole():
	case u.write != nil, u.name == tresPerTask, !u.sharedWithSbatch(), r.site.Rules.Forbids(u.name):
		r.Partial = append(r.Partial, words)
	default:
		r.Others = append(r.Others, words)
	}
}

// heldWhole reports whether a request keeps all that the value of one of its options says.
func (u use) heldWhole() bool {
	switch value := strings.ToUpper(u.value); u.name {
	case "gres":
		list, _ := parseGres(u.value)
		return len(list.gpus) <= 1 && len(list.shares) <= 1 && len(list.others) == 0
	case "exclusive":
		return value == "" || value == "EXCLUSIVE"
	case "mail-type":
		return !slices.ContainsFunc(strings.Split(value, ","), func(event string) bool { return !slices.Contains(heldMailTypes, event) })
	}
	return true
}

var heldMailTypes = []string{"NONE", "BEGIN", "END", "FAIL"}

// sharedWithSbatch reports whether an option of a pasted command means the same in a script. srun's --wait does not.
func (u use) sharedWithSbatch() bool {
	return u.ofPlugin || slices.ContainsFunc(sbatchOptions(), func(o option) bool { return o.name == u.name && o.takes == u.takes })
}
