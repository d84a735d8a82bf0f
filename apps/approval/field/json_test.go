package field

import (
	"fmt"
	"strings"
	"testing"
)

func TestSplitByLeaf(t *testing.T) {
	t.Parallel()
	const before = `{"id": 9007199254740993, "items": [{"price": 80.00}, [], {}], "note": "a"}`
	for after, expected := range map[string]string{
		strings.NewReplacer("80.00", "80.0", `"a"`, "null").Replace(before): `items.0.price 80.00 80.0;note "a" null;`,
		strings.Replace(before, "993", "992", 1):                            `id 9007199254740993 9007199254740992;`,
		strings.Replace(before, "{}", "[]", 1):                              `items.2 {} [];`,
		`{"id": 1}`:                                                         " " + before + ` {"id": 1};`,
	} {
		var actual strings.Builder
		for _, c := range (Change{Before: before, After: after}).SplitByLeaf() {
			fmt.Fprintf(&actual, "%s %s %s;", c.Path, c.Before, c.After)
		}
		if actual.String() != expected {
			t.Errorf("changes to %s = %s, expected %s", after, actual.String(), expected)
		}
	}
}

func TestInvalidJSONIsRejected(t *testing.T) {
	t.Parallel()
	fields := []Field{{Name: "Body", Type: JSON, Value: `{"a":1}`, Editable: true}}
	for _, value := range []string{`{"a":49,50}`, `{"a":1,}`, `{"a":1} 2`, `{"a":"x`, `{'a':1}`, `{"a":01}`, " "} {
		_, _, err := ApplyEdits(fields, []Edit{{Name: "Body", Value: value}})
		if err == nil || !strings.Contains(err.Error(), `"Body" is not valid JSON`) {
			t.Errorf("ApplyEdits(%q) = %v, expected a syntax error", value, err)
		}
	}
}
