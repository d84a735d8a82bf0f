package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
)

var (
	routeLiteralPattern    = regexp.MustCompile(`"((?:GET|POST|PUT|PATCH|DELETE) /[^" ]*)",`)
	nonLiteralRoutePattern = regexp.MustCompile(`\bHandlePage\((?:[^"p]|"/)`)
	wildcardPattern        = regexp.MustCompile(`\{[^}]+\}`)
)

// listRoutes reads the patterns from the source, as a ServeMux does not list them.
func (it isolationTest) listRoutes() (patterns []string) {
	repository := os.DirFS("../..")
	for _, root := range []string{"apps", "internal"} {
		it.requireNoError(fs.WalkDir(repository, root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(repository, path)
			if nonLiteralRoutePattern.Match(source) {
				it.Errorf(`%s: write each page's pattern as one string with its method, such as "GET /things/{id}"`,
					path)
			}
			for _, match := range routeLiteralPattern.FindAllSubmatch(source, -1) {
				patterns = append(patterns, strings.TrimSuffix(string(match[1]), "{$}"))
			}
			return err
		}))
	}
	if !slices.Contains(patterns, "GET /card/{app}/{id}") {
		it.Fatalf("the card page is not among the routes found: %q", patterns)
	}
	return patterns
}

// checkPages requests every route with the ids of the owner's cards and tokens.
func (it isolationTest) checkPages() {
	owner, err := it.server.Auth.GetPerson(it.Context(), ownerEmail)
	it.requireNoError(err)
	// Ids this long cannot turn up in a page by chance.
	const grant, noGrant = "73100001", "73100000"
	_, err = it.server.DB.Exec(it.Context(), `ALTER TABLE core.grants ALTER id RESTART `+grant)
	it.requireNoError(err)
	_, err = it.server.Auth.CreatePersonalToken(it.Context(), identity.Operator, owner.ID, "", 0)
	it.requireNoError(err)
	ownerGrant := storedObject{ID: grant, app: apps[0].Name}

	browser := it.server.Browser(otherEmail, it.role)
	for _, pattern := range it.listRoutes() {
		method, path, _ := strings.Cut(pattern, " ")
		request := func(x storedObject) string {
			filled := wildcardPattern.ReplaceAllString(strings.ReplaceAll(path, "{app}", x.app), url.PathEscape(x.ID))
			page := browser.Send(method, filled, "")
			return fmt.Sprintf("%d %s\n%s", page.Status, page.Header.Get("Location"), page.Body)
		}
		switch {
		case strings.HasPrefix(path, "/admin/"): // these show every user's objects to an admin by design
			if it.role != app.Admin && !strings.HasPrefix(request(ownerGrant), "403 ") {
				it.Errorf("%s admits the role %s", pattern, it.role)
			}
		case wildcardPattern.MatchString(path):
			it.assertLooksMissing(pattern, ownerGrant, storedObject{ID: noGrant, app: ownerGrant.app}, request)
			for _, x := range it.ownerObjects {
				it.assertLooksMissing(pattern, x, x.withMissingID(), request)
			}
		case method == http.MethodGet:
			page := request(storedObject{})
			for _, x := range append(it.ownerObjects, ownerGrant) {
				// An id that both users received is an example's argument, and not private.
				if strings.Contains(page, x.ID) && !slices.Contains(it.otherObjects, x) {
					it.Errorf("%s shows another user's id %s", pattern, x.ID)
				}
			}
		}
	}
	if grants, err := it.server.Auth.ListGrants(it.Context(), owner.ID); err != nil || len(grants) != 2 {
		it.Errorf("the owner has %d of their 2 tokens left: %v", len(grants), err)
	}
}
