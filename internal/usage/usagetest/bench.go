// Package usagetest holds what the benchmarks over a large ledger share.
package usagetest

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

const (
	users = 300
	span  = 180 * job.Day
)

const endRecord = "03/03/2025 09:00:00;E;%d.pbspl4;user=user%d group=s%d project=_pbs_project_default jobname=train queue=%s " +
	"ctime=%d qtime=%[5]d etime=%[5]d start=%[5]d exec_host=cab01/0*4 exec_vnode=%s Resource_List.mem=24gb Resource_List.ncpus=4 " +
	"Resource_List.nodect=1 Resource_List.place=%s Resource_List.select=%s Resource_List.walltime=08:00:00 session=560 end=%d " +
	"Exit_status=%d resources_used.cpupercent=98 resources_used.cput=00:10:00 resources_used.mem=7068kb resources_used.ncpus=4 " +
	"resources_used.vmem=10380kb resources_used.walltime=%s run_count=1%s\n"

// Log writes a PBS accounting log of Cabeus for the half year before until. One job in five holds two whole nodes.
// Its users are user0, user1 and so on, and each five of them share a project: s1000, s1001 and so on.
func Log(b *testing.B, runs int, until time.Time) (path string) {
	return writeLog(b, runs, until, func(int) string { return "" })
}

// MeasuredLog is Log with the mean of one GPU of each job, as Altair's hook writes it. One in seven sat idle.
func MeasuredLog(b *testing.B, runs int, until time.Time) (path string) {
	return writeLog(b, runs, until, func(id int) string {
		return fmt.Sprintf(" resources_used.GPU_smUtilization_average_per_node_gpu=cab01:(gpu0:%d%%)", id%7*15)
	})
}

func writeLog(b *testing.B, runs int, until time.Time, figures func(id int) string) (path string) {
	path = filepath.Join(b.TempDir(), "accounting")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 0)) //nolint:gosec // The same log every time.
	for id := range runs {
		user, host := random.IntN(users), 1+random.IntN(127)
		queue, status := [...]string{"gpu_normal", "gpu_normal", "gpu_devel"}[random.IntN(3)], random.IntN(10)/9
		end, length := until.Add(-span/time.Duration(runs)*time.Duration(runs-id)), time.Duration(1+random.IntN(7200))*time.Second
		place, selected := "free", "1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100"
		vnodes := fmt.Sprintf("(cab%02d[%d]:ncpus=4:ngpus=1:mem=25165824kb)", host, random.IntN(4))
		if id%5 == 0 {
			place, selected, vnodes = "scatter:excl", "2:ncpus=16:ngpus=4:mem=60gb:model=mil_a100", wholeNode(host)+"+"+wholeNode(host+1)
		}
		fmt.Fprintf(out, endRecord, 1_000_000+id, user, 1000+user/5, queue, end.Add(-length).Unix(), vnodes, place, selected, end.Unix(), status, job.FormatClock(length), figures(id))
	}
	// Or the system would be writing it out while the work is timed.
	if err := errors.Join(out.Flush(), file.Sync()); err != nil {
		b.Fatal(err)
	}
	return path
}

func wholeNode(host int) string {
	return strings.ReplaceAll("(H[0]:mem=62914560kb:ngpus=1:ncpus=16+H[1]:ngpus=1+H[2]:ngpus=1+H[3]:ngpus=1)", "H", fmt.Sprintf("cab%02d", host))
}

// Measure returns how long work takes, and the most megabytes that Go had from the system meanwhile.
func Measure(work func()) (seconds, megabytes float64) {
	runtime.GC()
	debug.FreeOSMemory()
	done, began := make(chan time.Duration), time.Now()
	go func() { work(); done <- time.Since(began) }()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		select {
		case took := <-done:
			return took.Seconds(), megabytes
		case <-time.After(20 * time.Millisecond):
			metrics.Read(samples)
			megabytes = max(megabytes, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/1e6)
		}
	}
}
