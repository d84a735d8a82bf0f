package httpmsg

import (
	"time"

	"golang.org/x/net/html/charset"
)

// A Response is an HTTP response without its body. It is stored as JSON.
type Response struct {
	Status       int        `json:"status"`
	StatusText   string     `json:"status_text"`
	Headers      []Header   `json:"headers"`
	Milliseconds int64      `json:"ms"`
	Redirects    []Redirect `json:"redirects,omitzero"`
	Timing       *Timing    `json:"timing_us,omitzero"` // of the last round trip

	Size         int    `json:"size"`                   // of the stored body
	OriginalSize int    `json:"original_size,omitzero"` // before masking; 0 if the body has no credentials
	Encoding     string `json:"encoding,omitzero"`      // the Content-Encoding that was decoded
	WireSize     int    `json:"wire_size,omitzero"`     // before decoding
	MediaType    string `json:"media_type,omitzero"`
	Charset      string `json:"charset,omitzero"`
	Binary       bool   `json:"binary,omitzero"`
	Cut          bool   `json:"cut,omitzero"` // the body is truncated
}

// A Redirect is a redirect response that was followed.
type Redirect struct {
	Status       int      `json:"status"`
	To           string   `json:"to"`
	Milliseconds int64    `json:"ms"`
	Headers      []Header `json:"headers,omitzero"`
}

// A Timing has the phases of one round trip, in microseconds. On a reused connection, the first three are zero.
type Timing struct {
	DNS      int64 `json:"dns"`
	Connect  int64 `json:"connect"`
	TLS      int64 `json:"tls"`
	Wait     int64 `json:"wait"` // from having a connection to the first response byte
	Download int64 `json:"download"`
}

// GetTotal returns the sum of the phases.
func (t Timing) GetTotal() time.Duration {
	return time.Duration(t.DNS+t.Connect+t.TLS+t.Wait+t.Download) * time.Microsecond
}

// DecodeText returns body converted from the charset label to UTF-8. It returns body itself if label is UTF-8 or
// unknown.
func DecodeText(body []byte, label string) []byte {
	encoding, name := charset.Lookup(label)
	if encoding == nil || name == "utf-8" {
		return body
	}
	text, _ := encoding.NewDecoder().Bytes(body) // replaces invalid bytes
	return text
}
