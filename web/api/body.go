package api

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"gpuportal/internal/job"
)

// posting describes a POST, and refuses its body above a size, unread if its length is declared.
// Left to itself, huma reads up to the limit first, and answers 500 to a body that is cut short.
func (s section) posting(op huma.Operation, most job.Size, advice string) huma.Operation {
	tooLarge := strings.TrimSpace(fmt.Sprintf("The request is over the portal's limit of %s. %s", most, advice))
	op.Method, op.MaxBodyBytes = http.MethodPost, int64(most)
	op.Middlewares = append(op.Middlewares, func(ctx huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(ctx)
		if r.ContentLength > int64(most) {
			_ = huma.WriteErr(s.api, ctx, http.StatusRequestEntityTooLarge, tooLarge)
			return
		}
		body, err := readBody(w, r, int64(most))
		_, over := errors.AsType[*http.MaxBytesError](err)
		switch {
		case over:
			_ = huma.WriteErr(s.api, ctx, http.StatusRequestEntityTooLarge, tooLarge)
		case errors.Is(err, errEncoding):
			_ = huma.WriteErr(s.api, ctx, http.StatusUnsupportedMediaType, "The request's body must be plain, or compressed with gzip.")
		case err != nil:
			_ = huma.WriteErr(s.api, ctx, http.StatusBadRequest, "The request's body did not arrive whole.")
		case listItems(body) > mostListItems:
			_ = huma.WriteErr(s.api, ctx, http.StatusRequestEntityTooLarge,
				fmt.Sprintf("The request's lists are over the portal's limit of %s items in all.", job.Number(mostListItems)))
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			next(ctx)
		}
	})
	return op
}

var errEncoding = errors.New("unknown Content-Encoding")

// readBody holds a compressed body to the limit both as it is sent and as it comes out.
func readBody(w http.ResponseWriter, r *http.Request, most int64) ([]byte, error) {
	body := http.MaxBytesReader(w, r.Body, most)
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
		return io.ReadAll(body)
	case "gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(http.MaxBytesReader(w, unzipped, most))
	}
	return nil, errEncoding
}

// mostListItems bounds the memory of a body once it is decoded, when three bytes of JSON may become a whole job.
const mostListItems = 1_000_000

// listItems counts the items of all the lists in some JSON, without decoding them. It stops past the limit.
func listItems(body []byte) int {
	var items int
	var open []byte
	inString := false
	for i := 0; i < len(body) && items <= mostListItems; i++ {
		switch c := body[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{':
			open = append(open, c)
		case c == '[':
			open = append(open, c)
			items++
		case len(open) == 0:
		case c == '}' || c == ']':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	return items
}
