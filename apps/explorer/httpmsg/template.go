package httpmsg

import (
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

var (
	templateVariable = regexp.MustCompile(`\{[\pL_$][\pL\d_.$\[\]-]*\}`)
	bracedGUID       = regexp.MustCompile(`^\{[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\}$`)
)

// findTemplateVariable returns the first "{name}" in text, or "".
func findTemplateVariable(text string) string {
	for _, variable := range templateVariable.FindAllString(text, -1) {
		if !bracedGUID.MatchString(variable) {
			return variable
		}
	}
	return ""
}

// checkTemplateVariables returns an error if rawURL or headers has an unfilled variable such as {orderId}.
// Percent-encoded braces, JSON and GraphQL are not variables.
func checkTemplateVariables(rawURL string, headers []Header) error {
	if variable := findURLVariable(rawURL); variable != "" {
		return usererr.Errorf("The URL has the unfilled variable %.100s. Replace it with a value, "+
			"or write literal braces as %%7B and %%7D.", variable)
	}
	for _, h := range headers {
		if hasHeaderVariable(h) {
			return usererr.Errorf("The header %.100s has an unfilled {variable}. Replace it with a value.", h.Name)
		}
	}
	return nil
}

// findURLVariable returns a variable that is anywhere before the query, or is the whole value of a parameter.
func findURLVariable(rawURL string) string {
	rawURL, _, _ = strings.Cut(strings.TrimSpace(rawURL), "#")
	address, query, _ := strings.Cut(rawURL, "?")
	if variable := findTemplateVariable(address); variable != "" {
		return variable
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		variable := findTemplateVariable(value)
		isGraphQL := name == "query" && value != "{query}"
		if variable != "" && !isGraphQL && (value == variable || value == "{"+variable+"}") {
			return variable
		}
	}
	return ""
}

// hasHeaderVariable is strict, because a header has no escape for braces: it matches a variable that is named after
// its header or cookie, as start_operation writes them, and any variable in Authorization.
func hasHeaderVariable(h Header) bool {
	switch strings.ToLower(h.Name) {
	case "authorization":
		_, credentials, _ := strings.Cut(h.Value, " ")
		if credentials != "" && findTemplateVariable(credentials) == credentials {
			return true
		}
	case "cookie":
		for pair := range strings.SplitSeq(h.Value, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
			if value == "{"+name+"}" {
				return true
			}
		}
	}
	return strings.EqualFold(h.Value, "{"+h.Name+"}")
}
