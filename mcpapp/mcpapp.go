// Package mcpapp adds [MCP Apps] to a go-sdk server: HTML views that a host such
// as Claude shows as cards in the conversation.
//
// Serve a view with [AddView], and register tools with the SDK's own AddTool:
//
//	view := mcpapp.AddView(server, mcpapp.ViewOptions{Name: "forecast", HTML: html})
//	mcp.AddTool(server, view.Bind(&mcp.Tool{Name: "show_forecast"}), showForecast)
//	mcp.AddTool(server, mcpapp.AppOnly(&mcp.Tool{Name: "get_hours"}), getHours)
//
// The package imports only go-sdk and the standard library, so it can be copied into any module.
//
// [MCP Apps]: https://github.com/modelcontextprotocol/ext-apps
package mcpapp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// ExtensionID names MCP Apps among a server's or a client's capabilities.
	ExtensionID = "io.modelcontextprotocol/ui"

	// MIMEType marks a resource as a view.
	MIMEType = "text/html;profile=mcp-app"
)

// ViewOptions describe a view. Name and HTML are required.
type ViewOptions struct {
	// Name identifies the view within the server. It has letters, digits, "_", "-" and ".".
	Name string
	// Title is the name that a host may show. The default is Name.
	Title string
	// HTML is the whole document. A host loads nothing else unless CSP allows it.
	HTML string

	// URIPrefix starts the view's URI, and ends in a slash. The default is "ui://<Name>/".
	URIPrefix string

	// CSP lists the outside origins that the view uses. The default is none.
	CSP CSP
	// Permissions are the browser features that the view asks for. A host may refuse them.
	Permissions []Permission
	// DisplayModes are the modes that the view supports. The default is those in the view's own handshake.
	DisplayModes []DisplayMode
	// Borderless asks the host to draw no border or background around the view.
	Borderless bool
}

// CSP lists origins, such as "https://api.example.com", that a host adds to the view's Content Security Policy.
type CSP struct {
	ConnectDomains  []string `json:"connectDomains,omitempty"`  // for fetch and WebSocket
	ResourceDomains []string `json:"resourceDomains,omitempty"` // for scripts, styles, images, fonts and media
	FrameDomains    []string `json:"frameDomains,omitempty"`    // for nested frames
	BaseURIDomains  []string `json:"baseUriDomains,omitempty"`  // for <base href>
}

// A Permission is a browser feature that a sandboxed view lacks by default.
type Permission string

// The permissions.
const (
	Camera         Permission = "camera"
	Microphone     Permission = "microphone"
	Geolocation    Permission = "geolocation"
	ClipboardWrite Permission = "clipboardWrite"
)

// A DisplayMode is a way in which a host shows a view.
type DisplayMode string

// The display modes.
const (
	Inline           DisplayMode = "inline"
	Fullscreen       DisplayMode = "fullscreen"
	PictureInPicture DisplayMode = "pip"
)

// A View is an HTML document that a server offers as a ui:// resource.
type View struct{ uri string }

var (
	validName      = regexp.MustCompile(`^[\w.-]+$`)
	validURIPrefix = regexp.MustCompile(`^ui://([\w.-]+/)+$`)
)

