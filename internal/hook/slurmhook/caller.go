package slurmhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"gpuportal/internal/scheduler/query"
)

type connectionKey struct{}

func withConnection(ctx context.Context, connection net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, connection)
}

// caller names the user who opened a request's connection. The kernel gives the id as this process knows it, so root
// in a user's own container is that user. The real root is a user like any other.
func (s *service) caller(ctx context.Context) (string, error) {
	connection, ok := ctx.Value(connectionKey{}).(*net.UnixConn)
	if !ok {
		return "", errors.New("the connection is not to a Unix socket")
	}
	uid, err := peerUID(connection)
	if err != nil {
		return "", err
	}
	name, err := s.names.get(ctx, strconv.FormatUint(uint64(uid), 10))
	if err != nil {
		return "", fmt.Errorf("no name was found for user id %d: %w", uid, err)
	}
	return name, nil
}

// findName runs getent, since os/user reads only /etc/passwd in a program built without cgo, and so misses LDAP's users.
func (s *service) findName(ctx context.Context, uid string) (string, error) {
	entry, err := s.Run(ctx, "getent", "passwd", uid)
	name, _, _ := strings.Cut(string(entry), ":")
	return name, err
}

// findDefaultAccount returns "" for a user whom Slurm's database does not have.
func (s *service) findDefaultAccount(ctx context.Context, user string) (string, error) {
	listed, err := s.Run(ctx, "sacctmgr", "-nP", "show", "user", "where", "name="+user, "format=User,DefaultAccount")
	if errors.Is(err, query.ErrSilent) {
		return "", nil
	}
	for row := range strings.Lines(string(listed)) {
		name, account, _ := strings.Cut(strings.TrimSpace(row), "|")
		if strings.EqualFold(name, user) {
			return account, nil
		}
	}
	return "", err
}
