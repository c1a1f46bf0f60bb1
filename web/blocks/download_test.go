package blocks_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
)

func TestTheBlocksAreDownloaded(t *testing.T) {
	f := start(t)
	f.record("2027-02-10", "2027-02-11")
	f.Import(site, around)
	pi := f.Login("pi")
	pi.Get(pi.Get(link.Blocks(f.Project.ID)).Page.Find(".downloads a").AttrOr("href", "/none")).
		Want(http.StatusOK, "train,u-p6e-gb200x72,1,72,2027-02-10T", ",USD,18000,432,1728")
}
