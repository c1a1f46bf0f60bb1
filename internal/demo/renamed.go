package demo

import (
	"context"
	"errors"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

// One member of s1001 ran jobs under an earlier user name, which someone else has had since.
const (
	renamedUser, earlierName = "user011", "user010"
	renamedDaysAgo           = 100
	handedOnDaysAgo          = 30
)

// handOnName gives accounts to both holders of the earlier name. Anything that somebody took before is left to them.
func (o office) handOnName(ctx context.Context) error {
	if o.site.ID != cabeus.site {
		return nil
	}
	named := func(user string, daysAgo int) account.Access {
		day := o.dayOf(o.now.AddDate(0, 0, -daysAgo))
		return account.Access{SchedulerUsers: map[string]string{o.site.ID: user}, ChangedOn: day.String(), Reason: reason}
	}
	first, err := o.people.AddWithAccess(ctx, o.admin, account.Details{Login: renamedUser}, named(earlierName, int(history/job.Day)))
	if err == nil {
		err = o.people.SetAccess(ctx, o.admin, first.ID, named(renamedUser, renamedDaysAgo))
	}
	if err == nil {
		_, err = o.people.AddWithAccess(ctx, o.admin, account.Details{Login: earlierName}, named(earlierName, handedOnDaysAgo))
	}
	if _, taken := errors.AsType[*errcode.Error](err); taken {
		return nil
	}
	return err
}
