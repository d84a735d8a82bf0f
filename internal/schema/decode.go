package schema

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// maxTokens bounds the memory of decoding: two bytes of JSON can become a large struct.
const maxTokens = 20_000

// Decode reads a tool's JSON arguments into the struct that v points at, and
// validates them against its tags. A null counts as absent, and an empty string
// is a value. A number, boolean, list or object may arrive as a string of JSON,
// as some hosts send them. Every error is meant for the caller, and names the
// invalid argument.
func Decode(arguments []byte, v any) error {
	if len(arguments) == 0 || jsontext.Value(arguments).Kind() == 'n' {
		arguments = []byte("{}")
	}
	if jsontext.Value(arguments).Kind() != '{' {
		return errors.New("the arguments must be a JSON object")
	}
	var d decoder
	// With this few commas maxTokens cannot be reached, so a large string needs no second pass.
	if bytes.Count(arguments, []byte(",")) >= maxTokens/4 {
		err := d.countTokens(arguments)
		if err != nil {
			return err
		}
	}
	_, err := d.decodeDocument(arguments, reflect.ValueOf(v).Elem(), "")
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the arguments are not valid JSON: %s", strings.TrimPrefix(syntaxError.Error(), "jsontext: "))
	}
	return cmp.Or(err, d.missingFieldError)
}

// A decoder traverses objects and lists itself, because encoding/json does not
// report which members were present. Scalars are left to encoding/json.
type decoder struct {
	tokenCount        int
	missingFieldError error // the first one; any other error takes precedence
}

// countTokens adds the names and values of document to tokenCount, and fails above maxTokens.
func (d *decoder) countTokens(document []byte) error {
	input := jsontext.NewDecoder(bytes.NewBuffer(document))
	for d.tokenCount <= maxTokens {
		token, _ := input.ReadToken()
		switch token.Kind() {
		case jsontext.KindInvalid: // the end, or a syntax error that decoding reports
			return nil
		case ']', '}':
		default:
			d.tokenCount++
		}
	}
	return fmt.Errorf("they hold more than the limit of %d names and values", maxTokens)
}

// decodeDocument is decodeValue for a complete JSON text.
func (d *decoder) decodeDocument(document []byte, v reflect.Value, path string) (isPresent bool, err error) {
	input := jsontext.NewDecoder(bytes.NewBuffer(document))
	isPresent, err = d.decodeValue(input, v, path)
	if err != nil {
		return false, err
	}
	_, err = input.ReadToken()
	if !errors.Is(err, io.EOF) {
		return false, newTypeError(path, v.Type())
	}
	return isPresent, nil
}

// decodeValue reads the next value of input into v. isPresent is false for null.
func (d *decoder) decodeValue(input *jsontext.Decoder, v reflect.Value, path string) (isPresent bool, err error) {
	kind, expectedType := input.PeekKind(), getJSONType(v.Type())
	switch {
	case kind == 'n', kind == jsontext.KindInvalid:
		return false, input.SkipValue()
	case kind == '"' && expectedType != "string" && expectedType != "":
		return d.decodeStringified(input, v, path)
	}
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case kind == '{' && expectedType == "object" && v.Kind() == reflect.Struct:
		return true, d.decodeStruct(input, v, path)
	case kind == '{' && expectedType == "object":
		return true, d.decodeMap(input, v, path)
	case kind == '[' && expectedType == "array" && v.Kind() == reflect.Slice:
		return true, d.decodeSlice(input, v, path)
	}
	return true, decodeScalar(input, v, path)
}

// decodeStringified reads a string that holds the JSON text of v.
func (d *decoder) decodeStringified(input *jsontext.Decoder, v reflect.Value, path string) (isPresent bool, err error) {
	token, err := input.ReadToken()
	if err != nil {
		return false, err
	}
	document := jsontext.Value(token.String())
	if !document.IsValid() || document.Kind() == '"' {
		return false, newTypeError(path, v.Type())
	}
	err = d.countTokens(document)
	if err != nil {
		return false, err
	}
	return d.decodeDocument(document, v, path)
}

func (d *decoder) decodeStruct(input *jsontext.Decoder, v reflect.Value, path string) error {
	fields := Fields(v.Type())
	isPresent := make([]bool, len(fields))
	err := forEachMember(input, func(name string) (err error) {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name && !f.ViewOnly })
		if i < 0 {
			return newUnknownArgumentError(joinPath(path, name), fields)
		}
		fieldValue, fieldPath := v.FieldByIndex(fields[i].Index), joinPath(path, name)
		isPresent[i], err = d.decodeValue(input, fieldValue, fieldPath)
		if err != nil || !isPresent[i] {
			return err
		}
		return validateField(fields[i], reflect.Indirect(fieldValue), fieldPath)
	})
	for i, f := range fields {
		if !isPresent[i] && isRequired(f) && d.missingFieldError == nil {
			d.missingFieldError = fmt.Errorf("%s is required", joinPath(path, f.Name))
		}
	}
	return err
}

func (d *decoder) decodeMap(input *jsontext.Decoder, v reflect.Value, path string) error {
	v.Set(reflect.MakeMap(v.Type()))
	return forEachMember(input, func(name string) error {
		key := reflect.ValueOf(name).Convert(v.Type().Key())
		err := validateString(key, path)
		if err != nil {
			return err
		}
		item := reflect.New(v.Type().Elem()).Elem()
		err = d.decodeItem(input, item, joinPath(path, name))
		v.SetMapIndex(key, item)
		return err
	})
}

func (d *decoder) decodeSlice(input *jsontext.Decoder, v reflect.Value, path string) error {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	_, err := input.ReadToken()
	for i := 0; err == nil && input.PeekKind() != ']'; i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		err = d.decodeItem(input, v.Index(i), joinPath(path, strconv.Itoa(i)))
	}
	if err != nil {
		return err
	}
	_, err = input.ReadToken()
	return err
}

// decodeItem reads an element of a list or map. It rejects null in place of a
// struct, whose required fields would go unchecked.
func (d *decoder) decodeItem(input *jsontext.Decoder, item reflect.Value, path string) error {
	isPresent, err := d.decodeValue(input, item, path)
	if err == nil && !isPresent && item.Kind() == reflect.Struct {
		return newTypeError(path, item.Type())
	}
	return err
}

// forEachMember reads an object. decodeMember must read the value of the member name.
func forEachMember(input *jsontext.Decoder, decodeMember func(name string) error) error {
	_, err := input.ReadToken()
	for err == nil {
		var token jsontext.Token
		token, err = input.ReadToken()
		if err != nil || token.Kind() == '}' {
			break
		}
		err = decodeMember(token.String())
	}
	return err
}

func decodeScalar(input *jsontext.Decoder, v reflect.Value, path string) error {
	err := json.UnmarshalDecode(input, v.Addr().Interface(), json.RejectUnknownMembers(true))
	if semanticError, ok := errors.AsType[*json.SemanticError](err); ok {
		if semanticError.JSONKind == '"' {
			return fmt.Errorf("%.80s is not in the right format", path)
		}
		return newTypeError(path, v.Type())
	}
	if err != nil || v.Kind() != reflect.String {
		return err
	}
	return validateString(v, path)
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func newTypeError(path string, expected reflect.Type) error {
	return fmt.Errorf("%.80s must be of type %s", path, getJSONType(expected))
}

func newUnknownArgumentError(path string, fields []Field) error {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return fmt.Errorf("there is no argument %.80q; the choices are %q", path, names)
}
