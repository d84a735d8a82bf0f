// Package web renders the server's own pages: sign-in, account and administration. They are plain
// forms that also work with scripts disabled. Their stylesheet is views/pages/pages.css.
package web

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// Files holds the layout and the icon.
//
//go:embed layout.html favicon.svg
var Files embed.FS

// A Link is an entry in the top bar.
type Link struct {
	Title string `json:"title"`
	Href  string `json:"href"`
}

// A Visitor describes the sender of a page request.
type Visitor struct {
	Addr  netip.Addr // the real address, behind any trusted proxy
	Email string     // empty before sign-in, and in local mode
	Links []Link
}

type visitorKey struct{}

// WithVisitor returns r with v attached.
func WithVisitor(r *http.Request, v Visitor) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), visitorKey{}, v))
}

// VisitorOf returns what [WithVisitor] attached.
func VisitorOf(r *http.Request) Visitor {
	v, _ := r.Context().Value(visitorKey{}).(Visitor)
	return v
}

// A Page is one rendering of a [Template].
type Page struct {
	Title  string
	Status int    // default 200
	Notice string // a success message, under the title
	Error  string // an error message, under the title
	Narrow bool   // a small centred box, as for signing in
	Data   any    // passed to the template

	// AllowExternalRedirect lets the page's forms redirect to another site. Under the default
	// Content-Security-Policy, browsers silently block that.
	AllowExternalRedirect bool
}

// A Template is the body of a page.
type Template struct{ t *template.Template }

var layout = template.Must(template.New("layout.html").Funcs(template.FuncMap{
	"time": func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },

	"submitOnceScript": func() template.JS { return template.JS(submitOnceScript) },
}).ParseFS(Files, "layout.html"))

// MustParse parses the html/template file of a page's body, and panics on an error. The template
// may call "time" on a time.Time, and the templates that the files in parts define.
func MustParse(files fs.FS, name string, parts ...string) Template {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err)
	}
	body := parse(string(text))
	for _, part := range parts {
		template.Must(body.t.ParseFS(files, part))
	}
	return body
}

func parse(text string) Template {
	t := template.Must(layout.Clone())
	template.Must(t.New("body").Parse(text))
	return Template{t}
}

// Render writes the page, or writes nothing and returns an error.
func (t Template) Render(w http.ResponseWriter, r *http.Request, p Page) error {
	var html bytes.Buffer
	data := struct {
		Page
		Visitor
		Path string
	}{p, VisitorOf(r), r.URL.Path}
	if err := t.t.Execute(&html, data); err != nil {
		return err
	}
	policy := []string{
		"default-src 'none'", scriptDirective, "style-src 'self'", "img-src 'self'",
		"base-uri 'none'", "frame-ancestors 'none'",
	}
	if !p.AllowExternalRedirect {
		policy = append(policy, "form-action 'self'")
	}
	w.Header().Set("Content-Security-Policy", strings.Join(policy, "; "))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = html.WriteTo(w)
	return nil
}

var errorPage = parse(`<p><a href="/">Go to the start page</a></p>`)

// Fail writes an error page with status and message.
func Fail(w http.ResponseWriter, r *http.Request, status int, message string) {
	_ = errorPage.Render(w, r, Page{Title: http.StatusText(status), Status: status, Error: message, Narrow: true})
}
