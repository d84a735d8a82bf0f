package layout

import (
	"strings"
	"testing"
)

const sample = `{"a" :9007199254740993,"a":[2.50, { },{"c d":"\"é,"}],"z":null}`

func formatWindow(w Window) string {
	var rows []string
	for _, r := range w.Rows {
		rows = append(rows, r.Key+r.Value+map[bool]string{true: ","}[r.Comma])
	}
	return strings.Join(rows, "|")
}

func TestWindows(t *testing.T) {
	all := View{Count: 100, Columns: 80}
	for expected, actual := range map[string]Window{
		`{|"a": 9007199254740993,|"a": [|2.50,|{},|{|"c d": "\"é,"|}|],|"z": null|}`: JSON([]byte(sample), all),
		`"a": […],|"z": null`: JSON([]byte(sample), View{From: 2, Count: 2, Columns: 80, Toggled: []int{2}}),
		`{},|{…}|],`: JSON([]byte(sample),
			View{From: 4, Count: 3, Columns: 80, Folded: true, Toggled: []int{2}}),
		`"a": 9007199254740|993,`: JSON([]byte(sample), View{From: 1, Count: 2, Columns: 20}),
		"a␀||b":                   Text([]byte("a\x00\r\n\nb\n"), all),
		"000000 00 ff 41     ..A": Hex([]byte("\x00\xffA"), View{Count: 1, Columns: 24}),
	} {
		if formatWindow(actual) != expected {
			t.Errorf("got %s, expected %s", formatWindow(actual), expected)
		}
	}
	if w := JSON([]byte(sample), View{Columns: 80, Find: `"A": `, Match: 1}); w.Matches != 2 || w.Found != 2 ||
		w.Total != 11 {
		t.Errorf("the search gave %+v", w)
	}
}

func TestOutline(t *testing.T) {
	const expected = ". object\n.a number|array ×2, first 9007199254740993\n.a[] number|object ×3, first 2.50\n" +
		`.a[]["c d"] string, first "\"é,"` + "\n.z null"
	if actual := Outline([]byte(sample), 1000); actual != expected {
		t.Errorf("got\n%s", actual)
	}
}

// Whatever passes as JSON, even cut short, is laid out with only its spacing changed.
func FuzzJSONKeepsEveryToken(f *testing.F) {
	for n := range len(sample) + 1 {
		f.Add(sample[:n])
	}
	for _, seed := range []string{"{}\n[1]{}", "007", `1"a"`, "[[[ ", "1 2", "true{}", `1{"a":1}`, `1":1}`} {
		f.Add(seed)
	}
	bare := strings.NewReplacer(" ", "", "\n", "", "\r", "", "\t", "", "|", "")
	f.Fuzz(func(t *testing.T, text string) {
		if !IsJSON([]byte(text), true) || strings.Contains(text, `\u`) || strings.Contains(text, `\/`) {
			return
		}
		Outline([]byte(text), 100)
		actual := formatWindow(JSON([]byte(text), View{Count: len(text), Columns: 20}))
		if expected := showControls([]byte(bare.Replace(text))); bare.Replace(actual) != expected {
			t.Errorf("%q became %q", text, actual)
		}
	})
}
