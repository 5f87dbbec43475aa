// Package httpsonly keeps tokens and questions from crossing a network unencrypted.
package httpsonly

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
)

// ErrRefused is an http address that is not on this machine.
var ErrRefused = errors.New("plain http to another machine can be read and changed on the way")

// Parse reads an http or https address with a host. It gives no error, since the parser's would quote the address.
func Parse(text string) (address *url.URL, ok bool) {
	address, err := url.Parse(text)
	return address, err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// Check refuses plain http beyond loopback, unless the user has allowed it.
func Check(address *url.URL, allowed bool, remedy string) error {
	if allowed || address.Scheme != "http" || isLoopback(address.Hostname()) {
		return nil
	}
	return Refusal(remedy)
}

// Refusal says how to allow it, in the words of remedy. It quotes no address, which may hold a secret.
func Refusal(remedy string) error {
	return fmt.Errorf("%w; use https, or %s if you trust the network", ErrRefused, remedy)
}

// isLoopback takes no other spelling of localhost, since net/http would send that through a proxy.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && ip.IsLoopback())
}
