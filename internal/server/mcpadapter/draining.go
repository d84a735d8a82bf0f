package mcpadapter

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const drainPollInterval = 5 * time.Millisecond

// A DrainingTransport waits for in-flight calls to respond before it reports the end of its input.
// The SDK would cancel those calls and drop their responses.
type DrainingTransport struct {
	Transport mcp.Transport
	Shutdown  context.Context // when it ends, so does the input
	OnDrain   func()          // called when the input has ended
	Timeout   time.Duration   // the longest wait for in-flight calls
}

// Connect implements [mcp.Transport].
func (t *DrainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &drainingConnection{Connection: connection, transport: t}, nil
}

type drainingConnection struct {
	mcp.Connection
	transport *DrainingTransport
	inFlight  sync.Map // a set of jsonrpc.ID
}

func (c *drainingConnection) Read(context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(c.transport.Shutdown)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.inFlight.Store(request.ID, nil)
	}
	if err != nil {
		c.drainCalls()
	}
	return message, err
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.inFlight.Delete(response.ID)
	}
	return c.Connection.Write(ctx, message)
}

func (c *drainingConnection) drainCalls() {
	c.transport.OnDrain()
	deadline := time.Now().Add(c.transport.Timeout)
	for c.hasCallsInFlight() && time.Now().Before(deadline) {
		time.Sleep(drainPollInterval)
	}
}

func (c *drainingConnection) hasCallsInFlight() bool {
	for range c.inFlight.Range {
		return true
	}
	return false
}
