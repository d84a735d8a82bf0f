package secret

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestSealedNeedsItsKeyAndPurpose(t *testing.T) {
	k := NewKey()
	ciphertext := k.Seal("a", []byte("hunter2"))
	plaintext, err := k.Open("a", ciphertext)
	if err != nil || string(plaintext) != "hunter2" || bytes.Contains(ciphertext, plaintext) {
		t.Errorf("got %q, %v", plaintext, err)
	}
	if _, err := k.Open("b", ciphertext); err == nil {
		t.Error("opened for another purpose")
	}
	if _, err := NewKey().Open("a", ciphertext); err == nil {
		t.Error("opened with another key")
	}
	if printed := fmt.Sprintf("%v", k); strings.ContainsAny(printed, "0123456789") {
		t.Errorf("a key prints as %s", printed)
	}
}

func TestConcurrentProcessesShareOneKeyFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	keys := make([]Key, 8)
	var wg sync.WaitGroup
	for i := range keys {
		wg.Go(func() {
			var err error
			if keys[i], err = LoadOrCreateKey(dir); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, k := range keys {
		if k != keys[0] || k == (Key{}) {
			t.Fatal("the keys differ, or are zero")
		}
	}
}
