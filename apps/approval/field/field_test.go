package field

import (
	"slices"
	"strings"
	"testing"
)

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected one with %q", err, expected)
	}
}

var testOptions = []string{"a", "b", "c"}

func TestNormalizeReturnsCanonicalValues(t *testing.T) {
	for expected, f := range map[string]Field{
		"9007199254740993.10": {Type: Decimal, Value: " 9007199254740993.10 "},
		"-0.5":                {Type: Decimal, Value: "-.5", Min: "-0.50"},
		"yes":                 {Type: YesNo, Value: "True"},
		"a\nc":                {Type: Choices, Options: testOptions, Value: "c\r\n a\nc\n", Max: "2"},
		"x\n  y":              {Type: LongText, Value: "x\r\n  y"},
		"日本語":                 {Type: Text, Value: "日本語", Max: "3"},
		"2028-02-29":          {Type: Date, Value: "2028-02-29", Max: "2028-02-29"},
		"":                    {Type: Decimal, Min: "1", Required: true, Editable: true},
	} {
		f.Name = "f"
		if actual, err := Normalize([]Field{f}); err != nil || actual[0].Value != expected {
			t.Errorf("got %+v, %v; expected the value %q", actual, err, expected)
		}
	}
}

func TestNormalizeRejectsInvalidFields(t *testing.T) {
	for expected, f := range map[string]Field{
		"has the unknown type":          {Type: "file"},
		"takes a number":                {Type: Decimal, Value: "1,250"},
		"must be at most 0.3":           {Type: Decimal, Value: "0.30000000000000000001", Max: "0.3"},
		"has a min above its max":       {Type: Decimal, Min: "10", Max: "9"},
		"needs a bound such as":         {Type: Decimal, Max: "1e9"},
		"takes a real date":             {Type: Date, Value: "2030-02-29"},
		"must be 2030-01-02 or later":   {Type: Date, Value: "2030-01-01", Min: "2030-01-02"},
		"takes yes or no":               {Type: YesNo, Value: "maybe"},
		"is of the type yes_no":         {Type: YesNo, Max: "1"},
		"needs options":                 {Type: Choice},
		"has options":                   {Type: Text, Options: testOptions},
		`has the option "a"`:            {Type: Choice, Options: []string{"a", "a "}},
		`has no option "a, b"`:          {Type: Choices, Options: testOptions, Value: "a, b"},
		"takes only one option":         {Type: Choice, Options: testOptions, Value: "a\nb"},
		"has fewer options":             {Type: Choices, Options: testOptions, Min: "4"},
		"takes one line":                {Type: Text, Value: "a\nb"},
		"contains U+202E":               {Type: Diff, Before: "\u202e05"},
		"is a diff":                     {Type: Diff, Editable: true},
		"has a before":                  {Type: Text, Before: "x"},
		"is required, but is empty and": {Type: Text, Required: true},
	} {
		f.Name, f.Label = "f", "Label"
		_, err := Normalize([]Field{f})
		assertErrorContains(t, err, `The field "Label" `+expected)
	}
	_, err := Normalize([]Field{{Name: "a", Type: Text}, {Name: "b", Label: "a", Type: Text}})
	assertErrorContains(t, err, "name or label of an earlier one")
	_, err = Normalize([]Field{{Name: "a", Type: Text, Value: strings.Repeat("x", MaxChars)}})
	assertErrorContains(t, err, "Shorten them")
}

func TestApplyEdits(t *testing.T) {
	form := []Field{
		{Name: "amount", Label: "Amount", Type: Decimal, Value: "80", Max: "100", Editable: true},
		{Name: "payee", Type: Text, Value: "Ana"},
		{Name: "why", Type: LongText, Required: true, Editable: true},
	}
	assertErrorContains(t, CheckRequired(form), `"why" is required`)

	next, changes, err := ApplyEdits(form, []Edit{{"why", "Late"}, {"payee", "Ana"}, {"amount", "30.10"}})
	expected := []Change{
		{Name: "amount", Label: "Amount", Before: "80", After: "30.10"},
		{Name: "why", Label: "why", Before: "", After: "Late"},
	}
	if err != nil || !slices.Equal(changes, expected) || CheckRequired(next) != nil || form[0].Value != "80" {
		t.Errorf("got %v, %v from the form %v; expected %v", changes, err, form, expected)
	}
	if _, changes, err := ApplyEdits(form, []Edit{{"amount", "80.00"}}); err != nil || changes != nil {
		t.Errorf("80.00 for 80 gave %v, %v; expected no change", changes, err)
	}

	for expected, edits := range map[string][]Edit{
		`"Amount" must be at most 100`: {{"amount", "500"}},
		`"payee" is not editable`:      {{"payee", "Eve"}},
		`no field named "fee"`:         {{"fee", "1"}},
		`"Amount" is edited twice`:     {{"amount", "1"}, {"amount", "2"}},
		"characters too long":          {{"why", strings.Repeat("x", MaxChars)}},
	} {
		_, _, err := ApplyEdits(form, edits)
		assertErrorContains(t, err, expected)
	}
}
