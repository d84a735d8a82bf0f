package limits

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

var openAPITrials = map[string]func(*trial){
	"form-size": func(r *trial) {
		r.addDocument(makeDocument(1, makeFiller(r.limit/4))).Is(http.StatusSeeOther)
		r.addDocument(makeFiller(2*r.limit)).Is(http.StatusBadRequest, fmt.Sprint(r.limit/mib, " MiB"))
	},
	"openapi-size": func(r *trial) {
		const operations = 10_000
		r.addDocument(makeDocument(operations, makeFiller(r.limit/operations-len(makeDocument(1, ""))))).
			Is(http.StatusSeeOther)
		r.Call("describe_api", args{"search": "orders"}).Says("/orders/")
		r.addDocument("openapi: 3.0.0\npaths:\n" + joinFormatted(operations,
			"  /orders/%d:\n    get:\n      description: "+makeFiller(r.limit/operations-50), "\n")).
			Is(http.StatusSeeOther)
		r.addDocument(makeDocument(1, makeFiller(2*r.limit))).Is(http.StatusBadRequest, "limit of")
	},
	"openapi-operations": func(r *trial) {
		r.addDocument(makeDocument(r.limit, "")).Is(http.StatusSeeOther)
		r.addDocument(makeDocument(2*r.limit, "")).Is(http.StatusBadRequest, fmt.Sprint(r.limit, " operations"))
	},
	"openapi-values": func(r *trial) {
		inJSON := func(n int) string {
			return `{"openapi":"3.0.0","paths":{"/":{"get":{}}},"x":[` + strings.Repeat(`{"a":1},`, n/2) + "1]}"
		}
		inYAML := func(n int) string {
			return "openapi: 3.0.0\npaths: {/: {get: {}}}\nx:\n" + strings.Repeat("- a: 1\n", n/2)
		}
		r.addDocument(inJSON(r.limit - 1000)).Is(http.StatusSeeOther)
		r.addDocument(strings.ReplaceAll(inJSON(r.limit-1000), ":1}", `:"`+makeFiller(70)+`"}`)).
			Is(http.StatusSeeOther) // near the size limit too
		r.addDocument(inYAML(r.figures[1] - 1000)).Is(http.StatusSeeOther)
		r.addDocument("openapi: 3.0.0\npaths: {/: {get: {}}}\n" + joinFormatted(r.figures[1]-1000,
			"k%d: "+makeFiller(60), "\n")).Is(http.StatusSeeOther)
		r.addDocument(inJSON(7_000_000)).Is(http.StatusBadRequest, "too many values")
		r.addDocument(inYAML(7_000_000)).Is(http.StatusBadRequest, "too many values")
	},
}

// makeDocument returns an OpenAPI document whose operations each have that description.
func makeDocument(operations int, description string) string {
	const operation = `"/orders/%d":{"post":` +
		`{"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/order"}}}},"description":"`
	return `{"openapi":"3.0.0","order":{"properties":{` + joinFormatted(8, `"field%d":{"type":"string"}`,
		",") + `}},"paths":{` +
		joinFormatted(operations, operation+description+`"}}`, ",") + "}}"
}

// addDocument adds a connection through the admin page, so that the server process parses the document.
func (r *trial) addDocument(document string) apptest.Page {
	var body bytes.Buffer
	form, name := multipart.NewWriter(&body), "c"+app.NewID()
	for key, value := range map[string]string{"name": name, "url": "http://sample.test/" + name, "writes": "confirm",
		"users": "everyone"} {
		requireNoError(r, form.WriteField(key, value))
	}
	file, err := form.CreateFormFile("openapi", "openapi")
	requireNoError(r, err)
	fmt.Fprint(file, document)
	requireNoError(r, form.Close())
	return r.Send(http.MethodPost, "/admin/connections", body.String(), "Content-Type", form.FormDataContentType())
}
