package app

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
)

// NewID returns a random id of 80 bits, short enough for a model to copy.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// A Card identifies the object that a result describes. When a result embeds it, the result's text ends with the
// URL, the view can reload the object by id, and app-only tools return a card token for a [Press].
type Card struct {
	ID  string `json:"id"`
	URL string `json:"url"`

	// Revision is the version of what the user decides on. A card token is valid for one revision.
	// Leave it zero for an immutable object.
	Revision int `json:"revision,omitzero"`
}

// Card returns the Card of the app's object with that id. Its URL opens the view in the built-in host, which
// calls the tool that [AddLoader] adds.
func (h *Host) Card(id string) Card { return h.view.Card(id) }

func (c Card) getCard() Card { return c }

// A Press is a button press in a card. Embed it in the input of every app-only tool that writes, since some hosts
// show app-only tools to the model too. The handler then runs only if Token was issued to the caller for ID.
// The view's press function sets all the fields.
type Press struct {
	ID    string `json:"id" max:"200"`
	Token string `json:"token" max:"200" doc:"Only a card has this."`

	// Key is an idempotency key: unique to the press, and repeated if a host delivers the press twice.
	// Store it under a unique constraint.
	Key string `json:"key" max:"64"`

	// Revision is the [Card.Revision] that the card showed. It comes from Token.
	Revision int `json:"-"`
}

func (p *Press) getPress() *Press { return p }

const (
	cardTokenLifetime = 15 * time.Minute
	codeCardToken     = "card_token"
)

// issueCardToken returns a token that authorizes c's presses on card.
func (h *Host) issueCardToken(c Caller, card Card) string {
	return h.signCardToken(c, card.ID, card.Revision, time.Now().Add(cardTokenLifetime).Unix())
}

// signCardToken returns "<revision>.<expiry>.<signature>". expiry is in Unix seconds.
func (h *Host) signCardToken(c Caller, id string, revision int, expiry int64) string {
	signature := h.Key.Sign("card token", fmt.Sprintf("%s %d %d %d %s", h.app.Name, c.ID, revision, expiry, id))
	return fmt.Sprintf("%d.%d.%s", revision, expiry, base64.RawURLEncoding.EncodeToString(signature))
}

// verifyPress sets p.Revision from p.Token. It returns an [Error] if the token is invalid or expired.
func (h *Host) verifyPress(c Caller, p *Press) error {
	var expiry int64
	_, err := fmt.Sscanf(p.Token, "%d.%d.", &p.Revision, &expiry)
	expected := h.signCardToken(c, p.ID, p.Revision, expiry)
	if err != nil || time.Now().Unix() > expiry || !hmac.Equal([]byte(p.Token), []byte(expected)) {
		return &Error{
			Message: "Only the person can do this, with the button in the card. " +
				"The card token is wrong or has expired.",
			Code: codeCardToken,
		}
	}
	return nil
}
