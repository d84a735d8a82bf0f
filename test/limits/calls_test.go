package limits

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

var callTrials = map[string]func(*trial){
	"request-size": func(r *trial) {
		r.postMCP(makeHelloCall(`"`+makeFiller(r.limit-200)+`"`)).Is(http.StatusOK, "Hello")
		r.postMCP(makeHelloCall("["+strings.Repeat("{},", r.limit/3-100)+"{}]")).Is(http.StatusOK, "Hello")
		r.postMCP(makeHelloCall(`"`+makeFiller(farFactor*r.limit)+`"`)).Is(http.StatusRequestEntityTooLarge, "exceeds")
	},
	"batch-size": func(r *trial) {
		batch := func(n int) string {
			return "[" + joinFormatted(n, `{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, ",") + "]"
		}
		r.postMCP(batch(r.limit)).Is(http.StatusOK, fmt.Sprintf(`"id":%d`, r.limit-1))
		r.postMCP(batch(50_000)).Is(http.StatusRequestEntityTooLarge, fmt.Sprint(r.limit, " messages"))
	},
	"stdio-message-size": func(r *trial) {
		run := func(padding int) (string, error) {
			cmd := r.newCommand("stdio")
			cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize",` +
				`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t"}}}` +
				"\n" + makeHelloCall(`"`+makeFiller(padding)+`"`) + "\n")
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		out, err := run(r.limit - 8192)
		requireNoError(r, err)
		r.assertContains(out, "Hello")
		out, _ = run(2 * r.limit)
		r.assertContains(out, "exceed")
	},
	"request-depth": func(r *trial) {
		r.postMCP(makeHelloCall(makeNestedJSON(r.limit-3))).Is(http.StatusOK, "Hello")
		r.postMCP(makeToolCall("hello", `{"name":`+makeNestedJSON(r.limit-3)+`}`, "0")).
			Is(http.StatusOK, "name must be of type string")
		r.postMCP(makeHelloCall(makeNestedJSON(r.limit))).Is(http.StatusBadRequest, "depth")
		r.postMCP(makeHelloCall(makeNestedJSON(mib))).Is(http.StatusBadRequest, "depth")
	},
	"argument-size": func(r *trial) {
		r.Call("hello", args{"name": strings.Repeat("😀", 100)})
		r.Refuses("hello", args{"name": makeFiller(mib)}, "name has", "the limit is 100")
		r.Call("query_data", args{"sql": "SELECT 1", "max_rows": 1000})
		r.Refuses("query_data", args{"sql": "SELECT 1", "max_rows": 1 << 50}, "max_rows", "0 to 1000")
	},
	"argument-count": func(r *trial) {
		fields := func(n int) string {
			return makeToolCall("request_approval", `{"title":"t","fields":[`+strings.Repeat("{},", n-1)+"{}]}", "0")
		}
		r.postMCP(fields(r.limit-5)).Is(http.StatusOK, "fields has", "the limit is 50")
		r.postMCP(fields(1_300_000)).Is(http.StatusOK, fmt.Sprint(r.limit, " names and values"))
	},
	"result-size": func(r *trial) {
		r.Call("query_data", args{"sql": fmt.Sprintf("SELECT repeat('x', %d)", r.limit-1000)}).
			Says(makeFiller(r.limit - 1000))
		truncated := r.Call("query_data", args{"sql": "SELECT repeat('x', 50000) FROM generate_series(1, 200)"})
		truncated.Says("[Cut")
		if len(truncated.Text) > r.limit {
			r.Errorf("the result has %d characters", len(truncated.Text))
		}
	},
	"call-timeout": func(r *trial) {
		stall := func(seconds int) {
			conn, err := pgx.Connect(r.Context(), r.database)
			requireNoError(r, err)
			_, err = conn.Exec(r.Context(), "BEGIN; LOCK chart.charts")
			requireNoError(r, err)
			time.AfterFunc(time.Duration(seconds)*time.Second, func() { _ = conn.Close(r.Context()) })
		}
		stall(r.limit - 2)
		r.Call("get_chart", nil)
		stall(r.limit + 2)
		r.Refuses("get_chart", nil, "time limit")
	},
	"call-rate": func(r *trial) {
		r.startAndConnect(fmt.Sprint("PORTHOLE_RATE_LIMIT=", r.limit))
		r.assertRateLimit("hello", r.limit)
	},
	"card-call-rate": func(r *trial) {
		r.startAndConnect("PORTHOLE_RATE_LIMIT=1")
		r.assertRateLimit("get_time", r.figures[1])
		time.Sleep(time.Second) // for the calls that follow each trial
	},
	"request-header-size": func(r *trial) {
		r.Send(http.MethodGet, "/healthz", "", "X-Padding", makeFiller(r.limit-500)).Is(http.StatusOK)
		r.Send(http.MethodGet, "/healthz", "", "X-Padding", makeFiller(2*r.limit)).
			Is(http.StatusRequestHeaderFieldsTooLarge)
	},
	"request-read-timeout": func(r *trial) {
		sendSlowHeaders := func(pause int) string {
			conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
			requireNoError(r, err)
			defer conn.Close()
			fmt.Fprint(conn, "GET /healthz HTTP/1.0\r\n")
			time.Sleep(time.Duration(pause) * time.Second)
			fmt.Fprint(conn, "\r\n")
			text, _ := io.ReadAll(conn)
			return string(text)
		}
		r.assertContains(sendSlowHeaders(r.limit-2), "200 OK")
		if late := sendSlowHeaders(r.limit + 2); late != "" {
			r.Errorf("late headers got %q", late)
		}
	},
}

// makeToolCall returns a JSON-RPC request. padding is any JSON value, which the server ignores.
func makeToolCall(tool, arguments, padding string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` +
		arguments + `,"_meta":{"padding":` + padding + `}}}`
}

func makeHelloCall(padding string) string { return makeToolCall("hello", "{}", padding) }

func (r *trial) postMCP(message string) apptest.Page {
	return r.Send(http.MethodPost, "/mcp", message, "Content-Type", "application/json", "Accept",
		"application/json, text/event-stream")
}

// assertRateLimit checks that the first perMinute calls succeed, and that a later one is rejected.
func (r *trial) assertRateLimit(tool string, perMinute int) {
	for i := range farFactor * perMinute {
		if reply := r.Try(tool, nil); reply.IsError {
			reply.Says(fmt.Sprint(perMinute, " calls a minute"), "Try again in")
			if i < perMinute {
				r.Errorf("call %d was rejected", i+1)
			}
			return
		}
	}
	r.Error("no call was rejected")
}
