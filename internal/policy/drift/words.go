package drift

import (
	"strings"

	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// keepsQoSApart reports whether a queue has only its partition's own limits, and leaves those of a partition QoS to that QoS.
// Otherwise its limits stand for both.
func keepsQoSApart(s *site.Site, q *site.Queue, e setting.Entry) bool {
	return q.PartitionQoS != "" || s.Rules.LimitsShapeJobs && qosCalled(s, e.Words[setting.PartitionQoS]) != nil
}

// qosCalled finds a QoS by the name that Slurm has for it, which is in lower case.
func qosCalled(s *site.Site, name string) *site.QoS {
	for i := range s.QoS {
		if strings.EqualFold(s.QoS[i].Name, name) {
			return &s.QoS[i]
		}
	}
	return nil
}

// compareWords compares the settings that are no figures. A site whose limits are not Slurm's own is not held to a QoS's.
func (c *Comparison) compareWords(s *site.Site, whole Difference, e setting.Entry) {
	var keys []setting.Key
	switch {
	case whole.OfQoS && s.Rules.LimitsShapeJobs:
		keys = setting.QoSWordKeys
	case !whole.OfQoS && keepsQoSApart(s, s.Queue(whole.Name, whole.Server), e):
		keys = []setting.Key{setting.PartitionQoS}
	}
	for _, key := range keys {
		text, known := e.Words[key]
		d := whole
		d.Kind, d.Key, d.Path = Wording, key, whole.Path.Child(string(key))
		d.PortalWords, _ = d.wordsIn(s)
		d.SchedulerWords = asSiteHolds(s, key, text)
		if known && d.PortalWords != d.SchedulerWords {
			c.Differences = append(c.Differences, d)
		}
	}
}

// asSiteHolds returns a scheduler's words as they would come back from the site.
func asSiteHolds(s *site.Site, key setting.Key, text string) string {
	if key == setting.PartitionQoS {
		return strings.ToLower(text)
	}
	var qos site.QoS
	key.SetWords(s, &qos, text)
	return key.WordsOf(&qos)
}

// wordsIn returns what a site says of a Wording, or false if it lacks the queue or QoS.
func (d Difference) wordsIn(s *site.Site) (string, bool) {
	qos, q := s.QoSNamed(d.Name), s.Queue(d.Name, d.Server)
	switch {
	case d.OfQoS && qos != nil:
		return d.Key.WordsOf(qos), true
	case !d.OfQoS && q != nil:
		return strings.ToLower(q.PartitionQoS), true
	}
	return "", false
}

func (d Difference) takeWords(draft *site.Site) {
	if d.OfQoS {
		d.Key.SetWords(draft, draft.QoSNamed(d.Name), d.SchedulerWords)
		return
	}
	q := draft.Queue(d.Name, d.Server)
	q.PartitionQoS = d.SchedulerWords
	own := qosCalled(draft, d.SchedulerWords)
	if own != nil {
		q.PartitionQoS = own.Name
	}
}
