// Package diagnostic has the findings that `porthole doctor` prints.
package diagnostic

import "fmt"

// A Status is the result of a check.
type Status string

// The statuses. Only Fail makes `porthole doctor` exit with an error.
const (
	Pass Status = "ok"
	Warn Status = "warn"
	Fail Status = "FAIL"
)

// A Finding is one line of `porthole doctor`.
type Finding struct {
	Status  Status
	Subject string
	Text    string // what was found and, unless it passed, the solution
}

// NewFinding returns a finding about subject.
func (s Status) NewFinding(subject, format string, args ...any) Finding {
	return Finding{Status: s, Subject: subject, Text: fmt.Sprintf(format, args...)}
}
