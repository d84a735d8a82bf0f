package explorer

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
)

// The tests that need the approval app too are in cmd/porthole.

func TestWriteIsNotRepeatedAfterAnHTTP2Reset(t *testing.T) {
	t.Parallel()
	var requestCount atomic.Int32
	api := httptest.NewUnstartedServer(nil)
	api.EnableHTTP2 = true
	api.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn,
		http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		frames := http2.NewFramer(conn, conn)
		for err := frames.WriteSettings(); err == nil; {
			var frame http2.Frame
			if frame, err = frames.ReadFrame(); err == nil && frame.Header().Type == http2.FrameHeaders &&
				requestCount.Add(1) == 1 {
				err = frames.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeProtocol)
			} else if requestCount.Load() > 1 {
				return
			}
		}
	}}
	api.StartTLS()
	defer api.Close()
	s := startWithSender(t, func(s *sender.Sender) {
		s.Private.TLSClientConfig = api.Client().Transport.(*http.Transport).TLSClientConfig
	})
	addConnection(t, s, api.URL, connection.Allow)

	s.Call("send_write_request", args{"url": api.URL, "method": "DELETE"}).Says(": failed.", "may have taken effect")
	if n := requestCount.Load(); n != 1 {
		t.Errorf("the write arrived %d times", n)
	}
}
