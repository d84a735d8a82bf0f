package limits

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const largestBody = 10 * mib

var explorerTrials = map[string]func(*trial){
	"api-url-length": func(r *trial) {
		url := r.addMockAPI(respondWith("{}")) + "/"
		r.Call("send_request", args{"url": url + makeFiller(r.limit-len(url))}).Says("200 OK")
		r.Refuses("send_request", args{"url": url + makeFiller(mib)}, "URL", fmt.Sprint(r.limit))
	},
	"api-request-headers": func(r *trial) {
		url := r.addMockAPI(respondWith("{}"))
		request := func(n int) args {
			return args{"url": url, "headers": []args{{"name": "X", "value": makeFiller(n)}}}
		}
		r.Call("send_request", request(r.limit-100)).Says("200 OK")
		r.Refuses("send_request", request(mib), "headers", "limit")
	},
	"api-timeout": func(r *trial) {
		url := r.addMockAPI(func(w http.ResponseWriter, req *http.Request) {
			fmt.Fprint(w, "the start")
			_ = http.NewResponseController(w).Flush()
			select {
			case <-req.Context().Done():
			case <-time.After(time.Duration(parsePathNumber(req)) * time.Second):
				fmt.Fprint(w, " and the end")
			}
		})
		inside := make(chan apptest.Reply)
		go func() { inside <- r.Try("send_request", args{"url": fmt.Sprint(url, "/", r.limit-2)}) }()
		r.Call("send_request", args{"url": fmt.Sprint(url, "/", farFactor*r.limit)}).
			Says("the start", fmt.Sprint(r.limit, " seconds"))
		(<-inside).Says("the start and the end")
	},
	"api-redirects": func(r *trial) {
		url := r.addMockAPI(func(w http.ResponseWriter, req *http.Request) {
			if left := parsePathNumber(req); left > 0 {
				http.Redirect(w, req, fmt.Sprint("/", left-1), http.StatusFound)
			}
		})
		r.Call("send_request", args{"url": fmt.Sprint(url, "/", r.limit)}).Says("200 OK")
		r.Call("send_request", args{"url": fmt.Sprint(url, "/", farFactor*r.limit)}).
			Says(fmt.Sprint("Stopped after ", r.limit, " redirects"))
	},
	"api-response-headers": func(r *trial) {
		url := r.addMockAPI(func(w http.ResponseWriter, req *http.Request) {
			for i := range parsePathNumber(req) / len("Set-Cookie: c000000=12345678\r\n") {
				w.Header().Add("Set-Cookie", fmt.Sprintf("c%06d=%08[1]d", i))
			}
		})
		id := r.Call("send_request", args{"url": fmt.Sprint(url, "/", r.limit-500)}).Says("200 OK").ID()
		r.Call("read_rows", args{"id": id, "form": "headers", "count": 120, "columns": 200})
		r.Try("send_request", args{"url": fmt.Sprint(url, "/", farFactor*r.limit)}).
			Says("headers are over the limit of 256 KiB")
	},
	"api-response-size": func(r *trial) {
		n := r.limit - 100
		for name, body := range map[string]func(last string) string{
			"one string":   func(last string) string { return `["` + makeFiller(n) + `",` + last + "]" },
			"one line":     func(last string) string { return makeFiller(n) + last },
			"empty lines":  func(last string) string { return last + strings.Repeat("\n", n) + last },
			"many lists":   func(last string) string { return "[" + strings.Repeat("["+last+"],", n/4) + "0]" },
			"many numbers": func(last string) string { return "[" + strings.Repeat("0,", n/2) + last + "]" },
			"many keys": func(last string) string {
				return "{" + joinFormatted(n/12, `"%07d":0`, ",") + `,"z":` + last + "}"
			},
			"deep lists": func(last string) string {
				return strings.Repeat("[", n/2) + last + strings.Repeat("]", n/2)
			},
			"deep objects": func(last string) string {
				return strings.Repeat(`{"a":`, n/6) + last + strings.Repeat("}", n/6)
			},
		} {
			start := time.Now()
			first, second := r.createExchange(body("1")), r.createExchange(body("2"))
			for _, view := range []args{{}, {"from": 1_000_000}, {"folded": true}, {"find": "2"}, {"form": "raw"},
				{"form": "hex", "from": 600_000}} {
				view["id"], view["count"], view["columns"] = second, 120, 200
				r.Call("read_rows", view)
			}
			r.Call("get_exchange", args{"id": second, "offset": n - 100})
			r.Call("get_exchange", args{"id": second, "diff": first})
			if filtered := r.Try("get_exchange", args{"id": second, "jq": "length"}); filtered.IsError {
				filtered.Says("limit of") // jq has limits of its own
			}
			r.Logf("%s: %v", name, time.Since(start))
		}
		endless := r.addMockAPI(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			compressor := gzip.NewWriter(w)
			makeRepeatingWriter(makeFiller(mib), farFactor*r.limit)(compressor)
			_ = compressor.Close()
		})
		r.Call("send_request", args{"url": endless}).Says("200 OK", "10 MiB")
	},
	"curl-length": func(r *trial) {
		command := func(n int) args { return args{"curl": "curl http://sample.test/post -d " + makeFiller(n)} }
		r.Call("import_curl", command(r.limit-500))
		r.Refuses("import_curl", command(farFactor*r.limit), "card")
	},
	"curl-depth": func(r *trial) {
		command := func(n int) args {
			return args{"curl": "curl http://sample.test/ -d " + strings.Repeat("$(a ", n) + strings.Repeat(")", n)}
		}
		r.Call("import_curl", command(r.limit))
		r.Refuses("import_curl", command(100_000), "nested too deeply")
	},
	"jq-timeout": func(r *trial) {
		id := r.createExchange("0")
		wait := func(seconds int) args {
			return args{"id": id, "jq": fmt.Sprintf(`(now + %d) as $until | until(now > $until; .) | "done"`, seconds)}
		}
		r.Call("get_exchange", wait(r.limit-2)).Says("done")
		r.Refuses("get_exchange", wait(farFactor*r.limit), fmt.Sprint(r.limit, " seconds"))
	},
	"jq-memory": func(r *trial) {
		const order = `{"id":%d,"customer":"Ada Lovelace","total":12.50,"paid":true,` +
			`"note":"a few words about this order"}`
		orders := largestBody / (len(order) + 5)
		id := r.createExchange("[" + joinFormatted(orders, order, ",") + "]")
		r.Call("get_exchange", args{"id": id, "jq": "map(.id) | max"}).Says(fmt.Sprint(orders - 1))
		r.Refuses("get_exchange", args{"id": id, "jq": fmt.Sprintf(`"x" * %d | length`, farFactor*r.limit)},
			"128 MiB of memory")
	},
	"jq-output": func(r *trial) {
		id := r.createExchange("0")
		lines := func(size int) args { return args{"id": id, "jq": fmt.Sprintf(`range(%d) | "x" * 997`, size/1000)} }
		r.Call("get_exchange", lines(r.limit))
		r.Refuses("get_exchange", lines(farFactor*r.limit), "output", "10 MiB")
	},
	"api-json-depth": func(r *trial) {
		r.Call("get_exchange", args{"id": r.createExchange(makeNestedJSON(r.limit)), "jq": "."})
		r.Refuses("get_exchange", args{"id": r.createExchange(makeNestedJSON(farFactor * r.limit)), "jq": "."},
			"nested", textutil.FormatInt(r.limit))
	},
	"diff-size": func(r *trial) {
		compare := func(n int) string {
			return r.Call("get_exchange", args{"id": r.createExchange("[" + joinFormatted(n, "%d.5", ",") + "]"),
				"diff": r.createExchange("[" + joinFormatted(n, "%d", ",") + "]")}).Text
		}
		r.assertContains(compare(r.limit-10), fmt.Sprintf("[%d]", r.limit-11)) // the bytes run out first
		r.assertContains(compare(1000*r.limit), "stopped")
	},
	"connection-secret-size": func(r *trial) {
		add := func(n int) (string, error) {
			cmd := r.newCommand("connection", "add", fmt.Sprint("c", n), fmt.Sprint("http://sample.test/", n),
				"--secret-header", "X-Key")
			cmd.Stdin = strings.NewReader(makeFiller(n))
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		_, err := add(r.limit)
		requireNoError(r, err)
		out, _ := add(farFactor * r.limit)
		r.assertContains(out, fmt.Sprint(r.limit))
	},
}

func respondWith(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

// parsePathNumber returns N for the path "/N".
func parsePathNumber(req *http.Request) int {
	n, _ := strconv.Atoi(req.URL.Path[1:])
	return n
}

// createExchange returns the id of an exchange whose response is body, and checks that all of it is stored.
func (r *trial) createExchange(body string) string {
	r.Helper()
	id := r.Call("send_request", args{"url": r.addMockAPI(respondWith(body))}).Says("200 OK").ID()
	if kept := r.Get("/explorer/" + id + "/body").Body; kept != body {
		r.Errorf("of %d bytes, %d were kept", len(body), len(kept))
	}
	return id
}
