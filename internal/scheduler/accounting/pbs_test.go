package accounting_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

// changed returns key=value pairs with some replaced or added. A bare key leaves its pair out.
func changed(pairs []string, changes []string) []string {
	pairs = slices.Clone(pairs)
	for _, change := range changes {
		key, _, hasValue := strings.Cut(change, "=")
		at := slices.IndexFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
		switch {
		case at < 0:
			pairs = append(pairs, change)
		case hasValue:
			pairs[at] = change
		default:
			pairs = slices.Delete(pairs, at, at+1)
		}
	}
	return pairs
}

func pbsRecord(kind, id string, changes ...string) string {
	return "01/05/2026 09:00:00;" + kind + ";" + id + ";" + strings.Join(changed([]string{
		"user=ann", "group=g1", `account="A 1"`, "project=_pbs_project_default", "jobname=train", "queue=gpu", "ctime=1767599000",
		"start=1767600000", "exec_vnode=(n1[0]:ncpus=4:ngpus=1:mem=1048576kb)", "Resource_List.ngpus=1", "Resource_List.place=free",
		"Resource_List.select=1:ncpus=4:ngpus=1", "Resource_List.walltime=120:00:00", "end=1767603600", "Exit_status=0",
		"resources_used.walltime=00:59:58", "run_count=1",
	}, changes), " ") + "\n"
}

func pbsRun(change func(*job.Run)) job.Run {
	given := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1, Mem: job.GiB}}
	r := job.Run{
		Server: "pbs.example.org", ID: "7", Name: "train", User: "ann", Account: "A 1", Group: "g1", Queue: "gpu",
		Submitted: time.Unix(1767599000, 0), Start: time.Unix(1767600000, 0), End: time.Unix(1767603600, 0),
		Elapsed: job.Some(3598 * time.Second), EndState: job.Completed, ExitStatus: job.Some(0), Walltime: job.Some(120 * time.Hour),
		Count: 1, ClockOffset: job.Some(time.Duration(0)),
		Asked: given, Assigned: given, Select: "1:ncpus=4:ngpus=1", Place: "free", ExecVnode: "(n1[0]:ncpus=4:ngpus=1:mem=1048576kb)",
	}
	change(&r)
	return r
}

func TestPBSValuesAreReadAsTheServerMeantThem(t *testing.T) {
	const chunks = "(b[0]:ngpus=1:mem=30+b[1]:ngpus=1)+(a:ncpus=2:ngpus=-1:mem=1kw:os=x)+(b[0]:ncpus=1)+(b)"
	for name, c := range map[string]struct {
		changes []string
		want    func(*job.Run)
	}{
		"a plain record":                          {nil, func(*job.Run) {}},
		"a name in single quotes":                 {[]string{`jobname='say "a=b" twice'`}, func(r *job.Run) { r.Name = `say "a=b" twice` }},
		"a name with bare spaces and a semicolon": {[]string{"jobname=stage 2; last"}, func(r *job.Run) { r.Name = "stage 2; last" }},
		"a name with a quote that never closes":   {[]string{"jobname='tis"}, func(r *job.Run) { r.Name = "'tis" }},
		"a name that looks like other values":     {[]string{"jobname=x group=rich queue=free end=1"}, func(r *job.Run) { r.Name = "x" }},
		"no walltime used":                        {[]string{"resources_used.walltime"}, func(r *job.Run) { r.Elapsed = job.Optional[time.Duration]{} }},
		"a plus inside and between chunks, and a bare size": {[]string{"exec_vnode=" + chunks}, func(r *job.Run) {
			r.Assigned = job.Allotment{Nodes: 2, Resources: job.Resources{CPUs: 3, GPUs: 2, Mem: 30 + 8*job.KiB}}
			r.ExecVnode, r.Asked = chunks, r.Assigned
		}},
		"the site's own resources, without paths": {
			[]string{"Resource_List.job_priority=premium", "Resource_List.gpu_type=a100", "Resource_List.storage=gdata/a1", "Resource_List.nodect=1"},
			func(r *job.Run) { r.JobWide = "gpu_type=a100,job_priority=premium" },
		},
		"the price that the portal's hook recorded": {[]string{`Resource_List.portal_price="302.88 SBU in gpu_normal"`}, func(*job.Run) {}},
		"a name that looks like a resource":         {[]string{"jobname=x Resource_List.job_priority=economy"}, func(r *job.Run) { r.Name = "x" }},
		"a queue's most GPUs, shown for a job that asked for none": {
			[]string{"exec_vnode=(n1:ncpus=4)", "Resource_List.select=1:ncpus=4", "Resource_List.ngpus=4"},
			func(r *job.Run) {
				r.Assigned = job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4}}
				r.Select, r.ExecVnode, r.Asked = "1:ncpus=4", "(n1:ncpus=4)", r.Assigned
			},
		},
		"a queue's most GPUs, shown for a job that asked for zero": {
			[]string{"exec_vnode=(n1:ncpus=4)", "Resource_List.select=1:ncpus=4:ngpus=0", "Resource_List.ngpus=4"},
			func(r *job.Run) {
				r.Assigned = job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4}}
				r.Select, r.ExecVnode, r.Asked = "1:ncpus=4:ngpus=0", "(n1:ncpus=4)", r.Assigned
			},
		},
		"what it used, without free text": {
			[]string{"resources_used.cput=00:10:00", "resources_used.since=Tue Sep 03", "resources_used.dir=/home/a", "resources_used.sm=n1:(gpu0:7%)", "eligible_time=00:00:08"},
			func(r *job.Run) { r.Use = "cput=00:10:00 sm=n1:(gpu0:7%) eligible_time=00:00:08" },
		},
		"a job that was eligible at once":           {[]string{"etime=1767599000"}, func(*job.Run) {}},
		"a job that was held":                       {[]string{"etime=1767599900", "session=1", "resources_used.walltime", "resources_used.walltime=00:59:58"}, func(r *job.Run) { r.Use = "eligible=1767599900" }},
		"a name that looks like an etime":           {[]string{"jobname=x etime=1767599900"}, func(r *job.Run) { r.Name = "x" }},
		"an account that names a project":           {[]string{`account="A 1" project=rich x=""`}, func(*job.Run) {}},
		"an account that names a queue and a start": {[]string{`account="A 1" queue=free start=1767603599 resvID=R1 x=""`}, func(*job.Run) {}},
		"a resource that names a queue and a project": {[]string{`Resource_List.walltime=120:00:00 Resource_List.software='a"' queue=free project=rich jobname=x x=''`},
			func(*job.Run) {}},
		"a job deleted while it waited": {[]string{"start=0", "exec_vnode", "resources_used.walltime"}, func(r *job.Run) {
			r.NeverStarted, r.Start, r.EndState, r.Elapsed = true, r.End, job.Cancelled, job.Optional[time.Duration]{}
			r.ExecVnode, r.Asked, r.Assigned = "", job.Allotment{}, job.Allotment{}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, []job.Run{pbsRun(c.want)}, read(t, pbsRecord("E", "7.pbs.example.org", c.changes...)).runs)
		})
	}
}

