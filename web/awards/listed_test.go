package awards_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

const groups = "sudo:x:27:pi\npi:x:1001:\nstaff:x:1500:pi\ns1001:x:2001:pi,user009\ns3:x:2003:member\n" +
	"pi:x:1001:1001::/home/pi:/bin/sh\nuser008:x:1008:2003::/home/user008:/bin/sh\n"

func TestGroupsArePreviewedNarrowedAndLoadedOnce(t *testing.T) {
	c := start(t)
	admin, address := c.As(c.admin), link.ForSite(link.LoadProjects, "cabeus")
	admin.Get(address).Want(http.StatusOK, "(getent group; getent passwd)")
	page := upload(admin, address, nil, groups).Want(http.StatusOK, "Will create the project staff", "1 group left out as private to one user", "sudo")

	_, values := filled(t, page, "#preview", "except", "[st")
	wantFault(t, upload(admin, address, values, ""), "except", "[st", "neither a name nor a pattern")
	_, values = filled(t, page, "#preview", "except", "*", "confirm", "")
	upload(admin, address, values, "").Want(http.StatusOK, "All of the file is left out")
	// A choice that is made after the preview gets a new one, even if the button that loads was pressed.
	_, values = filled(t, page, "#preview", "except", "st*", "reason", "Day one")
	page = upload(admin, address, values, "").Want(http.StatusUnprocessableEntity, "1 group left out as not chosen", "Will add 1 member: user009", "Will add 2 members: member, user008")

	_, values = filled(t, page, "#preview", "reason", "Day one")
	upload(admin, address, values, "").Follow().Want(http.StatusOK, "Loaded 2 rows.", "3 projects", "s1001 · Wing flutter")
	values.Del("form-key")
	upload(admin, address, values, "").Follow().Want(http.StatusOK, "only once", "3 projects")
}

func TestSlurmsNamesMatchThePortalsInAnyCase(t *testing.T) {
	p, ctx := webtest.Start(t), t.Context()
	admin, address := p.As(p.SiteAdmin("admin", "cirrus")), link.ForSite(link.LoadProjects, "cirrus")
	p.Person("Bob", "cirrus")
	chem := must(p.Projects.Create(ctx, account.Operator(), allocation.Project{Site: "cirrus", Code: "chem"}, "test"))
	// An earlier release took such a code.
	must(p.DB.Pool.Exec(ctx, "UPDATE projects SET code = 'Chem'"))
	must(0, p.Projects.AddMember(ctx, account.Operator(), chem, allocation.Newcomer{User: "Ann", Role: access.PI}, "test"))
	admin.Get(address).Want(http.StatusOK, "sacctmgr -P show associations")
	page := upload(admin, address, nil, "Account|User\nchem|\nchem|ann\nchem|bob\n").Want(http.StatusOK)
	if got, want := page.Text("#preview li p"), "Chem Will add 1 member: Bob Slurm spells it chem"; !strings.HasPrefix(got, want) {
		t.Errorf("the preview reads %q, want %q", got, want)
	}
}

// BenchmarkPreviewOfGroups has users who are each in two projects.
func BenchmarkPreviewOfGroups(b *testing.B) {
	for _, projects := range []int{300, 3000} {
		b.Run(fmt.Sprint(projects), func(b *testing.B) {
			p := webtest.Start(b)
			admin := p.As(p.SiteAdmin("admin", "cabeus"))
			var text strings.Builder
			for n := range projects {
				fmt.Fprintf(&text, "p%d:x:%d:", n, 2000+n)
				for i := range 14 {
					fmt.Fprintf(&text, "user%d,", (n*7+i)%(projects*7))
				}
				text.WriteString("\n")
			}
			for b.Loop() {
				upload(admin, link.ForSite(link.LoadProjects, "cabeus"), nil, text.String()).Want(http.StatusOK, "Will add 14 members")
			}
		})
	}
}