// AddView serves a view, and has the server declare the MCP Apps extension.
// Like the SDK's AddTool, it panics if the options are invalid.
//
// Hosts cache a view by its URI, so the URI contains a hash of the HTML. They also cache tool
// lists, and so request old hashes long after a deploy. Those resolve to the current HTML.
func AddView(server *mcp.Server, opts ViewOptions) *View {
	if opts.URIPrefix == "" {
		opts.URIPrefix = "ui://" + opts.Name + "/"
	}
	switch {
	case !validName.MatchString(opts.Name):
		panic(fmt.Sprintf("mcpapp: view name %q must match %s", opts.Name, validName))
	case !validURIPrefix.MatchString(opts.URIPrefix):
		panic(fmt.Sprintf("mcpapp: URIPrefix %q must match %s", opts.URIPrefix, validURIPrefix))
	case opts.HTML == "":
		panic(fmt.Sprintf("mcpapp: view %q has no HTML", opts.Name))
	}
	hash := sha256.Sum256([]byte(opts.HTML))
	view := &View{uri: fmt.Sprintf("%s%x.html", opts.URIPrefix, hash[:6])}

	// Some hosts read the metadata from the listing, and others from the contents.
	meta := opts.buildMeta()
	read := func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: opts.HTML, Meta: meta}}}, nil
	}
	server.AddResource(&mcp.Resource{
		URI: view.uri, Name: opts.Name, Title: opts.Title, MIMEType: MIMEType, Meta: meta,
	}, read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: opts.URIPrefix + "{hash}.html", Name: opts.Name, Title: opts.Title, MIMEType: MIMEType, Meta: meta,
	}, read)
	server.AddReceivingMiddleware(declareExtension)
	return view
}

func (o ViewOptions) buildMeta() mcp.Meta {
	ui := map[string]any{"csp": o.CSP, "prefersBorder": !o.Borderless}
	if len(o.Permissions) > 0 {
		permissions := map[Permission]struct{}{}
		for _, permission := range o.Permissions {
			permissions[permission] = struct{}{}
		}
		ui["permissions"] = permissions
	}
	if len(o.DisplayModes) > 0 {
		ui["availableDisplayModes"] = o.DisplayModes
	}
	return mcp.Meta{"ui": ui}
}

// declareExtension adds MCP Apps to the capabilities in either protocol's handshake.
// The SDK takes capabilities only in NewServer, but gives each result its own copy.
func declareExtension(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return result, err
		}
		var capabilities *mcp.ServerCapabilities
		switch result := result.(type) {
		case *mcp.InitializeResult:
			capabilities = result.Capabilities
		case *mcp.DiscoverResult:
			capabilities = result.Capabilities
		}
		if capabilities != nil {
			capabilities.AddExtension(ExtensionID, map[string]any{"mimeTypes": []string{MIMEType}})
		}
		return result, nil
	}
}

// URI returns the view's current ui:// URI.
func (v *View) URI() string { return v.uri }

// Bind has a host show the view for each call of tool, and returns tool. Call it before AddTool.
// The tool must still return useful content, since some hosts show no views.
func (v *View) Bind(tool *mcp.Tool) *mcp.Tool {
	setUIMeta(tool, "resourceUri", v.uri)
	tool.Meta["ui/resourceUri"] = v.uri // deprecated, but older hosts read no other key
	return tool
}

// AppOnly asks hosts to hide tool from the model, so that only views call it, and returns tool.
// Call it before AddTool. It is no access control: some hosts show such a tool to the model anyway.
func AppOnly(tool *mcp.Tool) *mcp.Tool {
	setUIMeta(tool, "visibility", []string{"app"})
	return tool
}

// setUIMeta sets _meta.ui[key]. It copies the maps, which other tools may share.
func setUIMeta(tool *mcp.Tool, key string, value any) {
	meta, ui := mcp.Meta{}, map[string]any{}
	maps.Copy(meta, tool.Meta)
	if existing, ok := meta["ui"].(map[string]any); ok {
		maps.Copy(ui, existing)
	}
	ui[key] = value
	meta["ui"] = ui
	tool.Meta = meta
}

// WithViewData adds data that is for the view alone to result, which may be nil, and returns the result.
// The view reads it from result._meta[key], so it costs the model no tokens.
//
// It is no place for secrets, since a few hosts pass _meta to the model. Others drop it when a
// conversation is reopened, so let the view also fetch the data with an [AppOnly] tool.
func WithViewData(result *mcp.CallToolResult, key string, data any) *mcp.CallToolResult {
	if result == nil {
		result = &mcp.CallToolResult{}
	}
	if result.Meta == nil {
		result.Meta = mcp.Meta{}
	}
	result.Meta[key] = data
	return result
}
