package sender

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
)

// newSampleTransport returns a transport to an in-process go-httpbin, over pipes.
func newSampleTransport() *http.Transport {
	getServer := sync.OnceValue(func() *http.Server { return &http.Server{Handler: httpbin.New()} })
	return &http.Transport{DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			clientConn, serverConn := net.Pipe()
			// returns at once, and leaves the connection being served
			_ = getServer().Serve(&singleConnListener{conn: serverConn})
			return clientConn, nil
		}}
}

// singleConnListener is a listener that accepts conn and then fails.
type singleConnListener struct {
	conn     net.Conn
	accepted bool
}

func (l *singleConnListener) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, io.EOF
	}
	l.accepted = true
	return l.conn, nil
}

func (l *singleConnListener) Close() error   { return nil }
func (l *singleConnListener) Addr() net.Addr { return l.conn.LocalAddr() }
