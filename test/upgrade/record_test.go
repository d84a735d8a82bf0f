//go:build upgrade

package upgrade

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

var releaseBinary = flag.String("record", "", "rewrite the fixture with the release binary at this absolute `path`")

// A recorder uses every app of a release, and lists the calls whose results become the expected values.
type recorder struct {
	fixture
	t       *testing.T
	server  *server
	clients map[string]*client // signed in with a session cookie, by user
}

// recordFixture writes dump.sql and expected.json into releaseDirectory.
func recordFixture(t *testing.T, binary string) {
	databaseURL := pgtest.URL(t)
	r := &recorder{t: t, server: startServer(t, binary, databaseURL), clients: map[string]*client{}}
	r.fixture = fixture{Tokens: map[string]string{}, Sessions: map[string]string{}, IDs: map[string]string{}}
	r.MockOrigin = startMockAPI(t).origin
	r.createUsers()
	r.createOAuthGrant()
	r.createImports()
	r.createCharts()
	r.createExchanges()
	r.createApprovals()
	r.clients[member].pressButton("hello", "world", "wave", nil)
	r.addCall("wave", member, "hello", nil)

	// The dump comes first, because a drill-down replaces a chart's stored selection.
	r.RecordedAt = time.Now().UTC().Truncate(time.Second)
	dump := dumpDatabase(t, databaseURL)
	for i := range r.Calls {
		r.recordResult(&r.Calls[i])
	}
	for i, chart := range r.Charts {
		r.Charts[i] = inspectChart(t, r.clients[chart.Call.User], r.recordResult(&chart.Call))
		r.Charts[i].Call = chart.Call
	}
	expected, err := json.Marshal(r.fixture, json.Deterministic(true), jsontext.WithIndent(" "))
	requireNoError(t, err)
	writeFile(t, filepath.Join(releaseDirectory, "dump.sql"), dump)
	writeFile(t, filepath.Join(releaseDirectory, "expected.json"), string(expected)+"\n")
}

// addCall lists a call to record. The text of its result must have each of contains.
func (r *recorder) addCall(name, user, tool string, args object, contains ...string) {
	r.Calls = append(r.Calls, recordedCall{Name: name, User: user, Tool: tool, Args: args, Contains: contains})
}

// addRefusedCall lists a call that must return an error result.
func (r *recorder) addRefusedCall(name, user, tool string, args object) {
	r.Calls = append(r.Calls, recordedCall{Name: name, User: user, Tool: tool, Args: args, IsError: true})
}

func (r *recorder) recordResult(call *recordedCall) toolResult {
	result := call.check(r.t, r.clients[call.User])
	if result.fields != nil && !call.IsError {
		call.Fields = removeUnstableFields(convertJSON[object](r.t, result.fields))
	}
	return result
}

// dumpDatabase returns SQL that needs no psql. It omits the sample rows, which the server loads when it starts.
func dumpDatabase(t *testing.T, databaseURL string) string {
	args := []string{"--no-owner", "--no-privileges", "--inserts", "--dbname", databaseURL,
		"--exclude-table-data=chart.samples", "--exclude-table-data=chart_data.(seattle_weather|penguins|gapminder)"}
	dump := runProgram(t, ".", "pg_dump", args...)
	dump = regexp.MustCompile(`(?m)^(--|\\(un)?restrict ).*$`).ReplaceAllString(dump, "")
	return strings.TrimSpace(regexp.MustCompile(`\n{3,}`).ReplaceAllString(dump, "\n\n")) + "\n"
}

func (r *recorder) createUsers() {
	r.joinTeam(admin, r.server.setupURL)
	r.joinTeam(approver, r.server.runCommand(r.t, "", "user", "add", formatEmail(approver), "--role", "approver"))
	for _, user := range []string{member, removed} {
		r.joinTeam(user, r.server.runCommand(r.t, "", "user", "add", formatEmail(user)))
	}
	r.server.runCommand(r.t, "", "user", "remove", formatEmail(removed))
	r.InvitationURL = r.server.runCommand(r.t, "", "user", "add", formatEmail(invited))
}

// joinTeam sets user's password, and records the session cookie and a new personal token.
func (r *recorder) joinTeam(user, joinURL string) {
	c := r.server.newClient(r.t, "")
	c.submitForm(joinURL, url.Values{"email": {formatEmail(user)}, "password": {password}})
	base, _ := url.Parse(publicURL)
	for _, cookie := range c.http.Jar.Cookies(base) {
		if cookie.Name == sessionCookie {
			r.Sessions[user] = cookie.Value
		}
	}
	r.clients[user] = c
	r.Tokens[user] = r.server.runCommand(r.t, "", "token", "create", formatEmail(user),
		"--name", "nightly script", "--days", "30")
}

func (r *recorder) createOAuthGrant() {
	const redirectURI, verifier = "https://client.example/callback", "fixture-code-verifier-of-at-least-43-characters"
	host := r.server.newClient(r.t, "")
	metadata := `{"client_name":"Notebook","redirect_uris":["` + redirectURI + `"],"token_endpoint_auth_method":"none"}`
	_, body := host.sendRequest(http.MethodPost, "/oauth/register", "application/json", metadata, http.StatusCreated)
	var registration object
	requireNoError(r.t, json.Unmarshal([]byte(body), &registration))
	r.OAuthClientID = registration["client_id"].(string)

	challenge := sha256.Sum256([]byte(verifier))
	query := url.Values{
		"response_type": {"code"}, "client_id": {r.OAuthClientID}, "redirect_uri": {redirectURI},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}
	location := r.clients[member].submitForm("/oauth/authorize?"+query.Encode(), url.Values{"decision": {"allow"}})
	callback, err := url.Parse(location)
	requireNoError(r.t, err)
	r.OAuthTokens = host.requestTokens(url.Values{
		"grant_type": {"authorization_code"}, "client_id": {r.OAuthClientID}, "redirect_uri": {redirectURI},
		"code": {callback.Query().Get("code")}, "code_verifier": {verifier},
	})
}
