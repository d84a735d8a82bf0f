//go:build upgrade

package upgrade

import (
	"maps"
	"path/filepath"
)

const shopOpenAPI = `openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List the orders
      parameters: [{name: status, in: query, required: true, schema: {type: string, enum: [open, paid]}}]
      responses: {"200": {description: The orders}}
    post:
      operationId: createOrder
      summary: Create an order
      requestBody: {content: {application/json: {example: {sku: bolt, price: 2.50}}}}
      responses: {"201": {description: Created}}
`

// The bodies of the writes that the fixture leaves unsent.
const (
	draftBody  = `{"sku":"bolt","price":2.50}`
	refundBody = `{"order":1001,"amount":19.00}`
)

func newHeader(name, value string) object { return object{"name": name, "value": value} }

func (r *recorder) createExchanges() {
	c, shop := r.clients[member], r.MockOrigin+"/shop"
	document := filepath.Join(r.t.TempDir(), "shop.yaml")
	writeFile(r.t, document, shopOpenAPI)
	r.server.runCommand(r.t, "", "connection", "remove", "sample")
	r.server.runCommand(r.t, shopSecret+"\n", "connection", "add", "shop", shop,
		"--secret-header", "X-Shop-Key", "--openapi", document, "--users", "admin,"+formatEmail(member))
	r.server.runCommand(r.t, billingSecret+"\n", "connection", "add", "billing", r.MockOrigin+"/billing",
		"--secret-header", "X-Billing-Key", "--writes", "review")

	r.IDs["read"] = c.callTool("send_request", object{"url": shop + "/orders?status=open&api_key=" + querySecret,
		"headers": []object{newHeader("Authorization", "Bearer "+headerSecret)}}).getID()
	c.pressButton("explorer", r.IDs["read"], "pin_exchange", object{"pinned": true})
	login := object{"url": shop + "/login", "body": loginRequest,
		"headers": []object{newHeader("Content-Type", "application/json")}}
	loginID := c.callTool("send_write_request", login).getID()
	r.IDs["login"] = c.pressButton("explorer", loginID, "resend_request", login).getID()
	r.IDs["draft"] = r.sendWrite(shop+"/orders", draftBody).getID()

	for _, name := range []string{"read", "login", "draft"} {
		r.addCall(name+" exchange", member, "get_exchange", object{"id": r.IDs[name]})
	}
	r.addCall("jq filter", member, "get_exchange", object{"id": r.IDs["read"], "jq": ".orders[1].total"}, "2.50")
	r.addCall("history", member, "get_exchange", nil)
	r.addCall("history search", member, "get_exchange", object{"search": "post login"}, r.IDs["login"])
	r.addCall("pinned exchanges", member, "get_exchange", object{"pinned": true}, r.IDs["read"])
	r.addRefusedCall("private exchange", approver, "get_exchange", object{"id": r.IDs["read"]})
	r.addCall("connections", member, "describe_api", nil, "X-Shop-Key")
	r.addCall("connections of an excluded user", approver, "describe_api", nil)
	r.addCall("operation search", member, "describe_api", object{"search": "orders"},
		"List the orders", "Create an order")
	r.addCall("operation", member, "describe_api", object{"connection": "shop", "operation": "listOrders"},
		shop+"/orders", "status", "paid")
}

// sendWrite asks for a POST of JSON with a typed credential.
func (r *recorder) sendWrite(url, body string) toolResult {
	return r.clients[member].callTool("send_write_request", object{"url": url, "body": body, "headers": []object{
		newHeader("Content-Type", "application/json"), newHeader("Authorization", "Bearer "+headerSecret)}})
}

func (r *recorder) createApprovals() {
	requester, reviewer := r.clients[member], r.clients[approver]
	requestApproval := func(name string, extraArgs object) string {
		args := object{"title": "Refund: " + name, "details": "The parcel was **lost**.", "fields": []object{
			{"name": "amount", "type": "decimal", "value": "80.00", "editable": true, "max": "100"},
			{"name": "method", "type": "choice", "value": "card", "options": []string{"card", "credit"}},
		}}
		maps.Copy(args, extraArgs)
		r.IDs[name] = requester.callTool("request_approval", args).getID()
		r.addCall(name, member, "get_approval", object{"id": r.IDs[name]})
		return r.IDs[name]
	}
	requestApproval("pending confirmation", nil)
	requester.pressButton("approval", requestApproval("approved with an edit", nil), "decide_approval", object{
		"decision": "approve", "comment": "Without shipping", "edits": []object{{"name": "amount", "value": "72.50"}}})
	requester.callTool("cancel_approval", object{"id": requestApproval("withdrawn", nil)})
	reviewer.pressButton("approval", requestApproval("rejected review", object{"level": "review"}), "decide_approval",
		object{"decision": "reject", "comment": `It's "delivered"`})
	reviewer.pressButton("approval", requestApproval("review with one of two votes", object{"approvers": 2}),
		"decide_approval", object{"decision": "approve"})

	holdWrite := func(name, body string) string {
		exchange := r.sendWrite(r.MockOrigin+"/billing/refunds", body)
		r.IDs[name+" exchange"], r.IDs[name] = exchange.getID(), exchange.fields["approval"].(object)["id"].(string)
		r.addCall(name+" exchange", member, "get_exchange", object{"id": exchange.getID()})
		r.addCall(name, approver, "get_approval", object{"id": r.IDs[name]})
		return r.IDs[name]
	}
	executed := holdWrite("executed write", `{"order":1002,"amount":2.50}`)
	reviewer.pressButton("approval", executed, "decide_approval", object{"decision": "approve"})
	requester.callTool("get_approval", object{"id": executed, "wait_seconds": 30})
	r.addCall("inbox", approver, "get_approval", nil, holdWrite("pending write", refundBody))
}
