package pbshook_test

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/hook/pbshook"
	"gpuportal/web/spend/spendtest"
)

// pbsServer is the stand-in of testdata/pbs.py, with the printed hook installed.
type pbsServer struct {
	t        *testing.T
	config   string
	requests *json.Encoder
	outcomes *json.Decoder
}

// request is a command that reaches the server. Left at zero, it is ann's, on pbspl4.
type request struct {
	Command      []string
	User, Server string
	// Job is the one that is altered or moved.
	Job          string
	NoResource   bool
	AlarmSeconds float64 `json:",omitempty"`
}

// outcome says what the user is told, the price that the job is left with, and what the server logs.
type outcome struct{ Refusal, Price, Log string }

func printed(portal, siteID string) string {
	var hook strings.Builder
	spendtest.Must(0, pbshook.Write(&hook, spendtest.Must(url.Parse(portal)).JoinPath("api/v1/sites", siteID, "submissions")))
	return hook.String()
}

// install gives the hook a minute to wait, so that no test fails because the machine is busy.
func install(t *testing.T, portal, siteID, token string, environment ...string) *pbsServer {
	return start(t, strings.Replace(printed(portal, siteID), "TIMEOUT_SECONDS = 2", "TIMEOUT_SECONDS = 60", 1), token, environment...)
}

// installAsPrinted is for the tests of a slow portal.
func installAsPrinted(t *testing.T, portal string, environment ...string) *pbsServer {
	return start(t, printed(portal, "cabeus"), "secret", environment...)
}

func start(t *testing.T, hook, token string, environment ...string) *pbsServer {
	dir := t.TempDir()
	script := filepath.Join(dir, "portal.py")
	spendtest.Must(0, os.WriteFile(script, []byte(hook), 0o600))
	s := &pbsServer{t: t, config: filepath.Join(dir, "portal.json")}
	s.configure(`{"token": "` + token + `"}`)

	python := exec.Command("python3", "-B", "testdata/pbs.py", script, s.config)
	python.Env, python.Stderr = append(os.Environ(), environment...), t.Output()
	stdin := spendtest.Must(python.StdinPipe())
	s.requests, s.outcomes = json.NewEncoder(stdin), json.NewDecoder(spendtest.Must(python.StdoutPipe()))
	spendtest.Must(0, python.Start())
	t.Cleanup(func() {
		stdin.Close()
		spendtest.Must(0, python.Wait())
	})
	return s
}

func (s *pbsServer) configure(text string) {
	spendtest.Must(0, os.WriteFile(s.config, []byte(text), 0o600))
}

// run takes a command line, with what else there is to say of the request.
func (s *pbsServer) run(command string, r request) outcome {
	s.t.Helper()
	if r.Command == nil {
		r.Command = strings.Fields(command)
	}
	r.User, r.Server = cmp.Or(r.User, "ann"), cmp.Or(r.Server, "pbspl4")
	spendtest.Must(0, s.requests.Encode(r))
	var o outcome
	if err := s.outcomes.Decode(&o); err != nil {
		s.t.Fatal(err)
	}
	return o
}

// expect checks the price that a job is left with, and that it goes through.
func (o outcome) expect(t *testing.T, price string) {
	t.Helper()
	if o.Refusal != "" || o.Price != price {
		t.Errorf("got %+v, want the job to go through with the price %q", o, price)
	}
}

// expectUnchecked checks that a job goes through with no price, and that the log says why.
func (o outcome) expectUnchecked(t *testing.T, why string) {
	t.Helper()
	o.expect(t, "")
	if !strings.Contains(o.Log, why) {
		t.Errorf("the log lacks %q: %s", why, o.Log)
	}
}

func (o outcome) expectRefusal(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.Refusal, part) {
			t.Errorf("got %+v, want a refusal with %q", o, part)
		}
	}
}

// These jobs are as OpenPBS showed them to a hook, with its defaults and sums.
const (
	anns = "id=7.pbspl4 Job_Owner=ann@cfe01 project=_pbs_project_default group_list=s1001 queue=gpu_normal "
	// oneGPU was submitted with -l select=1:model=mil_a100 -l walltime=2:00:00.
	oneGPU = `schedselect=1:model=mil_a100:mem=32gb:ncpus=1:ngpus=1 l.mem=32gb l.ncpus=1 l.ngpus=1 l.nodect=1 l.place=free
		l.select=1:model=mil_a100 l.walltime=02:00:00 l.portal_price=18.93 SBU in gpu_normal`
	held    = anns + "job_state=H " + oneGPU
	running = anns + "job_state=R " + oneGPU
	// jobWide was submitted with -l ngpus=2,mem=1gb, and oldStyle with -l nodes=2:ppn=4.
	jobWide = anns + `job_state=H schedselect=1:mem=1gb:ncpus=1:ngpus=2 l.mem=1gb l.ncpus=1 l.ngpus=2 l.nodect=1 l.place=pack
		l.select=1:mem=1gb:ncpus=1:ngpus=2 l.walltime=02:00:00`
	oldStyle = anns + `job_state=H schedselect=2:ncpus=4:mpiprocs=4:mem=32gb:ngpus=1 l.mem=64gb l.mpiprocs=8 l.ncpus=8 l.ngpus=2 l.nodect=2
		l.nodes=2:ppn=4 l.place=scatter l.select=2:ncpus=4:mpiprocs=4 l.walltime=02:00:00`
	oldPrice = "18.93 SBU in gpu_normal"
)
