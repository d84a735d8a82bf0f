package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const formType = "application/x-www-form-urlencoded"

// A payload is a body in one media type.
type payload struct {
	mediaType       string
	schema, example *node
}

func (d *parser) buildOperation(method, path string, item, op *node) Operation {
	parameters := d.listParameters(item, op)
	body := d.findRequestBody(op, parameters)
	parameters = slices.DeleteFunc(parameters, func(p *node) bool {
		return getLocation(p) == "body" || getLocation(p) == "formdata"
	})
	path, _, _ = strings.Cut(path, "#") // some documents tell operations at one path apart by a fragment

	o := Operation{
		Method: method, Path: "/" + strings.TrimPrefix(truncateLine(path, 1000), "/"),
		Server: d.findServerURL(item, op),
		ID:     truncateLine(op.getString("operationId"), 200),
		Summary: truncateLine(cmp.Or(op.getString("summary"), item.getString("summary"),
			op.getString("description")), 120),
		Keywords: joinScalars(op.get("tags").list(), " ") + " " + truncateLine(op.getString("description"), 300),
		Detail:   d.formatDetail(op, parameters, body),
		Start:    d.buildStart(parameters, body),
	}
	if op.isTrue("deprecated") {
		o.Summary = strings.TrimSpace("(deprecated) " + o.Summary)
	}
	if path, query, found := strings.Cut(o.Path, "?"); found {
		o.Path, o.Start.Query = path, "?"+query+strings.Replace(o.Start.Query, "?", "&", 1)
	}
	return o
}

var variable = regexp.MustCompile(`\{[^{}]*\}`)

func (d *parser) findServerURL(item, op *node) string {
	server := cmp.Or(op.get("servers").first(), item.get("servers").first(), d.root.get("servers").first())
	if server == nil {
		return "//" + truncateLine(d.root.getString("host"), 300) + "/" +
			strings.TrimPrefix(truncateLine(d.root.getString("basePath"), 1000), "/")
	}
	return variable.ReplaceAllStringFunc(truncateLine(server.getString("url"), 1000), func(name string) string {
		return cmp.Or(truncateLine(server.get("variables").get(strings.Trim(name, "{}")).getString("default"), 200),
			name)
	})
}

// listParameters returns the parameters of item, overridden and extended by those of op.
func (d *parser) listParameters(item, op *node) (all []*node) {
	byName := newObject()
	for _, p := range slices.Concat(item.get("parameters").list(), op.get("parameters").list()) {
		p = d.resolve(p)
		if d.chargeWork(valueCost) && p != nil {
			byName.set(getLocation(p)+" "+truncateLine(cmp.Or(p.getString("name"), p.getString("$ref")), 200), p)
		}
	}
	for _, p := range byName.all() {
		all = append(all, p)
	}
	return all
}

// getLocation returns where a parameter goes, in lower case.
func getLocation(p *node) string { return strings.ToLower(truncateLine(p.getString("in"), 20)) }

// getParameterSchema returns a parameter's schema. In 2.0 that is the parameter itself.
func getParameterSchema(p *node) *node {
	return cmp.Or(p.get("schema"), p.get("content").first().get("schema"), p)
}

func (d *parser) findRequestBody(op *node, parameters []*node) payload {
	if body := d.resolve(op.get("requestBody")); body != nil {
		return d.getPayload(body)
	}
	// 2.0 has one body parameter, or a parameter for each field of a form.
	consumes := newObject()
	for _, mediaType := range cmp.Or(op.get("consumes"), d.root.get("consumes")).list() {
		if d.chargeWork(1) {
			consumes.set(mediaType.String(), mediaType)
		}
	}
	fields, mediaType := newObject(), formType
	for _, p := range parameters {
		switch getLocation(p) {
		case "body":
			return payload{mediaType: truncateLine(cmp.Or(d.chooseMediaType(consumes), "application/json"), 100),
				schema: p.get("schema")}
		case "formdata":
			fields.set(p.getString("name"), p)
			if p.getString("type") == "file" || consumes.get("multipart/form-data") != nil &&
				consumes.get(formType) == nil {
				mediaType = "multipart/form-data"
			}
		}
	}
	if len(fields.keys) == 0 {
		return payload{}
	}
	form := newObject()
	form.set("properties", fields)
	return payload{mediaType: mediaType, schema: form}
}

// getPayload returns the payload of a request body or a response.
func (d *parser) getPayload(n *node) payload {
	mediaType := d.chooseMediaType(n.get("content"))
	media := n.get("content").get(mediaType)
	if mediaType == "*/*" {
		mediaType = "application/json"
	}
	if n.get("$ref") != nil {
		return payload{schema: n}
	}
	return payload{truncateLine(mediaType, 100), cmp.Or(media.get("schema"), n.get("schema")), d.findExample(media)}
}

// chooseMediaType returns the key that is the easiest media type to write by hand.
func (d *parser) chooseMediaType(content *node) string {
	for _, preferred := range []string{"application/json", "json", formType, ""} {
		for mediaType := range content.all() {
			if d.chargeWork(1+len(mediaType)/64) && strings.Contains(mediaType, preferred) {
				return mediaType
			}
		}
	}
	return ""
}

func (d *parser) buildStart(parameters []*node, body payload) (s Start) {
	d.addParameters(&s, parameters)
	if body.mediaType != "" {
		var mediaType string
		mediaType, s.Body = d.buildExampleBody(body)
		s.Headers = slices.DeleteFunc(s.Headers, func(h [2]string) bool {
			return strings.EqualFold(h[0], "Content-Type")
		})
		s.Headers = append(s.Headers, [2]string{"Content-Type", mediaType})
	}
	d.chargeWork(len(s.Body) / 16)
	return s
}
