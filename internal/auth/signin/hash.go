package signin

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// The length of a password, in characters.
const (
	minPasswordLength = 12
	maxPasswordLength = 256
)

// argon2Params is OWASP's recommendation for argon2id with 19 MiB.
var argon2Params = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashSemaphore allows one hash at a time, so that a flood of sign-ins uses one core and little
// memory. The requests are anonymous, so all count as one user.
var hashSemaphore = &limit.Semaphore{
	Name:         "sign-ins",
	PerUser:      1,
	Global:       1,
	MaxQueued:    200,
	QueueTimeout: 10 * time.Second,
}

// checkNewPassword returns a user error if password is too short, too long, too repetitive or equal
// to email.
func checkNewPassword(password, email string) error {
	distinct := map[rune]bool{}
	for _, r := range password {
		distinct[r] = true
	}
	length := utf8.RuneCountInString(password)
	switch {
	case length < minPasswordLength || length > maxPasswordLength:
		return usererr.Errorf(
			"A password needs %d to %d characters, and this one has %d.", minPasswordLength, maxPasswordLength, length)
	case len(distinct) < 5 || strings.EqualFold(strings.TrimSpace(password), email):
		return usererr.Errorf("That password is too easy to guess. Try a few unrelated words.")
	}
	return nil
}

// hashPassword returns the argon2id hash of password's NFKC form, since keyboards encode accented
// letters differently.
func hashPassword(ctx context.Context, password string) (string, error) {
	release, err := hashSemaphore.Acquire(ctx, 0)
	if err != nil {
		return "", err
	}
	defer release()
	return argon2id.CreateHash(norm.NFKC.String(password), argon2Params)
}

// comparePassword reports whether password matches hash. It takes as long for an empty hash, so
// that its timing does not reveal who has an account.
func comparePassword(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := hashPassword(ctx, password)
		return false, err
	}
	release, err := hashSemaphore.Acquire(ctx, 0)
	if err != nil {
		return false, err
	}
	defer release()
	return argon2id.ComparePasswordAndHash(norm.NFKC.String(password), hash)
}
