package explorer

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestRequestIsSentVerbatim(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Allow)
	const target, body = "/a%2Fb/%7e?f[a]=1&k=%2F+x&k=2&flag", `{"a":9007199254740993,"b":2.50}` + "\r\n"
	s.Call("send_write_request", args{"url": api.URL + target + "#part", "method": "put", "body": body,
		"headers": []header{{"x-tag", "2"}, {"X-Tag", "1"}, {"user-agent", "mine"}, {"X-Empty", ""}}})
	s.Call("send_request", args{"url": " " + api.URL + "/a%2Fb c?q=é z\n"})
	got := api.expectRequests(t, 2)
	expected := receivedRequest{"PUT " + target, body,
		http.Header{"X-Tag": {"2", "1"}, "User-Agent": {"mine"}, "X-Empty": {""}, "Content-Length": {"33"}}}
	if !reflect.DeepEqual(got[0], expected) || got[1].line != "GET /a%2Fb%20c?q=%C3%A9%20z" {
		t.Errorf("got %v, expected first %v", got, expected)
	}
	s.Refuses("send_request", args{"url": api.URL, "headers": []header{{"A", "1\r\nB: 2"}}}, "line break")
	s.Refuses("send_request", args{"url": "file:///notes.txt"}, "must start with http")
}

func TestDecodesUpToTheLimit(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, func(w http.ResponseWriter, r *http.Request) {
		encoding := r.URL.Path[1:]
		w.Header().Set("Content-Encoding", encoding)
		var out io.WriteCloser = gzip.NewWriter(w)
		switch encoding {
		case "br":
			out = brotli.NewWriterLevel(w, 0)
		case "zstd":
			out, _ = zstd.NewWriter(w)
		}
		defer out.Close()
		fmt.Fprint(out, `{"a":9007199254740993,"b":2.50}`)
		if r.URL.RawQuery == "endless" {
			_, _ = out.Write(make([]byte, httpmsg.MaxBodyBytes+1))
		}
	})
	addConnection(t, s, api.URL, connection.Confirm)
	for _, encoding := range []string{"gzip", "br", "zstd"} {
		reply := s.Call("send_request", args{"url": api.URL + "/" + encoding}).
			Says(`{"a":9007199254740993,"b":2.50}`, "Content-Encoding: "+encoding)
		if r := apptest.As[exchangeResult](reply).Response; r.Size != 31 || r.WireSize == 0 {
			t.Errorf("%s: got %+v", encoding, r)
		}
	}
	s.Call("send_request", args{"url": api.URL + "/gzip?endless"}).Says("cut at the limit of 10 MiB", "10485760 bytes")
	s.Call("send_request", args{"url": api.URL + "/compress"}).Says("kept as it arrived")
}

func TestOnlyLargeBodiesNeedAHeavyPermit(t *testing.T) {
	s, _ := startServer(t)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		_, _ = w.Write(bytes.Repeat([]byte("a"), size))
	}))
	defer api.Close()
	_, err := s.Run("", "connection", "add", "sized", api.URL)
	if err != nil {
		t.Fatal(err)
	}
	sized := func(size int) args { return args{"url": api.URL + "?" + strconv.Itoa(size)} }
	stored := args{"id": s.Call("send_request", sized(1_000_000)).Says("1000000 bytes").ID()}

	release := s.ExhaustHeavy()
	small := args{"id": s.Call("send_request", sized(httpmsg.LargeBodyBytes)).Says("262144 bytes").ID()}
	s.Call("read_rows", small)
	s.Call("send_request", sized(1_000_000)).Says("200 OK", "cut, as Porthole is busy")
	s.Refuses("read_rows", stored, "busy with your other large results")
	release()
	s.Call("read_rows", stored)
}

func TestBodiesAreReadUnchangedInWindows(t *testing.T) {
	s, _ := startServer(t)
	binary, text := bytes.Repeat([]byte{0x00, 0xFF, 0x89}, httpmsg.LargeBodyBytes/2), strings.Repeat("€", 20_000)
	api := newMockAPI(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Latin", "caf\xe9")
		if r.URL.Path == "/latin" {
			w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
		}
		_, _ = w.Write(map[string][]byte{"/binary": binary, "/text": []byte(text),
			"/latin": []byte("th\xe9")}[r.URL.Path])
	})
	addConnection(t, s, api.URL, connection.Confirm)
	s.Call("send_request", args{"url": api.URL + "/latin"}).Says("thé")

	id := s.Call("send_request", args{"url": api.URL + "/binary"}).Says("body is binary").ID()
	var stored []byte
	for offset := 0; offset < len(binary); offset += windowBytes {
		stored = append(stored, apptest.As[bodyWindow](s.Call("read_body", args{"id": id, "offset": offset})).Bytes...)
	}
	if !bytes.Equal(stored, binary) {
		t.Error("the binary body changed")
	}

	first := apptest.As[exchangeResult](s.Call("send_request", args{"url": api.URL + "/text"}))
	read := []string{first.Response.Excerpt}
	for r := first.Response; r.NextOffset > 0; read = append(read, r.Excerpt) {
		r = apptest.As[lookupResult](s.Call("get_exchange", args{"id": first.ID, "offset": r.NextOffset})).Response
	}
	if strings.Join(read, "") != text {
		t.Error("the text changed")
	}
}

func TestLargestExchangeFitsInAResult(t *testing.T) {
	s, _ := startServer(t)
	quotes := func(n int) string { return strings.Repeat(`"`, n) } // each takes two characters in JSON
	api := newMockAPI(t, func(w http.ResponseWriter, _ *http.Request) {
		for i := range 200 {
			w.Header().Set(fmt.Sprint("X-", i), quotes(400))
		}
		fmt.Fprint(w, quotes(1<<20))
	})
	addConnection(t, s, api.URL, connection.Allow)
	write := args{"url": api.URL + "?" + quotes(httpmsg.MaxURLLength-30), "body": quotes(1_000_000),
		"headers": []header{{"A", quotes(httpmsg.MaxHeaderBytes - 1)}}}
	id := s.Call("send_write_request", write).ID()
	s.Call("load_explorer", args{"id": id})
	s.Call("get_exchange", args{"id": id})
}

func TestReadsAndWritesOverHTTP2(t *testing.T) {
	t.Parallel()
	api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Proto, " ", r.Method, " ", r.Header.Get("X-Tag"))
	}))
	api.EnableHTTP2 = true
	api.StartTLS()
	defer api.Close()
	s := startWithSender(t, func(s *sender.Sender) {
		s.Private.TLSClientConfig = api.Client().Transport.(*http.Transport).TLSClientConfig
	})
	addConnection(t, s, api.URL, connection.Allow)
	request := args{"url": api.URL, "headers": []header{{"x-TAG", "one"}}}
	s.Call("send_request", request).Says("HTTP/2.0 GET one")
	s.Call("send_write_request", request).Says("HTTP/2.0 POST one")
}

func TestTLSErrorsAreDescribed(t *testing.T) {
	s, _ := startServer(t)
	secure, plain := httptest.NewTLSServer(nil), newMockAPI(t, nil)
	defer secure.Close()
	for url, expected := range map[string]string{secure.URL: "not trusted", "https" +
		plain.URL[4:]: "does not speak TLS"} {
		addConnection(t, s, url, connection.Confirm)
		s.Call("send_request", args{"url": url}).Says(": failed.", expected)
	}
}
