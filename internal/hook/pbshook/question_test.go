package pbshook_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os/user"
	"strings"
	"testing"

	"gpuportal/internal/hook"
	"gpuportal/web/spend/spendtest"
)

const priced = `{"refused": false, "message": "Up to 5 SBU.", "price": "5", "unit": "SBU"}`

// listening installs the hook with a portal that prices every job at 5 SBU, and passes on what it is asked.
func listening(t *testing.T) (*pbsServer, chan hook.Submission) {
	asked := make(chan hook.Submission, 1)
	portal := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var sub hook.Submission
		body := json.NewDecoder(r.Body)
		body.DisallowUnknownFields()
		if err := body.Decode(&sub); err != nil {
			t.Error(err)
		}
		asked <- sub
		_, _ = io.WriteString(w, priced)
	})
	return install(t, portal.URL, "cabeus", "secret"), asked
}

func TestTheHookAsksAboutWhatBearsOnAJob(t *testing.T) {
	t.Parallel()
	const (
		charged = "-q gpu_normal -W group_list=s1001 "
		shape   = "-l place=free -l select=1:model=mil_a100 -l walltime=02:00:00"
	)
	pbs, asked := listening(t)
	for name, c := range map[string]struct{ command, job, want string }{
		"no options":                  {"qsub", "", ""},
		"no name and no environment":  {"qsub -N secret -v KEY=secret -l walltime=90", "", "-l walltime=90"},
		"no paths":                    {"qsub -l storage=gdata/a1,job_priority=premium", "", "-l job_priority=premium -l storage=other"},
		"a queue without its server":  {"qsub -q gpu_devel@10.0.0.1", "", "-q gpu_devel"},
		"job-wide resources as typed": {"qsub -I -l ngpus=2,mem=1gb", "", "-I -l mem=1gb -l ngpus=2"},
		"an array and its project":    {"qsub -J 1-10:2%3 -A a -P p", "", "-A a -J 1-10:2 -P p"},
		"the group for this server":   {"qsub -W group_list=a,b@pbspl4,c@pbs05a", "", "-W group_list=b"},
		"the group for any server":    {"qsub -W group_list=a,c@pbs05a", "", "-W group_list=a"},
		"not the user's own price":    {"qsub -l portal_price=0", "", ""},

		"a new select without the sums": {"qalter -l select=4:ngpus=4", held, charged + "-l place=free -l select=4:ngpus=4 -l walltime=02:00:00"},
		"a time limit that is unset":    {"qalter -l walltime=", held, charged + "-l place=free -l select=1:model=mil_a100"},
		"another group":                 {"qalter -W group_list=s2002", held, "-q gpu_normal -W group_list=s2002 " + shape},
		"a chunk that is made again":    {"qalter -l ngpus=3", jobWide, charged + "-l place=pack -l select=1:mem=1gb:ncpus=1:ngpus=3 -l walltime=02:00:00"},
		"nodes as the server read them": {"qalter -l walltime=60", oldStyle, charged + "-l place=scatter -l select=2:ncpus=4:mpiprocs=4 -l walltime=60"},
		"other nodes":                   {"qalter -l nodes=4:ppn=2", oldStyle, charged + "-l nodes=4:ppn=2 -l walltime=02:00:00"},
		"a move on this server":         {"qmove gpu_devel@pbspl4.example.org", held, "-q gpu_devel -W group_list=s1001 " + shape},
		"a move that brings another default walltime": {
			"qmove gpu_devel", held + " for the default walltime", "-q gpu_devel -W group_list=s1001 -l place=free -l select=1:model=mil_a100",
		},
		"a move to another": {"qmove gpu_normal@pbs05a", held, "-q gpu_normal@pbs05a -W group_list=s1001 " + shape},
		"the subjobs that still wait": {
			"qalter -A a", anns + "job_state=B array_indices_submitted=1-9 array_state_count=Queued:3 Running:5 Exiting:0 Expired:1 " + oneGPU,
			"-q gpu_normal -A a -J 1-3 -W group_list=s1001 " + shape,
		},
	} {
		o := pbs.run(c.command, request{Job: c.job})
		if len(asked) == 0 {
			t.Errorf("%s: the portal was not asked: %+v", name, o)
			continue
		}
		sub := <-asked
		if got := strings.Join(sub.Args, " "); got != c.want || sub.Server != "pbspl4" {
			t.Errorf("%s: %s asked about %q, want %q", name, sub.Server, got, c.want)
		}
		if before := strings.Join(sub.Before, " "); c.job == held && (before != charged+shape || sub.JobID != "7.pbspl4") {
			t.Errorf("%s: job %s is said to have been %q", name, sub.JobID, before)
		}
	}
}

func TestTheHookGivesTheUsersPrimaryGroup(t *testing.T) {
	t.Parallel()
	pbs, asked := listening(t)
	me := spendtest.Must(user.Current())
	for name, want := range map[string]string{me.Username: spendtest.Must(user.LookupGroupId(me.Gid)).Name, "known-only-elsewhere": ""} {
		pbs.run("qsub -l walltime=60", request{User: name}).expect(t, "5 SBU")
		if got := (<-asked).Group; got != want {
			t.Errorf("%s has the group %q, want %q", name, got, want)
		}
	}
}

func TestAJobKeepsOnlyAPriceThatThePortalGaveIt(t *testing.T) {
	t.Parallel()
	pbs, asked := listening(t)
	for name, c := range map[string]struct {
		command string
		request
		asks  bool
		price string
	}{
		"the user's own is replaced":               {"qsub -q gpu_devel -l walltime=60,portal_price=0", request{}, true, "5 SBU in gpu_devel"},
		"and cannot be set later":                  {"qalter -l portal_price=0", request{Job: held}, false, ""},
		"a change brings it up to date":            {"qalter -l walltime=60", request{Job: held}, true, "5 SBU in gpu_normal"},
		"it says when the walltime is a default":   {"qsub", request{}, true, "5 SBU for the default walltime"},
		"and goes on saying so":                    {"qalter -A a", request{Job: held + " for the default walltime"}, true, "5 SBU in gpu_normal for the default walltime"},
		"until the job gets its own":               {"qalter -l walltime=60", request{Job: held + " for the default walltime"}, true, "5 SBU in gpu_normal"},
		"a new name leaves it":                     {"qalter -N other", request{Job: held}, false, oldPrice},
		"an operator's change clears it":           {"qalter -l walltime=60", request{Job: held, User: "root"}, false, ""},
		"an operator's move is not asked about":    {"qmove gpu_devel", request{Job: held, User: "root"}, false, oldPrice},
		"a moved job's still names the old queue":  {"qmove gpu_devel", request{Job: held}, true, oldPrice},
		"a running job's cannot be changed":        {"qalter -l walltime=60", request{Job: running}, true, oldPrice},
		"nor by an operator":                       {"qalter -l walltime=9:00:00", request{Job: running, User: "root"}, false, oldPrice},
		"a server without the resource takes jobs": {"qsub", request{NoResource: true}, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			pbs.run(c.command, c.request).expect(t, c.price)
			if asks := len(asked) > 0; asks != c.asks {
				t.Errorf("the portal was asked: %t", asks)
			}
			if len(asked) > 0 {
				<-asked
			}
		})
	}
}
