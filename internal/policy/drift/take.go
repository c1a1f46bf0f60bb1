package drift

import (
	"context"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// ErrOutdated is the refusal of an ID or an ETag that stands for no difference any more.
var ErrOutdated = errcode.New(errcode.Conflict, "that stands for no difference now. Read the drift again")

// Take puts the scheduler's side of the differences that an ID or an ETag stands for into the draft of the site in force.
// It returns the draft, and how many they were. It replaces an edit only with the draft's ETag, and else returns a policy.OverwriteError.
func (st *Store) Take(ctx context.Context, drafts *policy.Store, who *account.Person, inForce *site.Site, id, draftETag string) (policy.Draft, int, error) {
	c, err := st.Compare(ctx, who, inForce)
	if err != nil {
		return policy.Draft{}, 0, err
	}
	taken := c.Named(id)
	if len(taken) == 0 {
		return policy.Draft{}, 0, ErrOutdated
	}
	edited, err := drafts.EditUnseen(ctx, who, inForce.ID, draftETag, func(draft *site.Site) {
		for _, difference := range taken {
			difference.Take(draft)
		}
	})
	return edited, len(taken), err
}

// TakenIn reports whether Take would leave a draft as it is.
func (d Difference) TakenIn(draft *site.Site) bool {
	q := draft.Queue(d.Name, d.Server)
	if d.OfQoS {
		q = nil
		if draft.QoSNamed(d.Name) != nil {
			q = setting.AsQueue(*draft.QoSNamed(d.Name))
		}
	}
	if d.Key == routesTo {
		return q == nil || slices.Equal(q.RoutesTo, queuesAmong(draft, d.Server, d.entry.RoutesTo))
	}
	switch d.Kind {
	case OnlyInScheduler:
		return q != nil
	case OnlyInPortal:
		return q == nil || q.Closed
	case Wording:
		words, has := d.wordsIn(draft)
		return !has || words == d.SchedulerWords
	default:
		return q == nil || agree(d.Key, d.Key.Of(q), d.Scheduler)
	}
}

// Take makes a draft say what the scheduler does. A queue that the scheduler lacks is closed, since rates may name it.
func (d Difference) Take(draft *site.Site) {
	switch {
	case d.TakenIn(draft):
	case d.Kind == OnlyInScheduler:
		d.add(draft)
	case d.Key == routesTo:
		reroute(draft, draft.Queue(d.Name, d.Server), d.entry.RoutesTo)
	case d.Kind == Wording:
		d.takeWords(draft)
	case d.OfQoS && d.Kind == OnlyInPortal:
		retireQoS(draft, d.Name)
	case d.OfQoS:
		qos := draft.QoSNamed(d.Name)
		q := setting.AsQueue(*qos)
		d.Key.Set(q, d.Scheduler)
		qos.Limits = q.Limits
	case d.Kind == OnlyInPortal:
		draft.Queue(d.Name, d.Server).Closed = true
	default:
		if d.Key == setting.Default && d.Scheduler != 0 {
			clearDefault(draft, d.Server)
		}
		d.Key.Set(draft.Queue(d.Name, d.Server), d.Scheduler)
	}
}

func (d Difference) add(draft *site.Site) {
	if d.OfQoS {
		draft.QoS = append(draft.QoS, d.entry.QoS(draft))
		return
	}
	q := d.entry.Queue()
	if keepsQoSApart(draft, &q, d.entry) {
		q = d.entry.Apart().Queue()
		q.PartitionQoS = qosCalled(draft, d.entry.Words[setting.PartitionQoS]).Name
	}
	if len(draft.Servers) > 1 {
		q.Server = d.Server
	}
	if q.Default {
		clearDefault(draft, d.Server)
	}
	if draft.Statuses == nil {
		draft.Statuses = site.Statuses{}
	}
	q.Models = d.models
	reroute(draft, &q, q.RoutesTo)
	draft.Queues = append(draft.Queues, q)
	// A report of limits does not say which nodes a queue has, nor which QoS it allows.
	path := site.Path("queues").Child(q.Key())
	if q.Models == nil && !q.Routes() {
		draft.Statuses[path.Child("models")] = site.Assumed
	}
	if len(draft.QoS) > 0 {
		draft.Statuses[path.Child("qos")] = site.Assumed
	}
}

func clearDefault(draft *site.Site, server string) {
	for i := range draft.Queues {
		if q := &draft.Queues[i]; draft.SameServer(q.Server, server) {
			q.Default = false
		}
	}
}

// retireQoS closes a queue that allowed no other, since one that lists none allows all.
func retireQoS(draft *site.Site, name string) {
	draft.QoS = slices.DeleteFunc(draft.QoS, func(q site.QoS) bool { return q.Name == name })
	for i := range draft.Queues {
		q := &draft.Queues[i]
		if q.PartitionQoS == name {
			q.PartitionQoS = ""
		}
		q.Closed = q.Closed || slices.Equal(q.QoS, []string{name})
		q.QoS = slices.DeleteFunc(q.QoS, func(allowed string) bool { return allowed == name })
	}
}
