package sender

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/net/html/charset"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/limit"
)

// maxContentCodings limits stacked codings, each of which costs a decoder's memory and a pass over the body.
const maxContentCodings = 4

// parseContentCodings returns the codings of all Content-Encoding headers in lower case, without "identity".
func parseContentCodings(headers http.Header) []string {
	list := strings.ToLower(strings.Join(headers.Values("Content-Encoding"), ","))
	codings := strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
	return slices.DeleteFunc(codings, func(coding string) bool { return coding == "identity" })
}

// decompressBody undoes codings, last first. With an error, it also returns the bytes that it could decode.
func decompressBody(ctx context.Context, codings []string, body []byte, permit *limit.LazyPermit) ([]byte, error) {
	if len(codings) > maxContentCodings {
		return nil, errors.ErrUnsupported
	}
	var firstErr error
	for _, coding := range slices.Backward(codings) {
		reader, err := newDecompressor(coding, body)
		if err != nil {
			return nil, err
		}
		body, err = readLimited(ctx, reader, permit)
		if firstErr == nil {
			firstErr = err
		}
	}
	return body, firstErr
}

func newDecompressor(coding string, compressed []byte) (io.Reader, error) {
	source := bytes.NewReader(compressed)
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(source)
	case "deflate":
		reader, err := zlib.NewReader(source)
		if errors.Is(err, zlib.ErrHeader) { // some servers omit the zlib wrapper: RFC 9110, section 8.4.1.2
			return flate.NewReader(bytes.NewReader(compressed)), nil
		}
		return reader, err
	case "br":
		return brotli.NewReader(source), nil
	case "zstd":
		// RFC 9659 bounds the window in HTTP, and with it the memory.
		return zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	}
	return nil, errors.ErrUnsupported
}

// detectCharset returns the charset of body from its byte order mark, else the Content-Type parameter label, else
// its XML declaration or HTML meta tag. It returns "" if none is declared; the body is then read as UTF-8.
func detectCharset(body []byte, mediaType, label string) string {
	_, name, hasBOM := charset.DetermineEncoding(body, "")
	if hasBOM {
		return name
	}
	label = strings.Trim(label, `'" `)
	if encoding, _ := charset.Lookup(label); encoding != nil {
		return label
	}
	if declared := parseXMLCharset(body); declared != "" {
		return declared
	}
	isHTML := strings.Contains(mediaType, "html") ||
		mediaType == "" && strings.HasPrefix(http.DetectContentType(body), "text/html")
	// DetermineEncoding defaults to windows-1252 when the first 1,024 bytes are ASCII.
	if isHTML && (name != "windows-1252" || !utf8.Valid(body)) {
		return name
	}
	return label
}

// parseXMLCharset returns the canonical name of the encoding in body's XML declaration, or "".
func parseXMLCharset(body []byte) (name string) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(httpmsg.GetPrefix(body, 1024))))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		_, name = charset.Lookup(label)
		return input, nil
	}
	_, _ = decoder.RawToken()              // an error means that there is no declaration
	if strings.HasPrefix(name, "utf-16") { // mislabelled: the declaration was just read as ASCII
		return ""
	}
	return name
}
