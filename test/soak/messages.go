//go:build unix

package main

import (
	"regexp"
	"strings"
)

// A cause is the category of a retryable error.
type cause string

const (
	outage    cause = "the database is unavailable"
	busy      cause = "busy"
	truncated cause = "truncated by the kill"
	timedOut  cause = "timed out" // in the full run this counts as a hang
)

type retryableError struct {
	cause cause
	text  *regexp.Regexp
}

// retryableErrors lists every error that an injected failure may cause. Each pattern matches a whole message, so that
// no text from Postgres or PgBouncer can follow it.
var retryableErrors = []retryableError{
	{outage, compileAnchored(`(HTTP 503: )?Porthole cannot reach its database\. Try again in a few seconds\.`)},
	{outage, compileAnchored(`(HTTP 503: )?Porthole's database does not answer\. Try again in a few seconds\.`)},
	{outage, compileAnchored(`HTTP 503: {"error":"temporarily_unavailable",` +
		`"error_description":"Porthole cannot use its database\. Try again in a few seconds\."}`)},
	{outage, compileAnchored(`The source "builtin" (does not answer|ended the connection|is starting or stopping)\. ` +
		"Porthole tries it again at each call; `porthole doctor` and the server's log have the cause\\.")},
	{busy, compileAnchored(`(HTTP (429|503): )?Porthole is busy with (your )?other [A-Za-z ]+, ` +
		`so this was not run\. Try again in a few seconds\.`)},
	{busy, compileAnchored(`The request is still being sent\. Look again in a few seconds\.`)},
	{truncated, compileAnchored(`the reply was cut off: unexpected EOF`)},
	{timedOut, compileAnchored(`\w+ ran past its time limit and was stopped\.`)},
}

func compileAnchored(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + pattern + `)$`)
}

// classifyError returns err's entry in retryableErrors, or nil.
func classifyError(err error) *retryableError {
	for i, e := range retryableErrors {
		if e.text.MatchString(err.Error()) {
			return &retryableErrors[i]
		}
	}
	return nil
}

var notFoundPattern = compileAnchored(`There is no [a-z ]+ with the id "\w+"` +
	`(, or you have no access to it\. Only its requester .*)?\.`)

// isSignedOut reports whether err would make a host ask its user to sign in again.
func isSignedOut(err error) bool {
	return strings.HasPrefix(err.Error(), "HTTP 401") || strings.Contains(err.Error(), "invalid_grant")
}
