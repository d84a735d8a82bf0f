package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"

	"github.com/porthole-mcp/porthole/mcpapp"
)

// hostFontOrigin serves the font that Claude passes to views.
const hostFontOrigin = "https://assets.claude.ai"

// A View is an HTML document that hosts mount as a card. Every app has one, and [AddView] adds another.
type View struct {
	resource      *mcpapp.View // nil if the compiled view is missing
	cardURLPrefix string
}

// AddView adds a view for cards that share little code with the app's default view. Its source is
// views/<app>/<name>/main.tsx, [Tool.View] shows it, and load becomes the tool load_<name>, as with [AddLoader].
// name must differ from that of every app and other view.
func AddView[Out Result](
	h *Host, name, title string, load func(ctx context.Context, c Caller, id string) (Out, error),
) *View {
	addLoader(h, name, load)
	return h.addView(name, h.app.Name+"."+name, title)
}

// Card is [Host.Card] for an object that this view shows.
func (v *View) Card(id string) Card { return Card{ID: id, URL: v.cardURLPrefix + url.PathEscape(id)} }

// addView serves views/dist/<fileName>.html as a ui:// resource. It records an error in h.mountErr.
func (h *Host) addView(name, fileName, title string) *View {
	view := &View{cardURLPrefix: h.URL + "/card/" + name + "/"}
	html, err := h.runtime.readView(fileName)
	if err != nil {
		h.mountErr = errors.Join(h.mountErr, err)
		return view
	}
	csp := h.app.CSP
	csp.ResourceDomains = append([]string{hostFontOrigin}, csp.ResourceDomains...)
	view.resource = mcpapp.AddView(h.runtime.MCP, mcpapp.ViewOptions{
		Name:         name,
		Title:        title,
		HTML:         html,
		URIPrefix:    "ui://porthole/" + fileName + "/",
		CSP:          csp,
		Permissions:  append([]mcpapp.Permission{mcpapp.ClipboardWrite}, h.app.Permissions...),
		DisplayModes: []mcpapp.DisplayMode{mcpapp.Inline, mcpapp.Fullscreen},
	})
	return view
}

// validCSPSource matches the entries that views/host/policy.ts accepts.
var validCSPSource = regexp.MustCompile(`(?i)^(https?|wss?)://(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:\d{1,5})?(/[\w./~%-]*)?$`)

// validateCSP returns an error for an entry of a.CSP that a host would silently drop.
func validateCSP(a App) error {
	sources := slices.Concat(a.CSP.ConnectDomains, a.CSP.ResourceDomains, a.CSP.FrameDomains, a.CSP.BaseURIDomains)
	for _, source := range sources {
		if !validCSPSource.MatchString(source) {
			return fmt.Errorf("%s: App.CSP has %q, expected an origin such as https://api.example.com", a.Name, source)
		}
	}
	return nil
}
