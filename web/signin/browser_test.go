package signin_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestSigningInInChromium(t *testing.T) {
	_, withProvider := startProvider(t)
	portal, tab := webtest.Start(t, withProvider, func(c *web.Config) { c.Demo = true }), browsertest.Open(t)
	tab.Go(portal.URL + link.ForgotPassword)
	tab.Inspect("forgot")
	tab.Go(portal.URL + link.Profile)
	tab.Inspect("signin")

	tab.DisableScripts()
	tab.Follow("main a.primary")
	tab.Expect("main", "You use single sign-on")
	tab.Click(".who summary")
	tab.Follow(".who button")
	tab.Expect(".flash", "You have signed out.")
	tab.Follow("button[value=demo-admin]")
	tab.Expect("h1", "Admin")
}

func TestTypingIsKeptThroughSingleSignOnInChromium(t *testing.T) {
	_, withProvider := startProvider(t)
	portal, tab := webtest.Start(t, withProvider), browsertest.Open(t)
	portal.SetLatency(50 * time.Millisecond)
	tab.Go(portal.URL + link.ThenTo(link.SingleSignOn, link.ForSite(link.RequestProject, "cabeus")))
	const reasons = "A larger model.\nIt needs \"more\" <memory>."
	tab.Type("[name=title]", "Protein folding")
	tab.Type("[name='amount in SBU']", "500")
	tab.Type("[name=justification]", reasons)
	portal.Advance(account.SessionLife)
	tab.Follow("main form button.primary")
	tab.Follow("main a.primary")
	tab.Expect("main dl", reasons)
	tab.Inspect("kept-request")
	tab.Follow("#kept button")
	tab.Expect("main", reasons)
	tab.Expect(".flash", "request")

	// Save in the builder leads to an address that holds the whole job. Random text is the hardest to fit into cookies.
	random, command := rand.New(rand.NewPCG(1, 2)), "echo "
	for len(command) < builder.MaxCode-20 {
		command += strconv.FormatUint(random.Uint64(), 36) + string(rune('A'+random.IntN(26))) + "/"
	}
	tab.Go(portal.URL + link.Builder("cabeus"))
	tab.Set("[name="+string(builder.KeyCommand)+"]", command)
	portal.Advance(account.SessionLife)
	tab.Follow("#save")
	tab.Follow("main a.primary")
	tab.Type("main [name=name]", "long")
	tab.Follow("main form button")
	tab.Expect("#script", command)
}
