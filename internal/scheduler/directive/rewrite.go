package directive

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// Editor changes the options in a source and leaves the rest of its text alone.
type Editor struct {
	// Prefix starts a directive: "#PBS" or "#SBATCH".
	Prefix  string
	Read    func(job.Source) Reading
	Options func(job.Request) []Option
}

// Rewrite changes a source and its reading to ask for want. Options that need no change keep their spelling.
func (e Editor) Rewrite(source job.Source, reading Reading, want job.Request) (job.Source, Reading) {
	wanted := e.Options(want)
	// Options can share a span or hide an earlier repeat, so each edit is followed by a fresh reading.
	const mostEdits = 24
	// A value that does not read back as it was written is written once, and then left.
	written := map[string]bool{}
	for range mostEdits {
		edit, found := e.nextEdit(source, reading, wanted, written)
		if !found {
			break
		}
		source = source.Apply([]job.Edit{edit})
		reading = e.Read(source)
	}
	return source, reading
}

func (e Editor) nextEdit(source job.Source, reading Reading, wanted []Option, written map[string]bool) (job.Edit, bool) {
	current := e.Options(reading.Request)
	for _, option := range current {
		given, stands := reading.Find(option.Key)
		if !stands || slices.ContainsFunc(wanted, func(o Option) bool { return o.Key == option.Key }) {
			continue
		}
		if len(given.Others) > 0 {
			return Replace(given.Span, given.Others...), true
		}
		return Remove(source.Script, given.Span), true
	}
	for _, option := range wanted {
		if written[option.Key] || slices.ContainsFunc(current, func(o Option) bool { return slices.Equal(o.Words, option.Words) }) {
			continue
		}
		given, stands := reading.Find(option.Key)
		// What shared the span may repeat the option, and come to the front.
		written[option.Key] = len(given.Others) == 0
		if stands {
			return Replace(given.Span, slices.Concat(given.Others, option.Words)...), true
		}
		return e.insert(source, reading.End, option), true
	}
	return job.Edit{}, false
}

func (e Editor) insert(source job.Source, at job.Span, option Option) job.Edit {
	edit := Replace(at, option.Words...)
	switch at.In {
	case job.InCommand:
		edit.Text = " " + edit.Text
	case job.InDirective:
		edit.Text = e.Prefix + " " + edit.Text + "\n"
		if before := strings.TrimPrefix(source.Script[:at.Start], byteOrderMark); before != "" && !strings.HasSuffix(before, "\n") {
			edit.Text = "\n" + edit.Text
		}
	case job.InArgs:
	}
	return edit
}
