// Package webhook posts JSON messages to one receiver, signed as https://www.standardwebhooks.com specifies.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Timeout is how long a receiver has to respond.
const Timeout = 15 * time.Second

// An Endpoint is a receiver of messages. The zero value is disabled.
type Endpoint struct {
	Settings
	Client *http.Client // must not follow redirects
}

// IsEnabled reports whether e has a URL.
func (e Endpoint) IsEnabled() bool { return e.URL != "" }

// Sign returns the value of a message's webhook-signature header.
func (s Secret) Sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Post makes one attempt to deliver body. For a status other than 2xx it returns an error, and the response's
// Retry-After if that is a number of seconds.
func (e Endpoint) Post(ctx context.Context, id string, body []byte) (retryAfter time.Duration, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(e.URL), bytes.NewReader(body))
	if err != nil {
		return 0, stripURL(err)
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Porthole")
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", e.Secret.Sign(id, timestamp, body))
	resp, err := e.Client.Do(req)
	if err != nil {
		return 0, stripURL(err)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection can be reused
	if resp.StatusCode/100 == 2 {
		return 0, nil
	}
	seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16)
	return time.Duration(seconds) * time.Second, fmt.Errorf("the receiver responded with status %d", resp.StatusCode)
}

// stripURL returns the cause of a [url.Error], whose own message includes the URL.
func stripURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
