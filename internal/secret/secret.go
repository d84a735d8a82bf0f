// Package secret signs and encrypts with the server's secret key.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Key is the value of PORTHOLE_SECRET_KEY. Each use names a purpose, and a signature or
// ciphertext is valid only for its own purpose.
type Key [32]byte

// NewKey returns a random key.
func NewKey() (k Key) {
	rand.Read(k[:])
	return k
}

// UnmarshalText reads a key from 64 hex digits.
func (k *Key) UnmarshalText(text []byte) error {
	raw, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(raw) != len(k) {
		return errors.New("it must be 64 hex digits; make one with `openssl rand -hex 32`")
	}
	copy(k[:], raw)
	return nil
}

// String keeps the key out of logs.
func (Key) String() string { return "[secret key]" }

// LoadOrCreateKey returns the key in dir/secret.key, which it creates if it does not exist.
func LoadOrCreateKey(dir string) (Key, error) {
	var k Key
	path := filepath.Join(dir, "secret.key")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createKeyFile(path)
		if err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err == nil {
		err = k.UnmarshalText(text)
	}
	if err != nil {
		return k, fmt.Errorf(
			"cannot store the secret key in %s (%w); set PORTHOLE_DATA_DIR to a writable directory, "+
				"or set PORTHOLE_SECRET_KEY", path, err)
	}
	return k, nil
}

// createKeyFile writes a temporary file and hard-links it to path, so that concurrent processes get
// the same key and none reads a partial file.
func createKeyFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	tempFile, err := os.CreateTemp(filepath.Dir(path), "secret.key.*")
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	k := NewKey()
	_, err = tempFile.WriteString(hex.EncodeToString(k[:]) + "\n")
	err = errors.Join(err, tempFile.Sync(), tempFile.Close())
	if err != nil {
		return err
	}
	if err := os.Link(tempFile.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Sign returns the HMAC-SHA256 of message. Compare it with [hmac.Equal].
func (k Key) Sign(purpose, message string) []byte {
	mac := hmac.New(sha256.New, k[:])
	mac.Write([]byte(purpose + "\x00" + message))
	return mac.Sum(nil)
}

// Seal encrypts plaintext with AES-256-GCM.
func (k Key) Seal(purpose string, plaintext []byte) []byte {
	return k.newAEAD(purpose).Seal(nil, nil, plaintext, nil)
}

// Open decrypts the result of [Key.Seal]. It returns an error if the key or the purpose differs.
func (k Key) Open(purpose string, ciphertext []byte) ([]byte, error) {
	plaintext, err := k.newAEAD(purpose).Open(nil, nil, ciphertext, nil)
	if err != nil {
		return nil, errors.New("it was encrypted with another PORTHOLE_SECRET_KEY")
	}
	return plaintext, nil
}

func (k Key) newAEAD(purpose string) cipher.AEAD {
	// Neither call can fail with a 32-byte key.
	block, _ := aes.NewCipher(k.Sign("seal", purpose))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
