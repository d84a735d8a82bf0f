//go:build upgrade

// Package upgrade tests that the current server can use what the release stored,
// and that the code which the documentation shows still builds. See README.md.
package upgrade

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// A deployment is the current server on the restored fixture.
type deployment struct {
	*server
	fixture
	api *mockAPI
}

func TestUpgrade(t *testing.T) {
	t.Parallel()
	binary := *releaseBinary
	if binary != "" {
		recordFixture(t, binary) // the rest of the test then checks the release against its own fixture
	} else {
		binary = buildServer(t, repositoryRoot)
	}
	databaseURL, api := pgtest.URL(t), startMockAPI(t)
	restored := restoreFixture(t, databaseURL, api.origin)
	d := deployment{server: startServer(t, binary, databaseURL), fixture: restored, api: api}

	checkNoSecrets(t, "the dump after the start", dumpDatabase(t, databaseURL))

	// The comparisons come first, because the later subtests change the stored objects.
	for _, call := range d.Calls {
		t.Run("read/"+call.Name, func(t *testing.T) { call.check(t, d.resumeSession(t, d.Sessions[call.User])) })
	}
	for _, chart := range d.Charts {
		t.Run("chart/"+chart.Call.Name, func(t *testing.T) {
			chart.check(t, d.newClient(t, d.Tokens[chart.Call.User]))
		})
	}
	t.Run("pages", d.testPages)
	t.Run("users", d.testUsers)
	t.Run("OAuth grant", d.testOAuthGrant)
	t.Run("chart actions", d.testChartActions)
	t.Run("previewed import", d.testPreviewedImport)
	t.Run("exchange secrets", d.testExchangeSecrets)
	t.Run("pending approvals", d.testPendingApprovals)
	t.Run("pending write", d.testPendingWrite)
	checkNoSecrets(t, "the final dump", dumpDatabase(t, databaseURL))
}

func (d deployment) testPages(t *testing.T) {
	adminClient, memberClient := d.resumeSession(t, d.Sessions[admin]), d.resumeSession(t, d.Sessions[member])
	checkContains(t, adminClient.getPage("/admin/people"),
		formatEmail(approver), formatEmail(member), formatEmail(invited))
	checkContains(t, adminClient.getPage("/admin/connections"), d.api.origin+"/shop", d.api.origin+"/billing")
	checkContains(t, adminClient.getPage("/admin/audit?text="+d.IDs["executed write"]), formatEmail(approver))
	checkContains(t, memberClient.getPage("/account"), "nightly script", "Notebook")
	checkContains(t, memberClient.getPage("/approvals"), d.IDs["pending confirmation"], d.IDs["rejected review"])
	checkEqual(t, "the orders download", memberClient.getPage("/explorer/"+d.IDs["read"]+"/body"), ordersBody)
	checkEqual(t, "the login download", memberClient.getPage("/explorer/"+d.IDs["login"]+"/body"), loginResponse)
}

func (d deployment) testUsers(t *testing.T) {
	returning := d.newClient(t, "")
	returning.submitForm("/signin", url.Values{"email": {formatEmail(member)}, "password": {password}})
	checkContains(t, returning.getPage("/account"), formatEmail(member))
	returning.sendRequest(http.MethodGet, "/admin/people", "", "", http.StatusForbidden)

	joining := d.newClient(t, "")
	joining.submitForm(d.InvitationURL, url.Values{"password": {password}})
	checkContains(t, joining.getPage("/account"), formatEmail(invited))

	for _, c := range []*client{d.newClient(t, d.Tokens[removed]), d.resumeSession(t, d.Sessions[removed])} {
		c.sendRequest(http.MethodPost, "/mcp", "application/json", "{}", http.StatusUnauthorized)
	}
}

func (d deployment) testOAuthGrant(t *testing.T) {
	privateChart := object{"id": d.IDs["adjusted"]}
	d.newClient(t, d.OAuthTokens.AccessToken).callTool("get_chart", privateChart)
	refreshed := d.newClient(t, "").requestTokens(url.Values{
		"grant_type": {"refresh_token"}, "client_id": {d.OAuthClientID}, "refresh_token": {d.OAuthTokens.RefreshToken}})
	d.newClient(t, refreshed.AccessToken).callTool("get_chart", privateChart)
}

