package web

import (
	"crypto/sha256"
	_ "embed" // for submitOnceScript
	"encoding/base64"
)

// submitOnceScript is inlined in the layout. It is the only script of any page.
//
//go:embed submit_once.js
var submitOnceScript string

// scriptDirective is the Content-Security-Policy directive that allows
// submitOnceScript, by its hash, and no other script.
var scriptDirective = func() string {
	hash := sha256.Sum256([]byte(submitOnceScript))
	return "script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}()
