package layout

import "testing"

func TestEscapesAreDecodedAndFound(t *testing.T) {
	text := []byte(`{"\u6771":["\u4EAC\ud83d\ude00\/","\\u0041\u0022\n\ud83d\u202e",2.50]}`)
	window := JSON(text, View{Count: 10, Columns: 80, Find: "京😀/"})
	const expected = `{|"東": [|"京😀/",|"\\u0041\u0022\n\ud83d\u202e",|2.50|]|}`
	if formatWindow(window) != expected || window.Matches != 1 {
		t.Errorf("got %s with %d matches", formatWindow(window), window.Matches)
	}
	for length := range text {
		JSON(text[:length], View{Count: 10}) // a truncated escape must not panic
	}
}

func TestGetJSONValue(t *testing.T) {
	for lineIndex, expected := range map[int]string{
		0: sample, 1: "9007199254740993", 2: `[2.50, { },{"c d":"\"é,"}]`, 6: `"é,`, 7: "", 99: "",
	} {
		actual, found := GetJSONValue([]byte(sample), lineIndex)
		if string(actual) != expected || found != (expected != "") {
			t.Errorf("line %d: got %q, expected %q", lineIndex, actual, expected)
		}
	}
}

func TestIndentXML(t *testing.T) {
	for text, expected := range map[string]string{
		`<?xml version="1.0" encoding="latin1"?><a x='>'><b> 1 &amp; 2 </b><c/><d> </d></a>`: "<?xml version=\"1.0\" " +
			"encoding=\"latin1\"?>\n<a x='>'>\n  <b> 1 &amp; 2 </b>\n  <c/>\n  <d> </d>\n</a>",
		"<a>\n\t<b><![CDATA[<i>]]></b><!-- c --><cut": "<a>\n  <b><![CDATA[<i>]]></b>\n  <!-- c --><cut",
	} {
		if actual := string(IndentXML([]byte(text))); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}
