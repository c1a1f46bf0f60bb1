package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/web/spend/spendtest"
)

// slurmStandIn has the one account kept, and writes each change that it is asked for to a file beside itself.
const slurmStandIn = `#!/bin/sh
case "${0##*/} $*" in
"scontrol show config") printf 'AccountingStorageEnforce = associations,limits\nAccountingStorageType = accounting_storage/slurmdbd\nClusterName = Lab\n' ;;
scontrol*) echo PartitionName=gpu ;;
*"show qos"*) echo 'normal||' ;;
*"show associations"*) printf 'Account|User\nroot|\nkept|\n' ;;
sacctmgr*) echo "$*" | tee -a "$0.log" ;;
esac
`

func TestSyncPrintsItsCommandsAndRunsThemOnlyWhenAsked(t *testing.T) {
	p := spendtest.Start(t)
	p.AddProject("aws-pcs", "p1")
	bin := t.TempDir()
	for _, name := range []string{"scontrol", "sacctmgr", "squeue"} {
		must(0, os.WriteFile(filepath.Join(bin, name), []byte(slurmStandIn), 0o700))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("PORTAL_URL", p.URL)
	token := filepath.Join(bin, "token")
	must(0, os.WriteFile(token, []byte(p.Token(nil, account.ReadProjects)), 0o600))
	sync := func(args ...string) (printed, said, ran string) {
		var out, errs strings.Builder
		root := newRootCommand()
		root.SetOut(&out)
		root.SetErr(&errs)
		root.SetArgs(append([]string{"sync", "--token-file", token}, args...))
		if err := root.ExecuteContext(t.Context()); err != nil {
			errs.WriteString("failed: " + err.Error())
		}
		log, _ := os.ReadFile(filepath.Join(bin, "sacctmgr.log"))
		return out.String(), errs.String(), string(log)
	}

	const add = "-i add account Names=p1 Clusters=lab Parent=kept\n"
	printed, said, ran := sync("--site=aws-pcs", "--parent=kept")
	if printed != "# New projects\nsacctmgr "+add || ran != "" || !strings.Contains(said, "the sync would stop 1 project.\nNothing was changed.") {
		t.Errorf("it printed %q, said %q and ran %q", printed, said, ran)
	}
	if _, said, ran := sync("--site=aws-pcs", "--parent=kept", "--apply"); ran != add || strings.Contains(said, "failed") {
		t.Errorf("with --apply, it said %q and ran %q", said, ran)
	}
	for args, want := range map[string]string{
		"--apply":                "failed: give --site",
		"--site=cabeus --apply":  "failed: cabeus runs PBS, where the submit hook checks members and funds",
		"--site=nowhere --apply": "There is no site",
	} {
		if _, said, ran := sync(strings.Fields(args)...); !strings.Contains(said, want) || ran != add {
			t.Errorf("with %s, it said %q and ran %q, want %q", args, said, ran, want)
		}
	}
}
