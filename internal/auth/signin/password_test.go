package signin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

const (
	ada      = "ada@example.com"
	password = "caf\u00e9 by the harbour"
)

// A team is a server in team mode, with the steps that the tests share.
type team struct {
	*apptest.Server
	t *testing.T
}

func startTeam(t *testing.T) team {
	t.Parallel()
	return team{apptest.StartTeam(t, apptest.App(func(*app.Host) {})), t}
}

func (s team) requireNoError(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s team) exec(sql string) {
	s.t.Helper()
	_, err := s.DB.Exec(s.t.Context(), sql)
	s.requireNoError(err)
}

func (s team) getPerson(email string) auth.Person {
	s.t.Helper()
	p, err := s.Auth.GetPerson(s.t.Context(), email)
	s.requireNoError(err)
	return p
}

func (s team) invite(email string) string {
	link, err := s.Auth.Invite(s.t.Context(), identity.Operator, email, identity.Member)
	s.requireNoError(err)
	return link
}

func (s team) createResetLink(email string) string {
	link, err := s.Auth.CreateResetLink(s.t.Context(), identity.Operator, s.getPerson(email))
	s.requireNoError(err)
	return link
}

func (s team) remove(email string) {
	s.requireNoError(s.Auth.RemovePerson(s.t.Context(), identity.Operator, s.getPerson(email)))
}

// createSetupLink first reverts the admin that every test server starts with.
func (s team) createSetupLink() string {
	s.exec(`UPDATE core.people SET email = 'local' WHERE id = 1`)
	link, err := s.Auth.CreateSetupLink(s.t.Context())
	s.requireNoError(err)
	return link
}

// join returns the browser in which a link was used.
func (s team) join(link, password string) *apptest.Client {
	s.t.Helper()
	browser := s.AnonymousClient()
	browser.Post(link, url.Values{"password": {password}}).Is(http.StatusSeeOther)
	return browser
}

// redeemConcurrently posts to all links at once, and returns the number of successes.
func (s team) redeemConcurrently(links ...string) int32 {
	var successCount atomic.Int32
	var posts sync.WaitGroup
	for i, link := range links {
		posts.Go(func() {
			page := s.AnonymousClient().Post(link,
				url.Values{"email": {fmt.Sprintf("p%d@example.com", i)}, "password": {password}})
			if page.Status == http.StatusSeeOther {
				successCount.Add(1)
			} else if page.Status != http.StatusNotFound {
				s.t.Errorf("a failed redemption got status %d", page.Status)
			}
		})
	}
	posts.Wait()
	return successCount.Load()
}

func signIn(browser *apptest.Client, email, password, from string) apptest.Page {
	return browser.Post("/signin", url.Values{"email": {email}, "password": {password}, "next": {"/card/a/b?c=d"}},
		"X-Forwarded-For", from)
}

func TestSignInAndOut(t *testing.T) {
	s := startTeam(t)
	s.join(s.invite(ada), password)
	browser := s.AnonymousClient()
	signIn(browser, " Ada@Example.com", "cafe\u0301 by the harbour", "").Is(http.StatusSeeOther, "/card/a/b?c=d")
	browser.Get("/host.json").Is(http.StatusOK, ada)
	if to := browser.Get("/signin?next=//example.com").Is(http.StatusSeeOther).Header.Get("Location"); to != "/" {
		t.Errorf("went on to %q", to)
	}
	browser.Post("/signout", nil, "Origin", "https://example.com").Is(http.StatusForbidden)
	browser.Post("/signout", url.Values{"next": {"/a"}}).Is(http.StatusSeeOther, "/signin?next=%2Fa")
	browser.Get("/host.json").Is(http.StatusSeeOther, "/signin")
}

func TestSignInErrorsDoNotRevealAccounts(t *testing.T) {
	s := startTeam(t)
	s.join(s.invite(ada), "some other password")
	s.invite("invited@example.com")
	s.join(s.invite("removed@example.com"), password)
	s.remove("removed@example.com")
	expected := signIn(s.AnonymousClient(), ada, password, "").Is(http.StatusForbidden, "do not match").Body
	for _, email := range []string{"nobody@example.com", "invited@example.com", "removed@example.com"} {
		got := signIn(s.AnonymousClient(), email, password, "").Is(http.StatusForbidden).Body
		if strings.ReplaceAll(got, email, ada) != expected {
			t.Errorf("%s got another page:\n%s", email, got)
		}
	}
}

func TestGuessingIsLimitedWithoutLockingTheOwnerOut(t *testing.T) {
	s := startTeam(t)
	known := s.join(s.invite(ada), password)
	replica := s.Replica().AnonymousClient()
	for range 10 {
		signIn(replica, ada, "a guess", "192.0.2.1").Is(http.StatusForbidden)
	}
	for range 110 {
		signIn(replica, ada, password, "192.0.2.1").Is(http.StatusTooManyRequests, "Try again in 15 min")
	}
	signIn(s.AnonymousClient(), "grace@example.com", "a guess", "192.0.2.1").Is(http.StatusTooManyRequests)
	for range 11 { // the right password is not counted
		signIn(s.AnonymousClient(), ada, password, "192.0.2.2").Is(http.StatusSeeOther)
	}

	s.exec(`UPDATE core.attempts SET count = 100`) // as after guesses from many addresses
	signIn(s.AnonymousClient(), ada, password, "192.0.2.3").Is(http.StatusTooManyRequests)
	signIn(known, ada, password, "192.0.2.1").Is(http.StatusSeeOther)

	s.exec(`UPDATE core.attempts SET expires_at = now()`)
	signIn(replica, ada, password, "192.0.2.1").Is(http.StatusSeeOther)
}