// testChartActions redraws a chart from its stored rows, and reruns another from its stored SQL.
func (d deployment) testChartActions(t *testing.T) {
	c := d.newClient(t, d.Tokens[member])
	yearly := c.pressButton("chart", d.IDs["adjusted"], "adjust_chart", object{"type": "bar", "grain": "year"})
	totals := map[string]string{}
	for _, m := range inspectChart(t, c, yearly).Marks {
		totals[m.Series] = m.Y
	}
	checkEqual(t, "the yearly total", totals,
		map[string]string{"O'Fallon": "820.75", `The "North"`: "285.75", "Köln": "180.50"})

	rerun := c.pressButton("chart", d.IDs["rerun"], "rerun_chart", nil)
	checkSubset(t, "rerun_chart", rerun.fields, object{"previous": d.IDs["rerun"], "type": "bar", "rows": 3.0})
	original := c.callTool("load_chart", object{"id": d.IDs["original"]})
	checkSubset(t, "load_chart", original.fields, object{"newer": object{"id": rerun.getID(), "edited": true}})
}

func (d deployment) testPreviewedImport(t *testing.T) {
	c := d.newClient(t, d.Tokens[member])
	c.pressButton("import", d.IDs["previewed import"], "finish_import", nil)
	checkContains(t, c.callTool("query_data", object{"sql": "SELECT sum(price) FROM stock"}).text, "1201.75")
}

func (d deployment) testExchangeSecrets(t *testing.T) {
	c := d.newClient(t, d.Tokens[member])
	headers := map[string]string{"X-Shop-Key": shopSecret, "Authorization": "Bearer " + headerSecret}
	c.pressButton("explorer", d.IDs["read"], "replay_exchange", nil)
	d.api.checkRequest(t, "GET /shop/orders?status=open&api_key="+querySecret, "", headers)
	c.pressButton("explorer", d.IDs["draft"], "replay_exchange", nil)
	d.api.checkRequest(t, "POST /shop/orders", draftBody, headers)

	// The placeholder of a Set-Cookie value works in a Cookie header.
	login := c.callTool("load_explorer", object{"id": d.IDs["login"]})
	cookie := regexp.MustCompile(`session=__secret_\w+`).FindString(fmt.Sprint(login.view))
	c.callTool("send_request", object{"url": d.api.origin + "/shop/orders",
		"headers": []object{newHeader("Cookie", cookie)}})
	d.api.checkRequest(t, "GET /shop/orders", "", map[string]string{"Cookie": "session=" + cookieSecret})

	// So does that of a token in a stored body. In the release, this is the token itself.
	token := regexp.MustCompile(`"access_token":"([^"]+)"`).FindStringSubmatch(login.text)[1]
	c.callTool("send_request", object{"url": d.api.origin + "/shop/orders",
		"headers": []object{newHeader("Authorization", "Bearer "+token)}})
	d.api.checkRequest(t, "GET /shop/orders", "", map[string]string{"Authorization": "Bearer " + responseToken})

	c.pressButton("explorer", d.IDs["login"], "replay_exchange", nil)
	d.api.checkRequest(t, "POST /shop/login", loginRequest, map[string]string{"X-Shop-Key": shopSecret})
}

func (d deployment) testPendingApprovals(t *testing.T) {
	for name, user := range map[string]string{"pending confirmation": member, "review with one of two votes": admin} {
		c := d.resumeSession(t, d.Sessions[user])
		decided := c.pressButton("approval", d.IDs[name], "decide_approval", object{"decision": "approve"})
		checkEqual(t, "the state of "+name, decided.fields["state"], "approved")
	}
}

func (d deployment) testPendingWrite(t *testing.T) {
	id, requester := d.IDs["pending write"], d.newClient(t, d.Tokens[member])
	reviewer := d.resumeSession(t, d.Sessions[approver])
	reviewer.pressButton("approval", id, "decide_approval", object{"decision": "approve"})
	approval := requester.callTool("get_approval", object{"id": id, "wait_seconds": 50})
	if approval.fields["state"] != "succeeded" {
		t.Fatalf("the approval's state is %v, expected succeeded: %s", approval.fields["state"], approval.text)
	}
	d.api.checkRequest(t, "POST /billing/refunds", refundBody, map[string]string{
		"X-Billing-Key": billingSecret, "Authorization": "Bearer " + headerSecret, "Idempotency-Key": id})
	exchange := requester.callTool("get_exchange", object{"id": d.IDs["pending write exchange"]})
	checkSubset(t, "get_exchange", exchange.fields, object{"state": "sent", "response": object{"status": 201.0}})
}
