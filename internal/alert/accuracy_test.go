package alert

import (
	"slices"
	"testing"
	"time"
)

func TestEachFallInAccuracyIsNewsOnce(t *testing.T) {
	for name, c := range map[string]struct{ daily, told []int }{
		"a site that starts low has not fallen":     {[]int{60, 58, 60}, nil},
		"a fall is measured from the best":          {[]int{90, 99, 97, 95, 94}, []int{94}},
		"a fall that goes on is one":                {[]int{100, 95, 80, 60, 61}, []int{95}},
		"a share that hovers is told once":          {[]int{100, 95, 96, 95, 97, 95}, []int{95}},
		"after a recovery there can be another":     {[]int{100, 80, 99, 90}, []int{80, 90}},
		"and after a week at the lower level, too":  {[]int{100, 90, 90, 90, 90, 90, 90, 90, 90, 70}, []int{90, 70}},
		"but staying at the lower level is no fall": {[]int{100, 90, 90, 90, 90, 90, 90, 90, 90, 90}, []int{90}},
	} {
		var was level
		var told []int
		for day, percent := range c.daily {
			var news bool
			was, news = judgeAccuracy(was, percent, time.Date(2027, time.March, 1+day, 0, 0, 0, 0, time.UTC))
			if news {
				told = append(told, percent)
			}
		}
		if !slices.Equal(told, c.told) {
			t.Errorf("%s: admins are told at %v, want %v", name, told, c.told)
		}
	}
}
