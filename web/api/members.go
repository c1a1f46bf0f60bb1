package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/usage"
)

type memberList struct {
	Members []member `json:"members" doc:"In the order in which they were added. Someone who left and came back is there twice."`
	Page
}

type member struct {
	ID          int64       `json:"id"`
	Role        access.Role `json:"role" enum:"member,manager,pi"`
	User        string      `json:"user,omitempty" doc:"Their name in the scheduler, if they have one." example:"user01"`
	FormerUsers []string    `json:"former_users,omitempty" doc:"Their earlier names in the scheduler, whose runs from that time are theirs too."`
	Name        string      `json:"name,omitempty" doc:"Left out until they have an account."`
	Joined      usage.Day   `json:"joined,omitempty" doc:"Left out for a member from the start."`
	Left        usage.Day   `json:"left,omitempty" doc:"Their last day. Left out for a current member."`
}

func memberOf(m allocation.Member) member {
	return member{m.ID, m.Role, m.User, m.Names.Former(), m.Name, m.Joined, m.Left}
}

type newMember struct {
	User    string      `json:"user,omitempty" doc:"A scheduler user name. Give this or account."`
	Account string      `json:"account,omitempty" doc:"A login or an e-mail address of the portal."`
	Role    access.Role `json:"role,omitempty" enum:"member,manager,pi" doc:"The default is member. Only an admin adds a PI."`
	Joined  usage.Day   `json:"joined,omitempty" doc:"Left out, they are a member from the start."`
	Reason  string      `json:"reason"`
}

// OfMember is the input of a route about one member.
type OfMember struct {
	OfProject
	Member int64 `path:"member" doc:"The id in the list of members."`
}

type removalInput struct {
	OfMember
	Reason string `query:"reason" required:"true"`
}

type memberChange struct {
	Role      access.Role `json:"role,omitempty" enum:"member,manager,pi" doc:"Only an admin makes or changes a PI."`
	Joined    usage.Day   `json:"joined,omitempty"`
	FromStart bool        `json:"from_start,omitempty" doc:"In place of joined, it makes them a member from the start."`
	Reason    string      `json:"reason"`
}

type memberChangeInput struct {
	OfMember
	Body memberChange
}

const memberPath = projectPath + "/members/{member}"

func (a stored) addMembers(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-members",
		Path:        projectPath + "/members",
		Summary:     "List a project's members, past and present",
		Description: "For its PI, managers and admins.",
	}, inProject(a, a.listMembers))
	serve(write, write.creating(huma.Operation{
		OperationID: "add-member",
		Path:        projectPath + "/members",
		Summary:     "Add a member",
		Description: "For its PI and admins. Someone who is a member already is refused.",
		RequestBody: example(newMember{User: "user01", Role: access.Member, Reason: "Joined the group"}),
	}), inProject(a, a.addMember))
	serve(write, write.changing(huma.Operation{
		OperationID: "change-member",
		Path:        memberPath,
		Summary:     "Change a member's role or first day",
		Description: "For its PI and admins. What is left out stays as it is.",
		RequestBody: example(memberChange{Role: access.Manager, Reason: "Runs the group's jobs"}),
	}), inProject(a, a.changeMember))
	serveWhole(write, huma.Operation{
		OperationID: "remove-member",
		Method:      http.MethodDelete,
		Path:        memberPath,
		Summary:     "Remove a member",
		Description: "For its PI and admins. Today is the member's last day, and what they spent stays under their name.",
	}, inProject(a, a.removeMember))
}

func (a stored) listMembers(ctx context.Context, in *projectListInput, p allocation.Project) (memberList, error) {
	all, err := a.Projects.Members(ctx, viewer(ctx), p)
	if err != nil {
		return memberList{}, err
	}
	members, page, err := pageOf(each(all, memberOf), in.Paging, func(m member) string { return oldestFirst(m.ID) })
	return memberList{members, page}, err
}

func (a stored) addMember(ctx context.Context, in *projectInput[newMember], p allocation.Project) (member, error) {
	newcomer := allocation.Newcomer{User: in.Body.User, Account: in.Body.Account, Role: cmp.Or(in.Body.Role, access.Member), Joined: in.Body.Joined}
	m, err := a.Projects.Join(ctx, caller(ctx), p, newcomer, in.Body.Reason)
	return memberOf(m), err
}

func (a stored) changeMember(ctx context.Context, in *memberChangeInput, p allocation.Project) (member, error) {
	change := in.Body
	if change.FromStart && change.Joined != 0 {
		return member{}, errcode.Refuse("from_start", "give joined or from_start, and not both")
	}
	var m allocation.Member
	// The member is read under the lock, so that what is left out keeps another's change.
	err := a.Projects.Edit(ctx, caller(ctx), p, func(projects *allocation.Store, p allocation.Project) (err error) {
		if m, err = projects.Member(ctx, viewer(ctx), p, in.Member); err != nil {
			return err
		}
		if change.FromStart || change.Joined != 0 {
			m.Joined = change.Joined
		}
		m.Role = cmp.Or(change.Role, m.Role)
		return projects.ChangeMember(ctx, caller(ctx), p, m.ID, m.Role, m.Joined, change.Reason)
	})
	return memberOf(m), err
}

func (a stored) removeMember(ctx context.Context, in *removalInput, p allocation.Project) (*struct{}, error) {
	return nil, a.Projects.RemoveMember(ctx, caller(ctx), p, in.Member, in.Reason)
}
