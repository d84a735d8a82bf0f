package webhook

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const (
	secretPrefix   = "whsec_"
	minSecretBytes = 24
	maxSecretBytes = 64
)

// Settings are the webhook's environment variables.
type Settings struct {
	URL    URL    `env:"PORTHOLE_WEBHOOK_URL" expected:"a whole URL, such as https://hooks.example.com/porthole"`
	Secret Secret `env:"PORTHOLE_WEBHOOK_SECRET" expected:"whsec_ and 24 to 64 bytes in base64"`
}

// A URL is a receiver's address. It is often a credential, so no error of this package includes it.
type URL string

// UnmarshalText accepts an absolute http or https URL.
func (u *URL) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return errors.New("the webhook URL is not an absolute http or https URL")
	}
	*u = URL(text)
	return nil
}

// A Secret is the HMAC key that signs messages.
type Secret []byte

// UnmarshalText accepts 24 to 64 bytes in base64, with or without the prefix whsec_.
func (s *Secret) UnmarshalText(text []byte) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(text), secretPrefix))
	if err != nil || len(key) < minSecretBytes || len(key) > maxSecretBytes {
		return fmt.Errorf("the webhook secret is not %d to %d bytes in base64", minSecretBytes, maxSecretBytes)
	}
	*s = key
	return nil
}

// Encode returns s in the format that Standard Webhooks libraries accept.
func (s Secret) Encode() string { return secretPrefix + base64.StdEncoding.EncodeToString(s) }
