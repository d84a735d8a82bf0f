//go:build upgrade

package upgrade

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// releaseDirectory has the fixture of the release, named by its commit.
const releaseDirectory = "testdata/5157aef"

// The fixture's users. Each has the email USER@example.com.
const (
	admin    = "admin"
	approver = "approver"
	member   = "member" // owns nearly every object
	invited  = "invited"
	removed  = "removed"

	password = "fixture passphrase 5157aef"
	memberID = 3 // in core.people
)

func formatEmail(user string) string { return user + "@example.com" }

// A fixture is expected.json: the credentials that the release issued and the results that it returned.
type fixture struct {
	RecordedAt time.Time `json:"recorded_at"`
	MockOrigin string    `json:"mock_origin"`

	Tokens        map[string]string `json:"tokens"`   // personal tokens, by user
	Sessions      map[string]string `json:"sessions"` // session cookies, by user
	InvitationURL string            `json:"invitation_url"`
	OAuthClientID string            `json:"oauth_client_id"`
	OAuthTokens   oauthTokens       `json:"oauth_tokens"`

	IDs    map[string]string `json:"ids"` // of the stored objects, by name
	Calls  []recordedCall    `json:"calls"`
	Charts []recordedChart   `json:"charts"`
}

// restoreFixture loads the dump into an empty database, as if it had been recorded
// five minutes ago against an API at mockOrigin, and returns the expected values.
func restoreFixture(t *testing.T, databaseURL, mockOrigin string) (f fixture) {
	t.Helper()
	expected := readFile(t, releaseDirectory, "expected.json")
	requireNoError(t, json.Unmarshal([]byte(expected), &f))
	dump := readFile(t, releaseDirectory, "dump.sql")
	replacer := newOriginReplacer(dump, f.MockOrigin, mockOrigin)
	requireNoError(t, json.Unmarshal([]byte(replacer.Replace(expected)), &f))

	conn, err := pgx.Connect(t.Context(), databaseURL)
	requireNoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), replacer.Replace(dump))
	requireNoError(t, err)
	shiftTimestamps(t, conn, time.Since(f.RecordedAt)-5*time.Minute)
	return f
}

// shiftTimestamps adds offset to every timestamptz column of the release's own tables, so that nothing has
// expired or passed the retention period. Imported tables and times inside JSON values are unchanged.
func shiftTimestamps(t *testing.T, conn *pgx.Conn, offset time.Duration) {
	t.Helper()
	rows, _ := conn.Query(t.Context(), `
		SELECT format('UPDATE %I.%I SET %3$I = %3$I + $1::interval', table_schema, table_name, column_name)
		FROM information_schema.columns
		WHERE table_schema IN ('core', 'chart', 'explorer', 'approval', 'hello')
			AND udt_name = 'timestamptz' AND is_generated = 'NEVER'`)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	requireNoError(t, err)
	for _, statement := range statements {
		_, err := conn.Exec(t.Context(), statement, offset)
		requireNoError(t, err)
	}
}

var byteaLiteral = regexp.MustCompile(`\\x([0-9a-f]+)`)

// newOriginReplacer replaces oldOrigin with newOrigin, along with the values in dump that are derived
// from it: the release binds each encrypted secret, and each credential's placeholder, to its origin.
func newOriginReplacer(dump, oldOrigin, newOrigin string) *strings.Replacer {
	pairs := []string{oldOrigin, newOrigin}
	for _, format := range []string{
		"explorer connection %s/shop",
		"explorer connection %s/billing",
		fmt.Sprintf("explorer credential %d %%s", memberID),
	} {
		oldPurpose, newPurpose := fmt.Sprintf(format, oldOrigin), fmt.Sprintf(format, newOrigin)
		for _, literal := range byteaLiteral.FindAllStringSubmatch(dump, -1) {
			ciphertext, _ := hex.DecodeString(literal[1])
			secret, err := newReleaseCipher(oldPurpose).Open(nil, nil, ciphertext, nil)
			if err != nil {
				continue // not a secret with this purpose
			}
			pairs = append(pairs,
				literal[1], hex.EncodeToString(newReleaseCipher(newPurpose).Seal(nil, nil, secret, nil)),
				formatPlaceholder(oldPurpose, secret), formatPlaceholder(newPurpose, secret))
		}
	}
	return strings.NewReplacer(pairs...)
}

// signMessage, newReleaseCipher and formatPlaceholder are the release's algorithms. They do not call
// internal/secret, since an incompatible change there must fail the test.
func signMessage(purpose, message string) []byte {
	key, _ := hex.DecodeString(secretKey)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(purpose + "\x00" + message))
	return mac.Sum(nil)
}

func newReleaseCipher(purpose string) cipher.AEAD {
	block, _ := aes.NewCipher(signMessage("seal", purpose))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func formatPlaceholder(purpose string, secret []byte) string {
	return fmt.Sprintf("__secret_%x__", signMessage(purpose, string(secret))[:8])
}
