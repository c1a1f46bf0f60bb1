package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"gpuportal/internal/account/sso"
	"gpuportal/internal/job"
	"gpuportal/internal/mail"
	"gpuportal/web"
)

// settings returns the part of the configuration that comes from the environment.
func (f *serveFlags) settings(logTo io.Writer) (c web.Config, err error) {
	c.Demo = f.database.demo
	var faults [9]error
	faults[0] = errors.Join(misspeltSettings(os.Environ()), idleSettings(os.Getenv))
	c.URL, faults[1] = portalURL()
	c.Closed, faults[2] = switchSetting("PORTAL_CLOSED")
	c.LogRequests, faults[3] = switchSetting("PORTAL_LOG_REQUESTS")
	c.Log, faults[4] = logger(logTo)
	c.RateLimit, faults[5] = rateLimit()
	c.TrustedProxies, faults[6] = trustedProxies()
	c.Mail, faults[7] = mail.FromEnvironment(os.Getenv)
	c.Provider, faults[8] = sso.FromEnvironment(os.Getenv)
	reachesOut := c.Mail != nil || c.Provider != nil
	switch err := errors.Join(faults[:]...); {
	case err != nil:
		return c, err
	case reachesOut && c.URL == "":
		return c, errors.New("mail and single sign-on need PORTAL_URL, the address at which people reach the portal")
	case reachesOut && f.exposeDemo:
		return c, errors.New("anyone can be an admin of an exposed demo, so it takes neither PORTAL_SMTP_URL nor PORTAL_OIDC_ISSUER")
	}
	return c, f.checkDemoAddress()
}

func (f *serveFlags) checkDemoAddress() error {
	if f.exposeDemo && !f.database.demo {
		return errors.New("--expose-demo goes with --demo")
	}
	if !f.database.demo || f.exposeDemo {
		return nil
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if !address.IP.IsLoopback() {
		return fmt.Errorf("the demo lets anyone in as an admin, and %s is not a loopback address; add --expose-demo if you mean that", f.listen)
	}
	return nil
}

var plainPath = regexp.MustCompile(`^(/\w[\w.-]*)*$`)

func portalURL() (string, error) {
	setting := strings.TrimSuffix(os.Getenv("PORTAL_URL"), "/")
	if setting == "" {
		return "", nil
	}
	u, err := url.Parse(setting)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || !plainPath.MatchString(u.Path) ||
		!strings.EqualFold(setting, u.Scheme+"://"+u.Host+u.Path) {
		return "", errors.New("PORTAL_URL must be a scheme, a host and any plain path, such as https://portal.example.org or https://example.org/gpu")
	}
	return u.Scheme + "://" + u.Host + u.Path, nil
}

func switchSetting(name string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(os.Getenv(name), "false"))
	if err != nil {
		return false, errors.New(name + " must be true or false")
	}
	return on, nil
}

func logger(out io.Writer) (*slog.Logger, error) {
	switch os.Getenv("PORTAL_LOG_FORMAT") {
	case "", "text":
		return slog.New(slog.NewTextHandler(out, nil)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(out, nil)), nil
	}
	return nil, errors.New("PORTAL_LOG_FORMAT must be text or json")
}

const defaultRateLimit = "3000"

func rateLimit() (int, error) {
	limit, err := strconv.Atoi(cmp.Or(os.Getenv("PORTAL_RATE_LIMIT"), defaultRateLimit))
	if err != nil || limit < 0 {
		return 0, errors.New("PORTAL_RATE_LIMIT must be a number of requests a minute, or 0 for no limit")
	}
	return limit, nil
}

func trustedProxies() ([]string, error) {
	var networks []string
	for text := range strings.FieldsSeq(strings.ReplaceAll(os.Getenv("PORTAL_TRUSTED_PROXIES"), ",", " ")) {
		network, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("PORTAL_TRUSTED_PROXIES takes addresses and networks such as 10.0.0.0/8, and %s is neither", job.Quote(text))
		}
		networks = append(networks, network.String())
	}
	return networks, nil
}
