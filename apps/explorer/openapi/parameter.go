package openapi

import (
	"cmp"
	"encoding/json/jsontext"
	"net/url"
	"strings"
)

// serializeParameter returns the name and value pairs of an example for parameter p, following its style and explode
// fields (OpenAPI 3.1, section 4.8.12). Values pass through escape. One that the user must supply is "{name}".
func (d *parser) serializeParameter(p *node, escape func(string) string) (pairs [][2]string) {
	name, schema := truncateLine(p.getString("name"), 200), d.mergeSchema(getParameterSchema(p))
	formatValue := func(name, text string) string { return cmp.Or(escape(truncateLine(text, 200)), "{"+name+"}") }
	value := cmp.Or(d.findExample(p), d.findExample(p.get("content").first()), d.findSchemaValue(schema))
	if value == nil && schema.get("properties").size() > 0 {
		value = d.generateExample(getParameterSchema(p), nil, new(maxGeneratedValues))
	}
	if value.size() == 0 {
		return [][2]string{{name, formatValue(name, cmp.Or(value.first(), value).String())}}
	}
	if p.get("content") != nil {
		var indented strings.Builder
		writeJSON(&indented, value, "\n")
		compact := jsontext.Value(indented.String())
		if compact.Compact() != nil { // truncated at maxExampleBytes
			return [][2]string{{name, formatValue(name, "")}}
		}
		return [][2]string{{name, escape(string(compact))}}
	}

	style, prefix := p.getString("style"), ""
	if style == "deepObject" {
		prefix = name
	}
	visitFormFields(prefix, value, new(maxGeneratedValues), func(key, text string) {
		key = truncateLine(key, 200)
		pairs = append(pairs, [2]string{key, formatValue(key, text)})
	})
	isHeader := getLocation(p) == "header"
	explode := p.isTrue("explode") || p.get("explode") == nil && !isHeader && cmp.Or(style, "form") == "form"
	if style == "deepObject" || explode && !isHeader {
		return pairs
	}
	separator := cmp.Or(map[string]string{"spaceDelimited": "%20", "pipeDelimited": "%7C"}[style], ",")
	keySeparator := separator
	if explode {
		keySeparator = "="
	}
	var members []string
	for _, pair := range pairs {
		members = append(members, escape(pair[0])+keySeparator+pair[1])
	}
	return [][2]string{{name, strings.Join(members, separator)}}
}

// addParameters sets the query and headers of s from the required parameters.
func (d *parser) addParameters(s *Start, parameters []*node) {
	const maxFields = 30
	var query []string
	for _, p := range parameters {
		if !p.isTrue("required") || len(query)+len(s.Headers) >= maxFields {
			continue
		}
		escape := func(text string) string { return text }
		if getLocation(p) == "query" {
			escape = url.QueryEscape
		}
		for _, pair := range d.serializeParameter(p, escape) {
			d.chargeWork((len(pair[0]) + len(pair[1])) / 16)
			switch getLocation(p) {
			case "query":
				query = append(query, escape(pair[0])+"="+pair[1])
			case "header":
				s.Headers = append(s.Headers, pair)
			case "cookie":
				s.Headers = append(s.Headers, [2]string{"Cookie", pair[0] + "=" + pair[1]})
			}
		}
	}
	if query != nil {
		s.Query = "?" + strings.Join(query, "&")
	}
}
