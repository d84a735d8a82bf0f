//go:build upgrade

package upgrade

import (
	"encoding/hex"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A recordedCall is a read-only tool call and the release's result.
type recordedCall struct {
	Name string `json:"name"`
	User string `json:"user"`
	Tool string `json:"tool"`
	Args object `json:"args"`

	IsError  bool     `json:"is_error,omitzero"`
	Fields   any      `json:"fields,omitempty"`   // the structured content, without unstableFields
	Contains []string `json:"contains,omitempty"` // ids, names and numbers in the text
}

// unstableFields are not compared.
var unstableFields = []string{
	"summary", "notes", "note", "next", "text", "detail", // prose, which may be reworded
	"at", "time", "asked_at", "expires_at", // times, which the restore shifts
	"limits", // constants of the server
}

// removeUnstableFields returns value without unstableFields, at any depth.
func removeUnstableFields(value any) any {
	switch value := value.(type) {
	case object:
		for name, field := range value {
			_, isText := field.(string)
			if slices.Contains(unstableFields, name) || name == "status" && isText { // an import's status is prose
				delete(value, name)
			} else {
				removeUnstableFields(field)
			}
		}
	case []any:
		for _, item := range value {
			removeUnstableFields(item)
		}
	}
	return value
}

// check repeats the call as c and compares the result with the release's.
func (call recordedCall) check(t *testing.T, c *client) toolResult {
	t.Helper()
	result := c.tryTool(call.Tool, call.Args)
	if result.isError != call.IsError {
		t.Fatalf("%s: isError is %t, expected %t: %s", call.Tool, result.isError, call.IsError, result.text)
	}
	if call.Fields != nil {
		checkSubset(t, call.Tool, result.fields, call.Fields)
	}
	checkContains(t, result.text, call.Contains...)
	checkNoSecrets(t, call.Tool, fmt.Sprint(result.text, result.fields))
	return result
}

// checkNoSecrets fails if text has any of the fixture's secrets, as text or as the hex of a bytea.
func checkNoSecrets(t *testing.T, name, text string) {
	t.Helper()
	secrets := []string{shopSecret, billingSecret, headerSecret, querySecret, cookieSecret}
	if *releaseBinary == "" { // the release did not mask bodies
		secrets = append(secrets, bodyPassword, responseToken)
	}
	for _, secret := range secrets {
		if strings.Contains(text, secret) || strings.Contains(text, hex.EncodeToString([]byte(secret))) {
			t.Errorf("%s contains the secret %q", name, secret)
		}
	}
}

// bodyCredential matches a credential that the release stored unmasked, and a placeholder that may replace it.
var bodyCredential = regexp.MustCompile(bodyPassword + "|" + responseToken + "|__secret_[0-9a-f]+__")

// checkSubset compares two JSON values. Objects in actual may have more fields than those in expected.
func checkSubset(t *testing.T, path string, actual, expected any) {
	t.Helper()
	switch expected := expected.(type) {
	case object:
		fields, _ := actual.(object)
		for name, field := range expected {
			if name == "size" && fields["original_size"] != nil { // size is now that of the masked body
				name = "original_size"
			}
			checkSubset(t, path+"."+name, fields[name], field)
		}
		return
	case []any:
		items, _ := actual.([]any)
		if len(items) == len(expected) {
			for i, item := range expected {
				checkSubset(t, fmt.Sprintf("%s[%d]", path, i), items[i], item)
			}
			return
		}
	case string:
		text, isText := actual.(string)
		if isText && bodyCredential.ReplaceAllString(text, "*") == bodyCredential.ReplaceAllString(expected, "*") {
			return
		}
	}
	checkEqual(t, path, actual, expected)
}

func checkEqual(t *testing.T, name string, actual, expected any) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s is %#v, expected %#v", name, actual, expected)
	}
}

func checkContains(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Errorf("expected %q in:\n%.3000s", substring, text)
		}
	}
}
