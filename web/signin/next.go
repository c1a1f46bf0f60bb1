package signin

import (
	"compress/flate"
	"io"
	"net/http"
	"strconv"
	"strings"

	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// The address to return to may hold a whole job. It waits in cookies, where the identity provider does not see it.
// Browsers take 4 kB in each, and proxies limit them all together, so it is compressed and then cut up.
const (
	pieceSize  = 2800
	mostPieces = 8
)

func pieceCookie(number int) ui.Cookie { return ui.Cookie("sign_on_next_" + strconv.Itoa(number)) }

func keepNext(w http.ResponseWriter, r *http.Request, next string) {
	var packed strings.Builder
	packer, _ := flate.NewWriter(&packed, flate.BestCompression) // Neither the level nor writing to memory can fail.
	_, _ = io.WriteString(packer, next)
	_ = packer.Close()
	rest := packed.String()
	for number := 0; rest != "" && number < mostPieces; number++ {
		size := min(len(rest), pieceSize)
		pieceCookie(number).Set(w, r, rest[:size], attemptLife)
		rest = rest[size:]
	}
}

// takeNext returns nothing if a piece is missing. Pieces left from an earlier, longer address lie past the end, and are not read.
func takeNext(w http.ResponseWriter, r *http.Request) string {
	var packed strings.Builder
	for number := range mostPieces {
		piece := pieceCookie(number).Get(r)
		if piece != "" {
			packed.WriteString(piece)
			pieceCookie(number).Clear(w, r)
		}
	}
	next, err := io.ReadAll(io.LimitReader(flate.NewReader(strings.NewReader(packed.String())), http.DefaultMaxHeaderBytes))
	if err != nil {
		return ""
	}
	return link.Local(string(next))
}
