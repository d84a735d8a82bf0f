// Package schema derives a tool's JSON schemas, its argument validation and its view's TypeScript types from the
// Go structs that the tool takes and returns.
//
// It understands these struct tags:
//
//	json:"name"           a required field
//	json:"name,omitzero"  an optional field
//	doc:"…"               the field's description, for the model
//	max:"200"             the maximum length, item count or integer value (whose minimum is then 0)
//	nonempty:"true"       a string that must not be ""; otherwise "" is a value
//	json:"-" view:"name"  a result field for the view alone, which the model never sees
package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// An Enum is a string type with a fixed set of values.
type Enum interface {
	Values() []string
}

// A Field is a struct field that is serialized.
type Field struct {
	Name     string
	Doc      string
	Max      int // 0 for no limit
	Optional bool
	NonEmpty bool
	ViewOnly bool
	Index    []int
	Type     reflect.Type
}

var fieldCache sync.Map // reflect.Type to []Field

// Fields returns the fields of the struct type t, including those of embedded structs. It panics on a malformed tag.
// The caller must not modify the slice.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for _, structField := range reflect.VisibleFields(t) {
		field, ok := parseField(t, structField)
		if ok {
			fields = append(fields, field)
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// parseField parses the tags of a field of parent. ok is false if the field is not serialized.
func parseField(parent reflect.Type, structField reflect.StructField) (field Field, ok bool) {
	tag := structField.Tag
	name, options, _ := strings.Cut(tag.Get("json"), ",")
	viewName, hasViewName := tag.Lookup("view")
	if structField.Anonymous || !structField.IsExported() || name == "-" && !hasViewName {
		return Field{}, false
	}
	field = Field{
		Name:     name,
		Doc:      tag.Get("doc"),
		Optional: strings.Contains(options, "omit"),
		NonEmpty: tag.Get("nonempty") == "true",
		ViewOnly: name == "-",
		Index:    structField.Index,
		Type:     structField.Type,
	}
	if field.ViewOnly {
		field.Name = viewName
	}
	if field.Name == "" {
		panic(fmt.Sprintf("schema: %s.%s needs a json tag", parent, structField.Name))
	}
	if maxTag, hasMax := tag.Lookup("max"); hasMax {
		var err error
		field.Max, err = strconv.Atoi(maxTag)
		if err != nil {
			panic(fmt.Sprintf("schema: %s.%s: invalid max tag: %v", parent, structField.Name, err))
		}
	}
	return field, true
}

// getJSONType returns the JSON Schema type of t's values, or "" if they can be any JSON.
func getJSONType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return getJSONType(t.Elem())
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case t.Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Interface:
		return ""
	case kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Float32, kind == reflect.Float64:
		return "number"
	case kind == reflect.Slice, kind == reflect.Array:
		return "array"
	case kind == reflect.Struct, kind == reflect.Map:
		return "object"
	default:
		return "integer"
	}
}

// getEnumValues returns the values of t, or nil if t is not an [Enum].
func getEnumValues(t reflect.Type) []string {
	if t.Kind() != reflect.String || !t.Implements(reflect.TypeFor[Enum]()) {
		return nil
	}
	return reflect.Zero(t).Interface().(Enum).Values()
}
