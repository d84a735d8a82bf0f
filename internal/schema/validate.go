package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// isRequired reports whether f must be present. An absent boolean or number is false or 0.
func isRequired(f Field) bool {
	kind := f.Type.Kind()
	return !f.Optional && (kind == reflect.String || kind == reflect.Slice || kind == reflect.Pointer)
}

// validateField checks the decoded value v against the tags of f.
func validateField(f Field, v reflect.Value, path string) error {
	switch v.Kind() {
	case reflect.String:
		return validateStringField(f, v, path)
	case reflect.Int, reflect.Int32, reflect.Int64:
		if f.Max > 0 && (v.Int() < 0 || v.Int() > int64(f.Max)) {
			return fmt.Errorf("%s is %d; it must be from 0 to %d", path, v.Int(), f.Max)
		}
	case reflect.Slice, reflect.Map:
		if f.Max > 0 && v.Len() > f.Max {
			return fmt.Errorf("%s has %d items; the limit is %d", path, v.Len(), f.Max)
		}
	}
	return nil
}

func validateStringField(f Field, v reflect.Value, path string) error {
	text := v.String()
	switch {
	case text == "" && f.NonEmpty:
		return fmt.Errorf("%s must not be empty", path)
	case text == "" && !f.Optional:
		return validateEnum(v, path)
	case f.Max > 0 && utf8.RuneCountInString(text) > f.Max:
		return fmt.Errorf("%s has %d characters; the limit is %d", path, utf8.RuneCountInString(text), f.Max)
	}
	return nil
}

// validateString checks the rules of the string v that do not depend on tags.
// It accepts an empty enum, which selects the default of an optional field.
func validateString(v reflect.Value, path string) error {
	if v.String() == "" {
		return nil
	}
	if strings.ContainsRune(v.String(), 0) { // Postgres cannot store one in text
		return fmt.Errorf(`%.80s contains a NUL character (\u0000), which is not text`, path)
	}
	return validateEnum(v, path)
}

func validateEnum(v reflect.Value, path string) error {
	values := getEnumValues(v.Type())
	if values != nil && !slices.Contains(values, v.String()) {
		return fmt.Errorf("%.80s cannot be %.80q; the choices are %s", path, v.String(), strings.Join(values, ", "))
	}
	return nil
}
