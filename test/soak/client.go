//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
)

type args = map[string]any

// A reply holds the fields of a tool's result that the soak reads.
type reply struct {
	IsError bool
	Content []struct{ Text string }
	Card    struct {
		ID, State, Note string
		Approval        struct{ ID string }
	} `json:"structuredContent"`
	Meta struct {
		Token string `json:"porthole/token"`
		View  struct {
			File   struct{ Upload string }
			Limits struct{ Chunk int }
		} `json:"porthole/view"`
	} `json:"_meta"`

	body string
}

// makePressArgs returns the arguments of a button press in the card that loaded r.
func (r reply) makePressArgs(in args) args {
	pressArgs := args{"id": r.Card.ID, "token": r.Meta.Token, "key": app.NewID()}
	maps.Copy(pressArgs, in)
	return pressArgs
}

// httpClient ignores the environment's proxy, and follows no redirect.
var httpClient = &http.Client{
	Transport: &http.Transport{MaxIdleConnsPerHost: 2 * userCount, IdleConnTimeout: 30 * time.Second,
		DisableCompression: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// sendPost returns the response's body, or its Location for status 303. A status from 400 is an error.
func sendPost(ctx context.Context, url string, header http.Header, contentType string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("Accept", "application/json, text/event-stream")
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the reply was cut off: %w", err)
	case resp.StatusCode >= http.StatusBadRequest:
		return nil, fmt.Errorf("HTTP %d: %s", resp.StatusCode, bytes.TrimSpace(body))
	case resp.StatusCode == http.StatusSeeOther:
		return []byte(resp.Header.Get("Location")), nil
	}
	return body, nil
}

// callOnce calls a tool once at base, which is the proxy or a replica.
func (u *user) callOnce(ctx context.Context, base, tool string, in args) (reply, error) {
	request, err := json.Marshal(args{"jsonrpc": "2.0", "id": rand.Text(), "method": "tools/call",
		"params": args{"name": tool, "arguments": in}})
	if err != nil {
		return reply{}, err
	}
	body, err := sendPost(ctx, base+"/mcp", *u.credential.Load(), "application/json", request)
	if err != nil {
		return reply{}, err
	}
	u.recorder.checkResponse(u, tool, body)
	var message struct{ Result reply }
	if err := json.Unmarshal(body, &message); err != nil || len(message.Result.Content) == 0 {
		return reply{}, fmt.Errorf("not a tool's result: %.300s", body)
	}
	r := message.Result
	r.body = string(body)
	if r.IsError {
		return r, errors.New(r.Content[0].Text)
	}
	return r, nil
}

// callAt calls a tool at base, and repeats the identical call after each retryable error.
func (u *user) callAt(ctx context.Context, base, tool string, in args) (r reply, err error) {
	err = u.retryCall(ctx, tool, func(ctx context.Context) (err error) {
		r, err = u.callOnce(ctx, base, tool, in)
		return err
	})
	return r, err
}

func (u *user) call(ctx context.Context, tool string, in args) (reply, error) {
	return u.callAt(ctx, u.url, tool, in)
}

// retryCall runs attempt until it returns anything but a retryable error, and records each attempt.
func (u *user) retryCall(ctx context.Context, name string, attempt func(context.Context) error) error {
	for {
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		start := time.Now()
		err := attempt(limited)
		cancel()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		u.recorder.recordCall(name, time.Since(start), err)
		if err == nil || classifyError(err) == nil {
			return err
		}
		sleep(ctx, 500*time.Millisecond)
	}
}

// checkContains returns an error unless r contains each of expected.
func (r reply) checkContains(expected ...string) error {
	for _, part := range expected {
		if !strings.Contains(r.body, part) {
			return fmt.Errorf("the reply lacks %q: %.400s", part, r.body)
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
