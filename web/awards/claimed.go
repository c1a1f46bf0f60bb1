package awards

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// codeWarning says what an admin should know before granting the code that a request for a new project names.
// Anyone may ask for any code, and its PI sees every job that carries it.
func (p Pages) codeWarning(ctx context.Context, r allocation.Request) (string, error) {
	wish := r.Project
	if r.Kind != allocation.NewProject || r.Decision != nil || wish.Code == "" {
		return "", nil
	}
	if _, err := p.Projects.ByCode(ctx, ui.Viewer(ctx), wish.Site, wish.Code); !errors.Is(err, errcode.ErrNotFound) {
		return "Another project has the code " + wish.Code + ", so this one needs a different code.", err
	}
	codes, err := p.Ledger.Codes(ctx, ui.Viewer(ctx), wish.Site)
	at := slices.IndexFunc(codes, func(c usage.Code) bool { return c.Code == wish.Code })
	if at < 0 {
		return "", err
	}
	code, whose := codes[at], ""
	if len(code.Users) > 0 {
		whose = " by " + job.SomeOf(code.Users)
	}
	return fmt.Sprintf("The ledger already has %s%s under the code %s. Whoever asked will see all of them as its PI, and those that ended in the period are charged to this award.",
		job.Count(int(code.Runs), "run"), whose, code.Code), nil
}
