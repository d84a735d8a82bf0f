// Client takes an MCP URL, a redirect URI, a tool and its arguments as JSON, and
// connects with go-sdk's OAuth client, for views/pages/oauth.test.ts. It prints the
// URL to open, reads the URL that the browser ended at, and prints, quoted, what
// the tool says.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

func main() {
	ctx, endpoint, callback := context.Background(), os.Args[1], os.Args[2]
	handler := must(auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go client", RedirectURIs: []string{callback}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult,
			error) {
			fmt.Println(args.URL)
			var ended string
			must(fmt.Scanln(&ended))
			query := must(url.Parse(ended)).Query()
			return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"),
				Iss: query.Get("iss")}, nil
		},
	}))
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session := must(client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, OAuthHandler: handler},
		nil))
	result := must(session.CallTool(ctx,
		&mcp.CallToolParams{Name: os.Args[3], Arguments: json.RawMessage(os.Args[4])}))
	fmt.Printf("%q\n", result.Content[0].(*mcp.TextContent).Text)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
