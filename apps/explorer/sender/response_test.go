package sender

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/porthole-mcp/porthole/apps/explorer/document"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

func receiveBody(t *testing.T, headers http.Header, body string) (*httpmsg.Response, []byte) {
	t.Helper()
	r, decoded, note := readResponse(t.Context(),
		&http.Response{Header: headers, Body: io.NopCloser(strings.NewReader(body))}, nil)
	if note != "" {
		t.Errorf("%v: unexpected note %q", headers, note)
	}
	return r, decoded
}

func TestContentCodingsAreDecoded(t *testing.T) {
	compress := func(format, text string) string {
		var buffer bytes.Buffer
		rawWriter, _ := flate.NewWriter(&buffer, flate.BestSpeed)
		writers := map[string]io.WriteCloser{"gzip": gzip.NewWriter(&buffer), "zlib": zlib.NewWriter(&buffer),
			"raw": rawWriter}
		_, _ = io.WriteString(writers[format], text)
		_ = writers[format].Close()
		return buffer.String()
	}
	const expected = "hello"
	for lines, body := range map[string]string{
		"X-GZIP":         compress("gzip", expected),
		"Deflate":        compress("raw", expected),
		"identity, gzip": compress("gzip", expected),
		"deflate,GZIP":   compress("gzip", compress("zlib", expected)),
		"gzip\ngzip":     compress("gzip", compress("gzip", expected)),
	} {
		_, actual := receiveBody(t, http.Header{"Content-Encoding": strings.Split(lines, "\n")}, body)
		if string(actual) != expected {
			t.Errorf("%q: got %q", lines, actual)
		}
	}
}

func TestCharsetIsDetected(t *testing.T) {
	for _, test := range []struct{ contentType, body, expected string }{
		{`text/plain; CHARSET="ISO-8859-1"`, "th\xe9", "thé"},
		{`text/plain; flag; charset='latin1'`, "th\xe9", "thé"},
		{"text/plain; charset=latin1", "\uFEFFthé", "thé"},
		{"text/plain; charset=utf-16", "\xfe\xff\x00t\x00h\x00\xe9", "thé"},
		{"application/json", "\xff\xfe\"\x00\xe9\x00\"\x00", `"é"`},
		{"text/xml", "<?xml version='1.0' encoding='Shift_JIS'?><a>\x93\x8c</a>", "東"},
		{"text/html", "<meta charset=windows-1251>\xc4\xe0", "Да"},
		{"text/html", strings.Repeat(" ", 2000) + "thé", "thé"},
		{"application/json", `["<meta charset=koi8-r>é"]`, "é"},
	} {
		r, body := receiveBody(t, http.Header{"Content-Type": {test.contentType}}, test.body)
		actual := string(document.New(r, body).Text)
		if r.Binary || !strings.Contains(actual, test.expected) {
			t.Errorf("%s: got %q, expected %q", test.contentType, actual, test.expected)
		}
	}
}

func TestPartialBodyIsKeptAfterTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	slow := io.MultiReader(strings.NewReader("so far"), iotest.ErrReader(ctx.Err()))
	r, body, note := readResponse(ctx, &http.Response{Body: io.NopCloser(slow)}, nil)
	if !r.Cut || string(body) != "so far" || !strings.Contains(note, "30 seconds") {
		t.Errorf("got %+v, %q, %q", r, body, note)
	}
}