func TestLinkWorksOnce(t *testing.T) {
	s := startTeam(t)
	link := s.invite(ada)
	s.AnonymousClient().Send(http.MethodHead, link, "").Is(http.StatusOK)
	s.AnonymousClient().Get(link).Is(http.StatusOK, ada)
	for bad, expected := range map[string]string{
		"short": "has 5", strings.Repeat("abcde", 52): "has 260", "121212121212": "too easy", ada: "too easy",
	} {
		s.AnonymousClient().Post(link, url.Values{"password": {bad}}).Is(http.StatusBadRequest, expected)
	}
	if successCount := s.redeemConcurrently(link, link, link, link); successCount != 1 {
		t.Errorf("the link worked %d times", successCount)
	}

	replaced, expired := s.createResetLink(ada), s.createResetLink(ada)
	s.AnonymousClient().Get(replaced).Is(http.StatusNotFound)
	s.exec(`UPDATE core.links SET expires_at = now()`)
	s.AnonymousClient().Post(expired, url.Values{"password": {password}}).Is(http.StatusNotFound)
}

func TestOnlyOneFirstAdmin(t *testing.T) {
	s := startTeam(t)
	spare := s.createSetupLink()
	successCount := s.redeemConcurrently(s.createSetupLink(), s.createSetupLink(), s.createSetupLink(),
		s.createSetupLink())
	if successCount != 1 {
		t.Errorf("%d set-up links worked", successCount)
	}
	s.AnonymousClient().Get(spare).Is(http.StatusNotFound)
	people, err := s.Auth.ListPeople(t.Context())
	if err != nil || len(people) != 1 || people[0].ID != identity.Operator.ID || people[0].Role != identity.Admin {
		t.Errorf("got %+v, %v; expected one admin, in the local person's row", people, err)
	}
}

func TestResetRevokesAllAccess(t *testing.T) {
	s := startTeam(t)
	old := s.join(s.invite(ada), password)
	var connector string
	s.requireNoError(pgx.BeginFunc(t.Context(), s.DB, func(tx pgx.Tx) error {
		grant, err := auth.CreateGrant(t.Context(), tx, identity.Operator, s.getPerson(ada).ID,
			auth.Grant{Kind: auth.Connector, Resource: s.Auth.Resource()})
		if err == nil {
			connector, err = auth.IssueToken(t.Context(), tx, grant, auth.Bearer, 0)
		}
		return err
	}))
	personal, err := s.Auth.CreatePersonalToken(t.Context(), identity.Operator, s.getPerson(ada).ID, "nightly", 0)
	s.requireNoError(err)
	link := s.createResetLink(ada)
	old.Get("/host.json").Is(http.StatusOK)

	s.join(link, "a brand new password").Get("/host.json").Is(http.StatusOK, ada)
	old.Get("/host.json").Is(http.StatusSeeOther)
	s.AnonymousClient().Post("/mcp", nil, "Authorization", "Bearer "+connector).Is(http.StatusUnauthorized)
	s.AnonymousClient().Post("/mcp", nil, "Authorization", "Bearer "+personal).Is(http.StatusUnauthorized)
	signIn(old, ada, password, "").Is(http.StatusForbidden)
	signIn(old, ada, "a brand new password", "").Is(http.StatusSeeOther)
}

func TestPasswordChangeRequiresCurrentPasswordAndRevokesOtherAccess(t *testing.T) {
	s := startTeam(t)
	browser, other := s.join(s.invite(ada), password), s.AnonymousClient()
	signIn(other, ada, password, "").Is(http.StatusSeeOther)
	const next = "tea on the pier at five"
	change := func(from *apptest.Client, present, next string) apptest.Page {
		return from.Post("/account/password", url.Values{"present": {present}, "password": {next}})
	}
	browser.Get("/account").Is(http.StatusOK, `href="/account/password"`)
	change(browser, "not the one at all", next).Is(http.StatusForbidden, "not your present password")
	change(browser, password, "short").Is(http.StatusBadRequest)
	other.Get("/account").Is(http.StatusOK)

	change(browser, password, next).Is(http.StatusSeeOther)
	browser.Get("/account?done=password").Is(http.StatusOK, "Your password is changed")
	other.Get("/account").Is(http.StatusSeeOther)
	signIn(s.AnonymousClient(), ada, password, "").Is(http.StatusForbidden)
	signIn(s.AnonymousClient(), ada, next, "").Is(http.StatusSeeOther)

	for range 10 {
		change(browser, "a guess at it", password).Is(http.StatusForbidden)
	}
	change(browser, next, password).Is(http.StatusTooManyRequests)
}
