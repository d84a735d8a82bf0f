package schema

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// InputSchema returns the schema of the arguments that [Decode] accepts for t.
//
// It uses only what every host supports: one type per property, and no boolean schema, $ref or $schema. It panics if t
// has a field that can be any JSON.
func InputSchema(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return InputSchema(t.Elem())
	}
	s := &jsonschema.Schema{Type: getJSONType(t)}
	for _, value := range getEnumValues(t) {
		s.Enum = append(s.Enum, value)
	}
	switch {
	case s.Type == "":
		panic(fmt.Sprintf("schema: %s has no single JSON type, which hosts require of an argument", t))
	case s.Type == "array":
		s.Items = InputSchema(t.Elem())
	case t.Kind() == reflect.Map:
		s.AdditionalProperties = InputSchema(t.Elem())
	case s.Type == "object":
		s.Properties = map[string]*jsonschema.Schema{}
		for _, f := range Fields(t) {
			property := InputSchema(f.Type)
			property.Description = f.Doc
			if f.Max > 0 && property.Type == "integer" {
				property.Maximum = new(float64(f.Max))
			}
			s.Properties[f.Name] = property
			s.PropertyOrder = append(s.PropertyOrder, f.Name)
			if !f.Optional {
				s.Required = append(s.Required, f.Name)
			}
		}
	}
	return s
}

// OutputSchema returns the required top-level fields of the struct type t. It omits nested schemas, since the tool list
// is part of every prompt.
func OutputSchema(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range Fields(t) {
		kind := getJSONType(f.Type)
		if kind != "" && !f.Optional && !f.ViewOnly && f.Type.Kind() != reflect.Pointer {
			s.Properties[f.Name] = &jsonschema.Schema{Type: kind}
			s.PropertyOrder = append(s.PropertyOrder, f.Name)
		}
	}
	return s
}
