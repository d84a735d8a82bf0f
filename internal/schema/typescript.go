package schema

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// TypeScript collects the declarations that a set of Go types needs. The zero
// value is ready to use.
type TypeScript struct {
	types        map[string]reflect.Type
	declarations map[string]string
}

// Type returns the TypeScript for t, and declares the named types in it.
func (ts *TypeScript) Type(t reflect.Type) string {
	kind := getJSONType(t)
	switch {
	case t.Kind() == reflect.Pointer:
		return ts.Type(t.Elem()) + " | null"
	case getEnumValues(t) != nil:
		return ts.declareType(t, func() string {
			var quoted []string
			for _, value := range getEnumValues(t) {
				quoted = append(quoted, strconv.Quote(value))
			}
			return strings.Join(quoted, " | ")
		})
	case kind == "array":
		return "Array<" + ts.Type(t.Elem()) + ">"
	case kind == "object" && t.Kind() == reflect.Map:
		return "{ [key: string]: " + ts.Type(t.Elem()) + " }" // not Record, which an app may declare too
	case kind == "object":
		return ts.declareType(t, func() string { return ts.renderObject(t) })
	case kind == "integer":
		return "number"
	default:
		return cmp.Or(kind, "unknown")
	}
}

// Declarations returns the declarations collected so far, sorted by name.
func (ts *TypeScript) Declarations() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(ts.declarations)) {
		fmt.Fprintf(&b, "export type %s = %s;\n\n", name, ts.declarations[name])
	}
	return b.String()
}

func (ts *TypeScript) declareType(t reflect.Type, body func() string) string {
	if t.Name() == "" {
		return body()
	}
	if ts.types == nil {
		ts.types = map[string]reflect.Type{}
		ts.declarations = map[string]string{}
	}
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	if existing, ok := ts.types[name]; !ok {
		ts.types[name] = t // before the body, which may refer to t
		ts.declarations[name] = body()
	} else if existing != t {
		panic(fmt.Sprintf("schema: %s and %s would have the same name in TypeScript", existing, t))
	}
	return name
}

func (ts *TypeScript) renderObject(t reflect.Type) string {
	if len(Fields(t)) == 0 {
		return "{ [key: string]: never }"
	}
	var b strings.Builder
	for _, f := range Fields(t) {
		if f.Doc != "" {
			fmt.Fprintf(&b, "  /** %s */\n", f.Doc)
		}
		if f.Optional {
			fmt.Fprintf(&b, "  %s?: %s;\n", f.Name, strings.TrimSuffix(ts.Type(f.Type), " | null"))
		} else {
			fmt.Fprintf(&b, "  %s: %s;\n", f.Name, ts.Type(f.Type))
		}
	}
	return "{\n" + b.String() + "}"
}
