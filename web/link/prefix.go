package link

import (
	"context"
	"strings"
)

type prefixKey struct{}

// Under returns a context in which the portal is served under a path, such as /gpu.
func Under(ctx context.Context, prefix string) context.Context {
	return context.WithValue(ctx, prefixKey{}, prefix)
}

// To returns an address as a browser needs it, with the portal's path prefix. Every link, form and redirect goes through it.
// An address on another host, or within the page, stays as it is.
func To(ctx context.Context, address string) string {
	prefix, _ := ctx.Value(prefixKey{}).(string)
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") {
		return address
	}
	return prefix + address
}
