//go:build !linux

package slurmhook

import (
	"errors"
	"net"
)

func peerUID(*net.UnixConn) (uint32, error) {
	return 0, errors.New("the service knows its callers only on Linux")
}
