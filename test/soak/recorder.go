//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Everything that a user creates contains a marker, which encodes its owner and its audience.
const (
	private  = "private"
	reviewed = "reviewed" // also visible to reviewers
	shared   = "shared"   // visible to the team, as an imported table is
)

var markerPattern = regexp.MustCompile(`(` + private + `|` + reviewed + `)_(\d{3})_\d+x`)

// newMarker returns a unique marker. It ends in a letter, so that none is a prefix of another.
func (u *user) newMarker(audience string) string {
	return fmt.Sprintf("%s_%03d_%dx", audience, u.number, u.markerCount.Add(1))
}

// An expectation is a call that reads back an acknowledged object, and the text that its result must contain.
type expectation struct {
	kind     string // one of expectationKinds
	owner    *user
	tool     string
	args     args
	expected []string
}

var expectationKinds = []string{"charts", "exchanges", "imports", "decisions"}

// The recorder's counters, besides those named after a task or a [cause].
const (
	calls      = "calls"
	replies    = "replies"
	refreshes  = "refreshes"
	rejections = "refusals" // of another user's id
)

// The kinds of violation.
const (
	leaks            = "leaks"
	signOuts         = "sign-outs"
	unexpectedErrors = "unexpected errors"
	hangs            = "hangs"
)

// A recorder collects what the users observed. It is safe for concurrent use.
type recorder struct {
	mu           sync.Mutex
	counts       map[string]int
	violations   map[string][]string
	expectations []expectation
	privateCalls []expectation // calls that only their owners may make
	lastOutage   time.Time     // the time of the latest "database unavailable" error
	longest      time.Duration
}

func newRecorder() *recorder {
	return &recorder{counts: map[string]int{}, violations: map[string][]string{}}
}

func (rec *recorder) incrementCount(name string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.counts[name]++
}

func (rec *recorder) getCount(name string) int {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.counts[name]
}

func (rec *recorder) recordViolation(list, format string, a ...any) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.violations[list] = append(rec.violations[list], fmt.Sprintf(format, a...))
}

func (rec *recorder) addExpectation(r expectation) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.expectations = append(rec.expectations, r)
}

// addPrivateID registers an id of u's, which other users then pass to each of tools.
func (rec *recorder) addPrivateID(u *user, id string, tools ...string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, tool := range tools {
		rec.privateCalls = append(rec.privateCalls, expectation{owner: u, tool: tool, args: args{"id": id}})
	}
}

func (rec *recorder) pickPrivateCall() (expectation, bool) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if len(rec.privateCalls) == 0 {
		return expectation{}, false
	}
	return rec.privateCalls[rand.N(len(rec.privateCalls))], true
}

// checkResponse records a leak if body contains a marker that u may not see.
func (rec *recorder) checkResponse(u *user, tool string, body []byte) {
	rec.incrementCount(replies)
	for _, marker := range markerPattern.FindAllSubmatch(body, -1) {
		owner, _ := strconv.Atoi(string(marker[2]))
		if owner != u.number && (string(marker[1]) != reviewed || !u.isReviewer()) {
			rec.recordViolation(leaks, "%s showed %s to user %d", tool, marker[0], u.number)
			return
		}
	}
}

// A call that takes longer than hangThreshold counts as hung. One that blocks on the API or on other imports may take
// as long as the timeout for a killed replica's request.
const (
	hangThreshold         = 10 * time.Second
	blockingHangThreshold = 45 * time.Second
)

var blockingTools = []string{
	"send_request", "send_write_request", "resend_request", "get_exchange", "load_explorer",
	"import_data", "start_upload", "preview_import", "finish_import",
}

// recordCall records one attempt. The caller handles an error that is not retryable.
func (rec *recorder) recordCall(name string, duration time.Duration, err error) {
	rec.incrementCount(calls)
	limit := hangThreshold
	if slices.Contains(blockingTools, name) {
		limit = blockingHangThreshold
	}
	if duration > limit {
		rec.recordViolation(hangs, "%s took %.0f s", name, duration.Seconds())
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if limit == hangThreshold {
		rec.longest = max(rec.longest, duration)
	}
	if err == nil {
		return
	}
	if e := classifyError(err); e != nil {
		rec.counts[string(e.cause)]++
		if e.cause == outage {
			rec.lastOutage = time.Now()
		}
	}
}

// recordFailure records the error that ended a task.
func (rec *recorder) recordFailure(work string, err error) {
	list := unexpectedErrors
	if isSignedOut(err) {
		list = signOuts
	}
	rec.recordViolation(list, "%s: %v", work, err)
}

func (rec *recorder) getLastOutage() time.Time {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.lastOutage
}
