//go:build unix

package chart

import (
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A wireProxy stands in for a managed service by changing what clients send to a real Postgres.
type wireProxy struct {
	// rewriteUser returns the role for a startup message's user, or false to refuse the connection.
	rewriteUser func(user string) (role string, ok bool)
	// newQueryRewriter returns the function that replaces each simple query of one connection.
	newQueryRewriter func() func(sql string) string
}

// start listens on loopback, and returns a URL like databaseURL that connects through the proxy.
func (p wireProxy) start(t *testing.T, databaseURL string) *url.URL {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	proxied, _ := url.Parse(databaseURL)
	target := proxied.Host
	proxied.Host = listener.Addr().String()
	proxied.RawQuery = "sslmode=disable"
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = p.serve(client, target) }() // the client reports a broken connection
		}
	}()
	return proxied
}

func (p wireProxy) serve(client net.Conn, target string) error {
	defer client.Close()
	// A client sends nothing after its startup message until it has a reply, so the backend buffers no more.
	first, err := pgproto3.NewBackend(client, client).ReceiveStartupMessage()
	if err != nil {
		return err
	}
	if startup, ok := first.(*pgproto3.StartupMessage); ok && p.rewriteUser != nil {
		startup.Parameters["user"], ok = p.rewriteUser(startup.Parameters["user"])
		if !ok {
			refusal := &pgproto3.ErrorResponse{Severity: "FATAL", Code: "XX000", Message: "Tenant or user not found"}
			return writeMessage(client, refusal)
		}
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return err
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	err = writeMessage(server, first)
	if err != nil {
		return err
	}
	if p.newQueryRewriter == nil {
		_, err = io.Copy(server, client)
		return err
	}
	rewriteQuery := p.newQueryRewriter()
	for err == nil {
		err = forwardMessage(server, client, rewriteQuery)
	}
	return err
}

// forwardMessage copies one message from client to server, and applies rewriteQuery if it is a simple query.
func forwardMessage(server io.Writer, client io.Reader, rewriteQuery func(string) string) error {
	const headerSize = 5 // the type, and a length that counts itself
	message := make([]byte, headerSize)
	_, err := io.ReadFull(client, message)
	if err != nil {
		return err
	}
	message = append(message, make([]byte, binary.BigEndian.Uint32(message[1:])-4)...)
	_, err = io.ReadFull(client, message[headerSize:])
	if err != nil {
		return err
	}
	if message[0] == 'Q' {
		sql := string(message[headerSize : len(message)-1])
		return writeMessage(server, &pgproto3.Query{String: rewriteQuery(sql)})
	}
	_, err = server.Write(message)
	return err
}

func writeMessage(w io.Writer, message pgproto3.Message) error {
	encoded, err := message.Encode(nil)
	if err != nil {
		return err
	}
	_, err = w.Write(encoded)
	return err
}
