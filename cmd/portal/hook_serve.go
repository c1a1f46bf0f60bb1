package main

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/collector"
	"gpuportal/internal/hook/slurmhook"
)

const (
	// lookupTimeout ends a getent or sacctmgr that hangs. No job waits that long for one.
	lookupTimeout = 10 * time.Second
	// answerMargin is how much sooner than a command the service gives up on the portal, so that it can still say why.
	answerMargin = 5 * time.Second
)

type hookServeFlags struct {
	server serverFlag
	token  tokenFlag
	socket string
}

func newHookServeCommand() *cobra.Command {
	var f hookServeFlags
	cmd := &cobra.Command{
		Use:   "serve --server URL",
		Short: "Ask the portal on behalf of a login node's users, so that they need no token",
		Long: `Ask the portal on behalf of a login node's users, so that they need no token.

It listens on a Unix socket, which tells it who is calling. Slurm's filter needs it. On PBS and Slurm alike,
portal balance and portal jobs find it by themselves. It passes on only reads and questions about prices.

It takes a service token from --token-file or PORTAL_TOKEN. Keep that from the users, and make it on the portal's host:

  portal user token hook --scope hook --site SITE --days 366

The package runs it as gpuportal-hook.service, with the settings in /etc/gpuportal/hook.env.`,
		Example: `  portal hook serve --server https://portal.example.org --token-file /etc/gpuportal/hook.token`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	f.server.register(cmd)
	f.token.register(cmd)
	cmd.Flags().StringVar(&f.socket, "socket", slurmhook.DefaultSocket, "the `PATH` to listen at")
	return cmd
}

func (f *hookServeFlags) serve(cmd *cobra.Command) error {
	portal, err := f.server.remote()
	if err != nil {
		return err
	}
	token, err := f.token.read(cmd)
	if err != nil {
		return err
	}
	listener, err := slurmhook.Listen(cmd.Context(), f.socket)
	if err != nil {
		return fmt.Errorf("open the socket: %w", err)
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	log.Info("listening", "socket", f.socket, "portal", portal.String())
	return slurmhook.Serve(cmd.Context(), listener, slurmhook.Config{
		Portal: portal.base, Token: token, Run: collector.Runner(lookupTimeout), Log: log,
		Timeout: remoteTimeout - answerMargin,
	})
}
