//go:build slurm

package slurmlab

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/collector"
	"gpuportal/internal/hook/slurmhook"
)

// installedFilter is the submit filter with its service, as on a login node.
type installedFilter struct {
	socket string
	// stopService ends the service, and removes its socket.
	stopService func()
}

// installFilter makes sbatch, salloc and srun ask a portal about the lab's jobs until the test ends. The token has the scope hook.
func installFilter(t testing.TB, portalURL, token string) installedFilter {
	t.Helper()
	address, err := url.Parse(portalURL)
	if err != nil {
		t.Fatal(err)
	}
	socket := installFilterAlone(t)
	ctx, cancel := context.WithCancel(t.Context())
	listener, err := slurmhook.Listen(ctx, socket)
	if err != nil {
		t.Fatal(err)
	}
	config := slurmhook.Config{Portal: address, Token: token, Run: collector.Runner(time.Minute), Timeout: time.Minute, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	ended := make(chan error)
	go func() { ended <- slurmhook.Serve(ctx, listener, config) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return installedFilter{socket, stop}
}

// installFilterAlone returns the socket that the filter will call. Only commands read the copy of slurm.conf that names it.
func installFilterAlone(t testing.TB) (socket string) {
	t.Helper()
	login, err := os.MkdirTemp(dir, "login") //nolint:usetesting // Only root could enter t.TempDir.
	if err != nil {
		t.Fatal(err)
	}
	// The name shows that a path stays text in Lua and in the shell.
	socket = filepath.Join(login, `it's "a" \$(hook) ]].sock`)
	var filter strings.Builder
	conf := inDir("Include $DIR/slurm.conf\nCliFilterPlugins=lua\n")
	err = errors.Join(
		os.Chmod(login, 0o755),
		slurmhook.Filter{Site: lab.ID, Socket: socket}.Write(&filter),
		os.WriteFile(filepath.Join(login, "cli_filter.lua"), []byte(filter.String()), 0o644),
		os.WriteFile(filepath.Join(login, "slurm.conf"), []byte(conf), 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_CONF", filepath.Join(login, "slurm.conf"))
	return socket
}
