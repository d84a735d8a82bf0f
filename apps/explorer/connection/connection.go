// Package connection has the APIs that an admin opens to the model, their OpenAPI operations, the sites that users
// allow, and the policy that decides whether a request is sent.
package connection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/secret"
)

// SampleOrigin is served in-process while a connection has it as its base URL.
const SampleOrigin = "http://sample.test"

// Everyone is the list of users that admits all of them.
const Everyone = "everyone"

// A WriteRule is what a write to a connection requires.
type WriteRule string

// The rules for writes.
const (
	Allow   WriteRule = "allow"   // nothing
	Confirm WriteRule = "confirm" // the user's press of Send
	Review  WriteRule = "review"  // other users' approval
)

// Values returns the valid rules.
func (WriteRule) Values() []string { return []string{string(Allow), string(Confirm), string(Review)} }

// A Connection is a base URL that the model may read without confirmation. The zero value is no connection.
type Connection struct {
	Name        string
	BaseURL     string
	Writes      WriteRule
	Approvers   int      // for [Review]; 0 is the server's default
	SecretNames []string // of its secret headers

	basePath      string
	users         []string // the roles and emails that may use it; empty for everyone
	sealedSecrets [][]byte // in the order of SecretNames
}

func (c Connection) isUsableBy(caller app.Caller) bool {
	return len(c.users) == 0 || slices.ContainsFunc(c.users, func(user string) bool {
		return user == caller.Email || isRole(user) && caller.Role.Includes(app.Role(user))
	})
}

func isRole(word string) bool { return slices.Contains(app.Member.Values(), word) }

// getSealPurpose binds a sealed secret to the base URL that it was given for.
func (c Connection) getSealPurpose() string { return "explorer connection " + c.BaseURL }

// openSecrets returns the decrypted secret headers, or an error if one was sealed with another key.
func (c Connection) openSecrets(key secret.Key) ([]httpmsg.Header, error) {
	var secrets []httpmsg.Header
	for i, name := range c.SecretNames {
		value, err := key.Open(c.getSealPurpose(), c.sealedSecrets[i])
		if err != nil {
			return nil, fmt.Errorf("the secret header %s of the connection %s cannot be read: %w", name, c.Name, err)
		}
		secrets = append(secrets, httpmsg.Header{Name: name, Value: string(value)})
	}
	return secrets, nil
}

// ToListing returns c as an admin sees it.
func (c Connection) ToListing() Listing {
	users := cmp.Or(strings.Join(c.users, ", "), Everyone)
	return Listing{c.Name, c.BaseURL, c.Writes, c.Approvers, users, c.SecretNames}
}

// A Listing is a connection as an admin sees it.
type Listing struct {
	Name, BaseURL string
	Writes        WriteRule
	Approvers     int
	Users         string
	Secrets       []string
}

// FormatRule returns the rule for writes, with its number of approvers.
func (l Listing) FormatRule() string {
	if l.Approvers > 0 {
		return fmt.Sprintf("%s by %d", l.Writes, l.Approvers)
	}
	return string(l.Writes)
}

// FormatSecrets returns the names of the secret headers, or "none".
func (l Listing) FormatSecrets() string {
	if len(l.Secrets) == 0 {
		return "none"
	}
	return strings.Join(l.Secrets, ", ")
}

func (l Listing) String() string {
	return fmt.Sprintf("%s (writes: %s; for: %s; secret headers: %s)", l.BaseURL, l.FormatRule(), l.Users,
		l.FormatSecrets())
}
