// Package settings parses environment variables into a tagged struct.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
)

// Parse fills the struct that target points to from environment. Values are trimmed, and an empty one counts as
// unset. A field may be a string, bool, number, [time.Duration] or encoding.TextUnmarshaler, with these tags:
//
//	env         the variable's name
//	envDefault  its value when unset; without this tag the field is left unchanged
//	min, max    inclusive bounds of a signed integer or a duration
//	expected    its valid form, which completes "set it to"
//
// The error names the first invalid variable and its valid form. It never quotes the value, which may be a secret.
func Parse(environment map[string]string, target any) error {
	values := make(map[string]string, len(environment))
	for name, value := range environment {
		values[name] = strings.TrimSpace(value)
	}
	delete(values, "") // Windows has variables with an empty name, which would match every untagged field
	err := env.ParseWithOptions(target, env.Options{Environment: values})
	parseErr, isParseErr := errors.AsType[env.ParseError](err)
	if err != nil && !isParseErr {
		return err
	}
	for field, value := range reflect.ValueOf(target).Elem().Fields() {
		name := field.Tag.Get("env")
		if field.Name == parseErr.Name || values[name] != "" && !isInRange(field, value) {
			expected := cmp.Or(field.Tag.Get("expected"), "a value of type "+field.Type.String())
			return NewInvalidError(name, expected)
		}
	}
	return err
}

// NewInvalidError returns the error for the variable name, whose value does not have the form expected.
func NewInvalidError(name, expected string) error {
	return fmt.Errorf("%s is not valid: set it to %s", name, expected)
}

// isInRange reports whether value satisfies the min and max tags of field.
func isInRange(field reflect.StructField, value reflect.Value) bool {
	lower, hasLower := parseBound(field, "min")
	upper, hasUpper := parseBound(field, "max")
	return (!hasLower || value.Int() >= lower) && (!hasUpper || value.Int() <= upper)
}

// parseBound returns the value of field's min or max tag, if it has that tag. It panics if the tag is malformed.
func parseBound(field reflect.StructField, tag string) (bound int64, ok bool) {
	text, ok := field.Tag.Lookup(tag)
	if !ok {
		return 0, false
	}
	bound, err := strconv.ParseInt(text, 10, 64)
	if field.Type == reflect.TypeFor[time.Duration]() {
		var duration time.Duration
		duration, err = time.ParseDuration(text)
		bound = int64(duration)
	}
	if err != nil {
		panic(fmt.Sprintf("settings: invalid %s tag on field %s: %v", tag, field.Name, err))
	}
	return bound, true
}
