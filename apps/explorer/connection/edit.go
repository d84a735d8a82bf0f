package connection

import (
	"cmp"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/secret"
)

// An Edit is a change to a connection. A nil or empty field changes nothing. The base URL cannot be edited, so that
// a secret is never sent to a URL that it was not given for.
type Edit struct {
	Writes         WriteRule
	Approvers      *int
	Users          *string          // roles and emails, or [Everyone]
	Secrets        []httpmsg.Header // to add or rotate
	DroppedSecrets []string         // header names
	OpenAPI        []byte
}

const (
	maxApprovers   = 20
	maxSecretBytes = 8 << 10
)

var (
	validName       = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,62}$`)
	reservedHeaders = []string{"host", "content-length", "transfer-encoding", "trailer", "upgrade"}
)

// applyEdit changes c in memory, and returns a user error if edit is invalid. It ignores edit.OpenAPI.
func (c *Connection) applyEdit(edit Edit, key secret.Key) (err error) {
	c.Writes = cmp.Or(edit.Writes, c.Writes)
	if !slices.Contains(Allow.Values(), string(c.Writes)) {
		return app.Errorf("Writes cannot be %.100q: choose allow, confirm or review.", c.Writes)
	}
	if edit.Approvers != nil {
		c.Approvers = *edit.Approvers
	} else if c.Writes != Review {
		c.Approvers = 0
	}
	if c.Approvers < 0 || c.Approvers > maxApprovers || c.Approvers > 0 && c.Writes != Review {
		return app.Errorf("Approvers are for writes under review, and number from 1 to %d.", maxApprovers)
	}
	if edit.Users != nil {
		c.users, err = parseUsers(*edit.Users)
		if err != nil {
			return err
		}
	}
	for _, name := range edit.DroppedSecrets {
		found := c.removeSecret(name)
		if !found {
			return app.Errorf("The connection %s has no secret header %.100q.", c.Name, name)
		}
	}
	for _, h := range edit.Secrets {
		h = httpmsg.Header{Name: strings.TrimSpace(h.Name), Value: strings.TrimSpace(h.Value)}
		if err := checkSecret(h); err != nil {
			return err
		}
		c.removeSecret(h.Name)
		c.SecretNames = append(c.SecretNames, h.Name)
		c.sealedSecrets = append(c.sealedSecrets, key.Seal(c.getSealPurpose(), []byte(h.Value)))
	}
	return nil
}

func (c *Connection) removeSecret(name string) (found bool) {
	i := slices.IndexFunc(c.SecretNames, func(known string) bool { return strings.EqualFold(known, name) })
	if i >= 0 {
		c.SecretNames = slices.Delete(c.SecretNames, i, i+1)
		c.sealedSecrets = slices.Delete(c.sealedSecrets, i, i+1)
	}
	return i >= 0
}

// checkSecret returns a user error if h cannot be a secret header. It never quotes an invalid name, which may be a
// misplaced value.
func checkSecret(h httpmsg.Header) error {
	switch {
	case !httpguts.ValidHeaderFieldName(h.Name):
		return app.Errorf("A secret header needs a name without spaces or colons, such as Authorization. " +
			"Its value is given apart.")
	case slices.Contains(reservedHeaders, strings.ToLower(h.Name)) || httpmsg.IsMethodOverride(h):
		return app.Errorf("%s cannot be a secret header: it changes where a request goes or what it does.", h.Name)
	case len(h.Value) < 4 || len(h.Value) > maxSecretBytes:
		return app.Errorf("The value of %s has %d bytes. A secret has from 4 to %d.", h.Name, len(h.Value),
			maxSecretBytes)
	case !httpguts.ValidHeaderFieldValue(h.Value):
		return app.Errorf("The value of %s has a line break or a control character.", h.Name)
	}
	return nil
}

// parseUsers returns the roles and emails in list, or nil for [Everyone]. It returns a user error for any other item.
func parseUsers(list string) ([]string, error) {
	users := strings.FieldsFunc(strings.ToLower(list), func(c rune) bool {
		return c == ',' || c == ';' || unicode.IsSpace(c)
	})
	if len(users) == 0 { // an unset shell variable must not open a connection to all
		return nil, app.Errorf("Say who may use the connection: everyone, or roles and emails.")
	}
	if slices.Equal(users, []string{Everyone}) {
		return nil, nil
	}
	for _, user := range users {
		address, err := mail.ParseAddress(user)
		if !isRole(user) && (err != nil || address.Address != user) {
			return nil, app.Errorf("%.100q is neither a role (member, approver, admin) nor an email. "+
				"To admit all, give everyone alone.", user)
		}
	}
	return users, nil
}