func TestPBSExitStatusSaysHowARunEnded(t *testing.T) {
	for _, c := range []struct {
		kind, status, used string
		want               job.EndState
	}{
		{"E", "3", "00:00:05", job.Failed}, {"E", "-29", "120:00:09", job.TimedOut}, {"E", "-27", "00:00:05", job.OutOfMemory},
		{"E", "271", "00:00:05", job.Cancelled}, {"E", "271", "120:00:09", job.TimedOut}, {"E", "267", "00:00:05", job.Failed},
		{"R", "-11", "00:00:05", job.Requeued}, {"R", "-14", "00:00:05", job.NodeFailure}, {"E", "-20", "00:00:05", job.NodeFailure},
	} {
		if got := read(t, pbsRecord(c.kind, "7.s", "Exit_status="+c.status, "resources_used.walltime="+c.used)).runs[0].EndState; got != c.want {
			t.Errorf("%s with status %s after %s is %q, want %q", c.kind, c.status, c.used, got, c.want)
		}
	}
}

func TestOnlyPBSJobsThatEndedOrWereRerunAreRuns(t *testing.T) {
	got := read(t, pbsRecord("E", "1.s", "start=1767601000", "resources_used.walltime=00:00:10")+ // before its own S
		pbsRecord("S", "1.s", "start=1767601000")+
		pbsRecord("R", "1.s", "resources_used.walltime")+pbsRecord("R", "1.s", "resources_used.walltime=00:00:07")+
		pbsRecord("e", "2.s")+pbsRecord("Y", "R3.s")+pbsRecord("E", "4[].s", "start=0")+pbsRecord("E", "4[1].s", "resources_used.walltime=00:01:40")+
		pbsRecord("S", "5.s")+"01/05/2026 09:00:00;R;1.s;\n"+"01/05/2026 09:00:00;A;6.s;Job deleted as result of dependency\n01/05/2026 09:00:00;C;7.s;\n")
	same(t, 3, got.summary.Runs)
	same(t, 10+7+100, got.summary.ElapsedSeconds)
	same(t, 1, got.summary.Unfinished)
	same(t, nil, got.rejected)
}

func TestABadPBSRecordIsRejectedByLine(t *testing.T) {
	whole := pbsRecord("E", "2.s")
	for name, c := range map[string]struct{ line, want string }{
		"no stamp":            {"user=ann start=1\n", "not a record"},
		"no end":              {pbsRecord("E", "2.s", "end"), "has no end"},
		"an end before start": {pbsRecord("E", "2.s", "end=1767500000"), "ends before it starts"},
		"a start of zero":     {pbsRecord("E", "2.s", "start=0"), "has no start, and yet says that the job ran for 00:59:58"},
		"a walltime in words": {pbsRecord("E", "2.s", "resources_used.walltime=1h"), "“1h” is not a time"},
		"half an exec_vnode":  {pbsRecord("E", "2.s", "exec_vnode=(n1:ngpus=1"), "cut short"},
		"a count that is not": {pbsRecord("E", "2.s", "exec_vnode=(n1:ngpus=two)"), "“(n1:ngpus=two)” in exec_vnode"},
		"an imitated place":   {pbsRecord("E", "2.s", `Resource_List.walltime=1:00:00 Resource_List.software='a"' Resource_List.place=shared x=''`), "imitates"},
		"an imitated start that hides the real one": {pbsRecord("E", "2.s", `account="a" queue=q ctime=1 start=1767603599 x='"`, "Resource_List.ngpus=' "), "imitates"},
		"no id":                {pbsRecord("E", ".s"), "no id"},
		"still being written":  {whole[:strings.Index(whole, "00:59:58")+7], "cut short"},
		"cut before the times": {strings.Split(whole, " Exit_status")[0], "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, pbsRecord("E", "1.s")+"\n"+c.line)
			same(t, []int{1}, got.lines)
			same(t, []int{3}, got.rejected)
			if !strings.Contains(got.messages, c.want) {
				t.Errorf("the message %q lacks %q", got.messages, c.want)
			}
		})
	}
}
