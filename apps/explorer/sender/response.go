package sender

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/limit"
)

// readResponse reads and decodes raw. After a failure it returns the partial body, and a note with the cause.
func readResponse(
	ctx context.Context, raw *http.Response, permit *limit.LazyPermit,
) (r *httpmsg.Response, body []byte, note string) {
	r = &httpmsg.Response{Status: raw.StatusCode,
		StatusText: httpmsg.Abbreviate(strings.TrimSpace(strings.TrimPrefix(raw.Status,
			strconv.Itoa(raw.StatusCode))), 60)}
	for _, coding := range raw.TransferEncoding { // which net/http moves out of the headers
		raw.Header.Add("Transfer-Encoding", coding)
	}
	for _, name := range slices.Sorted(maps.Keys(raw.Header)) {
		for _, value := range raw.Header[name] {
			r.Headers = append(r.Headers, httpmsg.Header{Name: name, Value: value})
		}
	}

	body, err := readLimited(ctx, raw.Body, permit)
	codings := parseContentCodings(raw.Header)
	if len(codings) > 0 && len(body) > 0 {
		encoding := strings.Join(codings, ", ")
		decoded, decodeErr := decompressBody(ctx, codings, body, permit)
		isTruncated := errors.Is(decodeErr, errTooLarge) || errors.Is(decodeErr, errNoPermit) || err != nil &&
			len(decoded) > 0
		if decodeErr == nil || isTruncated {
			r.Encoding, r.WireSize, body = encoding, len(body), decoded
			err = errors.Join(err, decodeErr)
		} else {
			note = fmt.Sprintf("The body could not be decoded as %.40q, so it is kept as it arrived. ", encoding)
		}
	}
	mediaType, parameters := httpmsg.ParseHeaderParameters(raw.Header.Get("Content-Type"))
	r.MediaType = httpmsg.Abbreviate(mediaType, 100)
	r.Charset = httpmsg.Abbreviate(detectCharset(body, mediaType, parameters["charset"]), 40)
	r.Size, r.Cut = len(body), err != nil
	r.Binary = !strings.HasPrefix(http.DetectContentType(body), "text/") &&
		!strings.HasPrefix(strings.ToLower(r.Charset), "utf-16")
	switch {
	case errors.Is(err, errTooLarge):
		note += fmt.Sprintf("The body was cut at the limit of %d MiB.", httpmsg.MaxBodyBytes>>20)
	case errors.Is(err, errNoPermit):
		note += "The body was cut, as Porthole is busy with other large results. " +
			"A read can be sent again in a few seconds."
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		note += fmt.Sprintf("The body was cut at the limit of %.0f seconds.", exchange.SendTimeout.Seconds())
	case err != nil:
		note += "The body was cut: the connection ended early."
	}
	return r, body, strings.TrimSpace(note)
}

var (
	errTooLarge = errors.New("the body is over the limit")
	errNoPermit = errors.New("no permit is available for a large body")
)

// readLimited reads up to [httpmsg.MaxBodyBytes], and acquires permit once the body is large. It returns the bytes
// read so far with errTooLarge, errNoPermit or the error of r.
func readLimited(ctx context.Context, r io.Reader, permit *limit.LazyPermit) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, httpmsg.LargeBodyBytes+1))
	if err != nil || len(body) <= httpmsg.LargeBodyBytes {
		return body, err
	}
	if permit.Acquire(ctx) != nil {
		return body, errNoPermit
	}
	// Growing in two steps avoids long copies, which cannot be preempted and so delay the garbage collector.
	buffer := bytes.NewBuffer(body)
	for _, size := range []int{httpmsg.MaxBodyBytes / 8, httpmsg.MaxBodyBytes + 1} {
		remaining := size - buffer.Len()
		buffer.Grow(remaining + bytes.MinRead)
		_, err = buffer.ReadFrom(io.LimitReader(r, int64(remaining)))
		if err != nil || buffer.Len() < size {
			return buffer.Bytes(), err
		}
	}
	return buffer.Bytes()[:httpmsg.MaxBodyBytes], errTooLarge
}
