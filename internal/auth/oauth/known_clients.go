package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
)

// knownClients substitute for metadata documents that cannot be fetched. Claude's
// are refused to some cloud addresses (anthropics/claude-code#84263).
var knownClients = []client{{
	ID:           "https://claude.ai/oauth/mcp-oauth-client-metadata",
	Name:         "Claude",
	RedirectURIs: []string{"https://claude.ai/api/mcp/auth_callback"},
}, {
	ID:           "https://claude.ai/oauth/claude-code-client-metadata",
	Name:         "Claude Code",
	RedirectURIs: []string{"http://localhost/callback", "http://127.0.0.1/callback"},
}, {
	ID:           "https://chatgpt.com/oauth/client.json",
	Name:         "ChatGPT",
	RedirectURIs: []string{"https://chatgpt.com/connector_platform_oauth_redirect"},
}, {
	ID:           "https://vscode.dev/oauth/client-metadata.json",
	Name:         "Visual Studio Code",
	RedirectURIs: []string{"https://vscode.dev/redirect", "http://127.0.0.1:33418/"},
}}

// CheckKnownClients fetches the metadata documents of Claude, Claude Code, ChatGPT
// and VS Code through transport. Its error has one line for each that failed.
func CheckKnownClients(ctx context.Context, transport http.RoundTripper) error {
	errs := make([]error, len(knownClients))
	var requests sync.WaitGroup
	for i, known := range knownClients {
		requests.Go(func() {
			_, _, err := fetchDocument(ctx, transport, known.ID)
			if err != nil {
				errs[i] = fmt.Errorf("%s: %w", known.Name, err)
			}
		})
	}
	requests.Wait()
	return errors.Join(errs...)
}
