package build_test

import (
	"net/http"
	"testing"
	"time"

	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAShorterLimitToStartNowSaysThatEarlierRunsWouldNotHaveFitted(t *testing.T) {
	p := spendtest.Start(t).Fill()
	run := p.OnWholeNodes(40, 1)
	run.Start = run.End.Add(-5 * time.Hour)
	p.Add(run)
	occupy(t, p, 1, 4, 0, 2)
	expectTexts(t, p.Login("cat").Get(cabeus+"?v=1&hw=mil_a100&gpus=4&time=8h&name=tune"), map[string]string{
		"#offer .hint strong": "Your last completed run would not have finished in 3 h 40 min.",
	})
}

func TestTheLikelyCostComesFromOnesOwnRunsOfThatName(t *testing.T) {
	p := spendtest.Start(t).Fill()
	longer, others := p.OnWholeNodes(41, 1), p.OnWholeNodes(42, 1)
	longer.Start, others.User = longer.End.Add(-3*time.Hour), "max"
	p.Add(p.OnWholeNodes(40, 1), longer, others)
	const job = cabeus + "?v=1&hw=mil_a100&gpus=4&time=8h&name="
	const likely = "Your last 2 completed runs of “tune” took 2 h to 3 h, so this would likely cost about 113.58 SBU. You pay for the time that it really runs."
	cat := p.Login("cat")
	for _, c := range []struct {
		client     *webtest.Client
		name, want string
	}{
		{cat, "tune", likely}, {cat, "tun", ""}, {cat, "t%25", ""}, {cat, "tune%00%ff", ""}, {cat, "", ""},
		{cat, "tune&expect=1h", "Likely 37.86 SBU, if it ends after 1 h."},
		{p.Login("ann"), "tune", ""}, {p.As(p.PortalAdmin("root")), "tune", ""}, {p.As(nil), "tune", ""},
	} {
		if got := c.client.Get(job + c.name).Want(http.StatusOK).Text("#likely"); got != c.want {
			t.Errorf("%q gives %q, want %q", c.name, got, c.want)
		}
	}

	t.Run("typing does not wait for a slow database, nor pile lookups on it", func(t *testing.T) {
		cat.Get(job + "t")
		cat.Header.Set("HX-Target", "builder")
		lock := spendtest.Must(p.DB.Pool.Begin(t.Context()))
		spendtest.Must(lock.Exec(t.Context(), "LOCK TABLE runs"))
		before := p.DB.Pool.Stat().AcquiredConns()
		for _, name := range []string{"tu", "tun", "tune"} {
			cat.Get(job+name).Want(http.StatusOK, "302.88")
		}
		if waiting := p.DB.Pool.Stat().AcquiredConns() - before; waiting > 1 {
			t.Errorf("%d lookups are waiting", waiting)
		}
		spendtest.Must(0, lock.Rollback(t.Context()))
		webtest.Eventually(t, "the likely cost", func() bool { return cat.Get(job+"tune").Text("#likely") == likely })
	})

	t.Run("nor need one", func(*testing.T) {
		p.DB.Pool.Close()
		cat.Get(job+"tune").Want(http.StatusOK, likely)
		cat.Get(job+"other").Want(http.StatusOK, "302.88")
	})
}
