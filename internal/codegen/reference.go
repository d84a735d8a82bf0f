package codegen

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/schema"
)

// renderReference returns the content of an app's TOOLS.md.
func renderReference(a app.App, tools []app.Signature) string {
	var forModel, forCard strings.Builder
	for _, tool := range tools {
		section := &forModel
		if tool.AppOnly {
			section = &forCard
		}
		section.WriteString(renderTool(tool))
	}
	page := fmt.Sprintf("<!-- Generated from the tools' Go types by `make generate`. DO NOT EDIT. -->\n\n"+
		"# %s: tools\n\n## For the model\n%s", a.Title, &forModel)
	if forCard.Len() > 0 {
		page += "\n## For the card\n\nHosts should hide these from the model. " +
			"Those that take a `token` run only for the person's own card.\n" + forCard.String()
	}
	return page
}

func renderTool(tool app.Signature) string {
	text := fmt.Sprintf("\n### `%s`\n\n%s\n\n%s %s\n",
		tool.Name, markdownEscaper.Replace(tool.Description), describeEffects(tool.Tool), describeOutput(tool.Output))
	if rows := renderArgumentRows("", tool.Input); rows != "" {
		text += "\n| Argument | Type | At most | Meaning |\n|---|---|--:|---|\n" + rows
	}
	return text
}

func describeEffects(tool app.Tool) string {
	text := "Only reads."
	switch {
	case tool.Destructive:
		text = "May overwrite or delete."
	case tool.Writes:
		text = "Writes."
	}
	if tool.OpenWorld {
		text += " Reaches outside the server."
	}
	if tool.ShowsCard {
		text += " Shows a card."
	}
	return text
}

func describeOutput(output reflect.Type) string {
	if output == reflect.TypeFor[app.Result]() {
		return "Returns text, with fields that depend on the call."
	}
	var names []string
	if output.Kind() == reflect.Struct {
		for _, f := range schema.Fields(output) {
			if !f.ViewOnly {
				names = append(names, f.Name)
			}
		}
	}
	if len(names) == 0 {
		return "Returns text."
	}
	return "Returns text and `" + strings.Join(names, "`, `") + "`."
}

// renderArgumentRows returns a table row for each field of input, including nested fields.
func renderArgumentRows(prefix string, input reflect.Type) string {
	var rows strings.Builder
	for _, f := range schema.Fields(input) {
		name := prefix + f.Name
		elementType := f.Type
		listDepth := 0
		for elementType.Kind() == reflect.Pointer || schema.InputSchema(elementType).Type == "array" {
			if elementType.Kind() != reflect.Pointer {
				listDepth++
			}
			elementType = elementType.Elem()
		}
		typeName := strings.Repeat("list of ", listDepth)
		jsonSchema := schema.InputSchema(elementType)
		if values, ok := reflect.TypeAssert[schema.Enum](reflect.Zero(elementType)); ok {
			typeName += "`" + strings.Join(values.Values(), "`, `") + "`"
		} else {
			typeName += jsonSchema.Type
		}
		if !f.Optional {
			typeName += " (required)"
		}
		limit := ""
		if f.Max > 0 {
			limit = fmt.Sprint(f.Max)
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s | %s |\n", name, typeName, limit, markdownEscaper.Replace(f.Doc))
		if jsonSchema.Properties != nil {
			rows.WriteString(renderArgumentRows(name+strings.Repeat("[]", listDepth)+".", elementType))
		}
	}
	return rows.String()
}

// markdownEscaper keeps a description from breaking its table or rendering as markup.
var markdownEscaper = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "\n", " ")
