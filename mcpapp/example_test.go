package mcpapp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/mcpapp"
)

type forecast struct {
	HighCelsius int `json:"high_celsius"`
}

func getForecast(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, forecast, error) {
	return mcpapp.WithViewData(nil, "example/hourly", []int{14, 19, 21}), forecast{HighCelsius: 21}, nil
}

func Example() {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather"}, nil)
	view := mcpapp.AddView(server, mcpapp.ViewOptions{Name: "forecast", HTML: "<!doctype html>…"})
	mcp.AddTool(server, view.Bind(&mcp.Tool{Name: "show_forecast"}), getForecast)
	mcp.AddTool(server, mcpapp.AppOnly(&mcp.Tool{Name: "refresh_forecast"}), getForecast)

	session := connect(server)
	defer session.Close()
	for tool, err := range session.Tools(context.Background(), nil) {
		check(err)
		fmt.Println(tool.Name, toJSON(tool.Meta["ui"]))
	}
	// Output:
	// refresh_forecast {"visibility":["app"]}
	// show_forecast {"resourceUri":"ui://forecast/430a8c04d395.html"}
}

func ExampleAddView() {
	server := mcp.NewServer(&mcp.Implementation{Name: "maps"}, nil)
	view := mcpapp.AddView(server, mcpapp.ViewOptions{
		Name:        "map",
		HTML:        "<!doctype html>…",
		CSP:         mcpapp.CSP{ResourceDomains: []string{"https://tiles.example.com"}},
		Permissions: []mcpapp.Permission{mcpapp.Geolocation},
	})

	session := connect(server)
	defer session.Close()
	result, err := session.ReadResource(context.Background(), &mcp.ReadResourceParams{URI: view.URI()})
	check(err)
	fmt.Println(toJSON(result.Contents[0].Meta["ui"]))
	// Output:
	// {"csp":{"resourceDomains":["https://tiles.example.com"]},"permissions":{"geolocation":{}},"prefersBorder":true}
}

func ExampleWithViewData() {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "show_forecast"}, getForecast)

	session := connect(server)
	defer session.Close()
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "show_forecast"})
	check(err)
	fmt.Println("model:", toJSON(result.StructuredContent))
	fmt.Println("view:", toJSON(result.Meta["example/hourly"]))
	// Output:
	// model: {"high_celsius":21}
	// view: [14,19,21]
}

// connect returns a client's session with server, as a host would have.
func connect(server *mcp.Server) *mcp.ClientSession {
	serverTransport, clientTransport := mcp.NewInMemoryTransports()
	_, err := server.Connect(context.Background(), serverTransport, nil)
	check(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(context.Background(), clientTransport, nil)
	check(err)
	return session
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	check(err)
	return string(text)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
