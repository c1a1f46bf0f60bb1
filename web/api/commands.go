package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

type schedulerCommands struct {
	Steps   []commandStep   `json:"steps" doc:"In the order in which to take them. The portal takes none."`
	Remarks []string        `json:"remarks" doc:"What to know before taking them."`
	Unmade  []unmadeChanges `json:"unmade" doc:"The changes that no command makes."`
}

type commandStep struct {
	Action string   `json:"action" enum:"run,add_lines,set_keys,remove_keys" doc:"Whether the lines are for a shell, or what to do with them in slurm.conf."`
	Title  string   `json:"title" doc:"The same, for people."`
	Server string   `json:"server,omitempty" doc:"Left out where a site has only one, or the step is for all."`
	Lines  []string `json:"lines"`
}

type unmadeChanges struct {
	Why     string   `json:"why"`
	Changes []change `json:"changes"`
}

// actionNames stay as they are when the actions are reworded.
var actionNames = map[setting.Action]string{setting.Run: "run", setting.AddLines: "add_lines", setting.SetKeys: "set_keys", setting.RemoveKeys: "remove_keys"}

func (a stored) addCommands(read section) {
	serve(read, huma.Operation{
		OperationID: "get-revision-commands",
		Path:        revisionsPath + "/{revision}/commands",
		Summary:     "Read the commands that would make the scheduler follow a revision",
		Description: "They lead from `base`, and leave out what the scheduler is known to have already. For the first revision, they set up a scheduler from nothing.",
	}, a.getRevisionCommands)
	serve(read, huma.Operation{
		OperationID: "get-draft-commands",
		Path:        draftPath + "/commands",
		Summary:     "Read the commands that would make the scheduler follow the draft",
		Description: "They lead from the revision in force, and leave out what the scheduler is known to have already. A draft that has problems is refused.",
	}, opening(a.openDraft, a.getDraftCommands))
}

func (a stored) getRevisionCommands(ctx context.Context, in *diffInput) (schedulerCommands, error) {
	base, next, err := a.compared(ctx, in)
	if err != nil {
		return schedulerCommands{}, err
	}
	return a.commandsLeft(ctx, base.Site, next.Site)
}

func (a stored) getDraftCommands(ctx context.Context, _ *AtSite, d policy.Draft) (schedulerCommands, error) {
	return a.commandsLeft(ctx, d.Base.Site, d.Site)
}

// commandsLeft leaves out what the scheduler is known to have already.
func (a stored) commandsLeft(ctx context.Context, old, next *site.Site) (schedulerCommands, error) {
	start, err := a.Drift.StartingPoint(ctx, caller(ctx), old, next)
	if err != nil {
		return schedulerCommands{}, err
	}
	return commandsBetween(start, next)
}

func commandsBetween(old, next *site.Site) (schedulerCommands, error) {
	plan, valid := config.Commands(old, next)
	if !valid {
		return schedulerCommands{}, errcode.Refuse("", "there are commands once the site's problems are fixed")
	}
	return schedulerCommands{
		Steps: each(plan.Steps, func(s setting.Step) commandStep {
			return commandStep{actionNames[s.Action], string(s.Action), s.Server, s.Lines}
		}),
		Remarks: append([]string{}, plan.Remarks...),
		Unmade:  each(plan.Unmade, func(u config.Unmade) unmadeChanges { return unmadeChanges{u.Why, each(u.Changes, changeOf)} }),
	}, nil
}
