package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// defaultMaxArraySize is the server's max_array_size unless a site sets it.
const defaultMaxArraySize = 10_000

var (
	arrayForm = regexp.MustCompile(`^(\d+)-(\d+)(?::(\d+))?(?:%(\d+))?$`)

	errOverLimit = errors.New("over the portal's limit")
)

// ParseArray reads an array's indices, with any throttle, as a user types them into a form. Nothing is no array.
func (Scheduler) ParseArray(text string) (job.Array, error) {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return job.Array{}, nil
	}
	typedRange := regexp.MustCompile(`\s*(?:[-–—−]|\.\.\.?|…|(?i:to))\s*`)
	typedSeparator := regexp.MustCompile(`\s*([:%])\s*`)
	return parseArray(typedSeparator.ReplaceAllString(typedRange.ReplaceAllString(text, "-"), "$1"))
}

// parseArray reads FIRST-LAST[:STEP][%THROTTLE], the only form that qsub takes.
func parseArray(text string) (job.Array, error) {
	m := arrayForm.FindStringSubmatch(text)
	if m == nil {
		return job.Array{}, fmt.Errorf("%s is not one range such as 1-10, 0-90:10 or 1-100%%4, and PBS takes no list or single index", job.Quote(text))
	}
	var numbers [4]int
	for i, digits := range [...]string{m[1], m[2], cmp.Or(m[3], "1"), cmp.Or(m[4], "0")} {
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			return job.Array{}, fmt.Errorf("%s is %w of 2,147,483,647 for an index", job.Quote(digits), errOverLimit)
		}
		numbers[i] = int(n)
	}
	first := numbers[0]
	last := numbers[1]
	step := numbers[2]
	throttle := numbers[3]
	switch {
	case first >= last:
		return job.Array{}, fmt.Errorf("%s must end above where it starts, since PBS has no array of one task", job.Quote(text))
	case step == 0:
		return job.Array{}, fmt.Errorf("%s needs a step of 1 or more", job.Quote(text))
	case (last-first)/step >= job.MaxCount:
		return job.Array{}, fmt.Errorf("%s is %w of %s", job.Quote(text), errOverLimit, job.Count(job.MaxCount, "task"))
	}
	array := job.Array{Indices: fmt.Sprintf("%d-%d", first, last), Tasks: (last-first)/step + 1, Throttle: throttle}
	if step > 1 {
		array.Indices += ":" + strconv.Itoa(step)
	}
	return array, nil
}

func (r *reader) readArray(s setting) {
	r.given(keyArray, s, job.FieldArray)
	array, err := parseArray(s.value)
	if err == nil {
		r.Request.Array = array
		return
	}
	f := job.Errorf(job.CodeInvalidValue, job.FieldArray, "%v.", err).OnLine(s.span.Line)
	if errors.Is(err, errOverLimit) {
		f.Code = job.CodeTooLarge
	}
	array, err = r.ParseArray(rangeOfList(s.value))
	if err != nil || array.Tasks == 0 {
		r.unreadable(s, s.value, job.FieldArray, f)
		return
	}
	r.Request.Array = array
	r.report(f.WithEdits("Write "+array.String(), s.withValue(array.String())))
}

// rangeOfList writes evenly spaced indices, such as 1,3,5, as a range. It leaves any other text as it is.
func rangeOfList(text string) string {
	var first, last, step int
	for i, item := range strings.Split(text, ",") {
		n, err := strconv.Atoi(item)
		switch {
		case err != nil || i > 1 && n != last+step:
			return text
		case i == 0:
			first = n
		}
		last, step = n, n-last
	}
	return fmt.Sprintf("%d-%d:%d", first, last, step)
}
