package private

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

const outsideServerAdvice = "Or set DATABASE_URL to use a server elsewhere"

// These match scripts/ensure-installed.
var installCommands = []struct {
	manager   string
	arguments string
}{
	{"apt-get", "install -y postgresql"},
	{"dnf", "install -y postgresql-server"},
	{"pacman", "-S --needed --noconfirm postgresql"},
	{"apk", "add postgresql"},
	{"zypper", "--non-interactive install postgresql-server"},
	{"brew", "install postgresql@17"},
}

func notInstalledError() error {
	for _, install := range installCommands {
		if _, err := exec.LookPath(install.manager); err != nil {
			continue
		}
		command := install.manager + " " + install.arguments
		if os.Geteuid() != 0 && install.manager != "brew" {
			command = "sudo " + command
		}
		return fmt.Errorf("the PostgreSQL server is not installed. Install it with:\n\n    %s\n\n%s", command, outsideServerAdvice)
	}
	return fmt.Errorf("the PostgreSQL server is not installed. Install version %d or later (https://www.postgresql.org/download/) "+
		"and put its bin directory on PATH. %s", oldestMajor, outsideServerAdvice)
}

func tooOldError(found installation) error {
	return fmt.Errorf("%s holds PostgreSQL %d, and the portal needs %d or later (https://www.postgresql.org/download/). %s",
		found.dir, found.major, oldestMajor, outsideServerAdvice)
}

func otherVersionError(dir dataDir, dataMajor int, found installation) error {
	if dataMajor > found.major {
		return fmt.Errorf("%s holds data of PostgreSQL %d, and the newest on this machine is %d. Data cannot go back a "+
			"version: install PostgreSQL %[2]d", dir, dataMajor, found.major)
	}
	const steps = `%[1]s holds data of PostgreSQL %[2]d, and this machine has PostgreSQL %[3]d. Nothing was changed.
Install PostgreSQL %[2]d beside it, and the portal will carry on with that. To upgrade the data after that, stop the
portal and run these, with OLD set to the bin directory of PostgreSQL %[2]d:

    mv %[4]s %[5]s
    install -d -m 700 %[6]s%[4]s
    cd %[4]s
    %[7]s%[8]s -D . --username=%[10]s --auth-local=trust --auth-host=reject --encoding=UTF8 --locale=C --data-checksums
    %[7]s%[9]s -b "$OLD" -d %[5]s -D . --username=%[10]s --socketdir=/tmp

Delete %[5]s once the portal has started with its data`
	var ownedBy, runAs string
	if info, err := os.Stat(dir.cluster()); err == nil && !ownerOf(info).isSelf() {
		owner := ownerOf(info)
		ownedBy = fmt.Sprintf("-o %d -g %d ", owner.uid, owner.gid)
		runAs = runAsPrefix(owner)
	}
	return fmt.Errorf(steps, dir, dataMajor, found.major, quote(dir.cluster()), quote(dir.cluster()+"-"+strconv.Itoa(dataMajor)),
		ownedBy, runAs, quote(found.path("initdb")), quote(found.path("pg_upgrade")), role)
}

// runAsPrefix avoids sudo on Linux, where root often lacks it.
func runAsPrefix(owner account) string {
	if runtime.GOOS == "linux" {
		return "runuser -u " + quote(owner.String()) + " -- "
	}
	return "sudo -u " + quote(owner.String()) + " "
}

// quote makes a word safe to paste into a shell.
func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word)
	}
	return quoted
}
