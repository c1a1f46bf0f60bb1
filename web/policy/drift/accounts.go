package drift

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/table"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

const (
	listAccounts = "accounts"
	// mostShown is how many projects the page lists of each kind of difference. The download has all.
	mostShown = 25
)

// HandIn keeps a listing of accounts or groups, to compare the projects with.
func (p Pages) HandIn(w http.ResponseWriter, r *http.Request) {
	inForce := frame.DraftOf(r).Base.Site
	if inForce == nil {
		ui.NotFound(w, r)
		return
	}
	content, err := readListing(w, r)
	if err == nil {
		err = p.Limits.RecordAccounts(r.Context(), frame.Person(r), inForce, content)
	}
	if refusal, refused := errors.AsType[*errcode.Error](err); refused {
		p.show(w, r, ui.FailureOf(r.Context(), err).Status, view{listingFault: ui.Sentence(refusal)})
	} else if !ui.Failed(w, r, err) {
		ui.Done(w, r, link.Drift(inForce.ID), "The listing is compared below. No project has changed.")
	}
}

func readListing(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	r.Body = http.MaxBytesReader(w, r.Body, int64(2*membership.MaxSize))
	file, _, err := r.FormFile(drift.FieldListing)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errcode.Refuse(drift.FieldListing, "%s", membership.ErrTooLarge)
	} else if err != nil {
		return nil, errcode.Refuse(drift.FieldListing, "choose a file")
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (v view) listingField() ui.Field {
	return ui.Field{Name: drift.FieldListing, Label: "The file that it writes", Type: "file", Required: true, Fault: v.listingFault}
}

// gap is the differences of one kind, with what to do about them.
type gap struct {
	title, advice string
	// loadable says that loading the listing closes it.
	loadable bool
	projects []gapProject
}

type gapProject struct {
	cluster, name string
	users         []string
}

// remedies say how to make the cluster follow the portal.
type remedies struct{ place, create, add, remove string }

var remediesFor = map[membership.Kind]remedies{
	membership.Accounts: {
		place:  "Slurm",
		create: "Run portal sync on the cluster to create their accounts.",
		add:    "Run portal sync on the cluster to add them.",
		remove: "Run portal sync on the cluster to remove those who do not belong.",
	},
	membership.Groups: {
		place:  "the group",
		create: "Create their groups, or no job can be charged to them.",
		add:    "Add them to the groups, or their jobs cannot be charged there.",
		remove: "Take those who do not belong out of the groups.",
	},
}

func (v view) gaps() []gap {
	noun, r := string(v.accounts.Kind), remediesFor[v.accounts.Kind]
	all := []gap{
		v.gap(membership.OnlyInScheduler, false, noun, " with no project", "Their jobs draw on no award, which may be as you mean it."),
		v.gap(membership.OnlyInScheduler, true, "member", " only in "+r.place, r.remove),
		v.gap(membership.OnlyInPortal, false, "project", " with no "+noun, r.create),
		v.gap(membership.OnlyInPortal, true, "member", " only in the portal", r.add),
	}
	return slices.DeleteFunc(all, func(g gap) bool { return len(g.projects) == 0 })
}

// gap gathers by project the differences of one side, which come in that order.
func (v view) gap(side membership.Side, ofMembers bool, noun, rest, advice string) gap {
	g := gap{advice: advice, loadable: side == membership.OnlyInScheduler}
	count := 0
	for _, d := range v.accounts.Differences {
		if d.Side != side || ofMembers != (d.User != "") {
			continue
		}
		count++
		if last := len(g.projects) - 1; last < 0 || g.projects[last].name != d.Name || g.projects[last].cluster != d.Cluster {
			g.projects = append(g.projects, gapProject{cluster: d.Cluster, name: d.Name})
		}
		p := &g.projects[len(g.projects)-1]
		p.users = append(p.users, d.User)
	}
	g.title = job.Count(count, noun) + rest
	return g
}

func (v view) label(p gapProject) string {
	if p.cluster != "" && len(v.site.Servers) > 1 {
		return p.name + " on " + p.cluster
	}
	return p.name
}

func (v view) accountsFile() table.Table {
	columns := []string{"project", "user", "only_in", "cluster"}
	return table.Table{Name: "Accounts", Columns: columns, Rows: table.Each(v.accounts.Differences, func(d membership.Difference) table.Row {
		return table.Row{table.Text(d.Name), table.Text(d.User), table.Text(strings.TrimPrefix(string(d.Side), "only_in_")), table.Text(d.Cluster)}
	})}
}
