package sacct

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// longestMask is in digits, and holds the 4,000,001 tasks that Slurm allows an array.
const longestMask = 1 << 20

// longList matches a list of over 61 characters, of which sacct prints 60 unless SLURM_BITSTR_LEN is set.
var longList = regexp.MustCompile(`(\[[0-9,-]{60})[0-9,.-]{2,}`)

// shortID cuts the list in an id such as 10_[1,4-8%2] as sacct usually does, so that a run has one id however it was printed.
func shortID(id string) string { return longList.ReplaceAllString(id, "$1...") }

// taskList writes the JSON's mask of tasks, such as 0xE, as the text does: 1-3. What is no mask is left as it is.
func taskList(mask string, limit int) string {
	tasks := tasksIn(mask)
	switch {
	case tasks == nil:
		return mask
	case limit > 0:
		return fmt.Sprintf("%s%%%d", ranges(tasks), limit)
	}
	return ranges(tasks)
}

func tasksIn(mask string) []int {
	digits, isMask := strings.CutPrefix(mask, "0x")
	if !isMask || len(digits) > longestMask {
		return nil
	}
	var tasks []int
	for place := range len(digits) {
		digit, err := strconv.ParseUint(string(digits[len(digits)-1-place]), 16, 4)
		if err != nil {
			return nil
		}
		for bit := range 4 {
			if digit&(1<<bit) != 0 {
				tasks = append(tasks, 4*place+bit)
			}
		}
	}
	return tasks
}

// ranges follows Slurm, which writes a step only for over five evenly spaced tasks that span more than ten.
func ranges(tasks []int) string {
	var gaps []int
	for i, task := range tasks[1:] {
		gaps = append(gaps, task-tasks[i])
	}
	first, last := tasks[0], tasks[len(tasks)-1]
	if len(tasks) > 5 && last-first > 10 && gaps[0] > 1 && slices.Min(gaps) == slices.Max(gaps) {
		return fmt.Sprintf("%d-%d:%d", first, last, gaps[0])
	}
	list := fmt.Append(nil, first)
	for i, task := range tasks[1:] {
		switch {
		case gaps[i] > 1:
			list = fmt.Appendf(list, ",%d", task)
		case task == last || gaps[i+1] > 1:
			list = fmt.Appendf(list, "-%d", task)
		}
	}
	return string(list)
}
