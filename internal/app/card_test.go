package app

import (
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestCardTokenExpiresAndIsScopedToItsApp(t *testing.T) {
	h := &Host{app: App{Name: "a"}}
	other := &Host{app: App{Name: "b"}}
	c := identity.NewLocalCaller("test")
	now := time.Now().Unix()
	if err := h.verifyPress(c, &Press{ID: "x", Token: h.signCardToken(c, "x", 0, now+60)}); err != nil {
		t.Errorf("a fresh token: %v", err)
	}
	if h.verifyPress(c, &Press{ID: "x", Token: h.signCardToken(c, "x", 0, now-1)}) == nil {
		t.Error("an expired token passed")
	}
	if h.verifyPress(c, &Press{ID: "x", Token: other.signCardToken(c, "x", 0, now+60)}) == nil {
		t.Error("another app's token passed")
	}
}
