package sender

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/outbound"
)

// describeError returns a message for the user on why a request to u got no response.
func describeError(err error, u *url.URL) string {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("The TLS certificate of %s is not trusted: %.300v.", u.Host, certificate.Err)
	}
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, outbound.ErrSelf), errors.Is(err, outbound.ErrPrivate):
		return connection.DescribeBlockedAddress(err, u)
	case errors.Is(err, context.Canceled):
		return "The call was cancelled before there was a response."
	case isDNS && !dnsErr.IsNotFound:
		return fmt.Sprintf("DNS gave no answer for %s. Check the name, and the network of Porthole's server.",
			u.Hostname())
	case isDNS:
		return fmt.Sprintf("The name %s could not be found in DNS. Check its spelling.", u.Hostname())
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("%s did not answer within %.0f seconds.", u.Host, exchange.SendTimeout.Seconds())
	case errors.Is(err, syscall.ECONNREFUSED):
		return u.Host + " refused the connection. Check the port, and that the server is running."
	case isNotTLS:
		return u.Host + " does not speak TLS. Try http:// in place of https://."
	case strings.Contains(err.Error(), "tls: "): // crypto/tls has no type for most of its errors
		return fmt.Sprintf("The TLS handshake with %s failed: %s.", u.Host, httpmsg.Abbreviate(err.Error(), 300))
	case strings.Contains(err.Error(), "response headers exceeded"),
		strings.Contains(err.Error(), "header list larger"):
		return fmt.Sprintf("%s answered, but its headers are over the limit of %d KiB.", u.Host,
			outbound.MaxHeaders>>10)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return u.Host + " closed the connection without answering."
	}
	return fmt.Sprintf("The connection to %s failed: %s.", u.Host, httpmsg.Abbreviate(err.Error(), 300))
}
