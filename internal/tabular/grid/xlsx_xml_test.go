package grid

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// FuzzScanner compares with encoding/xml, wherever the first window ends.
func FuzzScanner(f *testing.F) {
	for _, text := range []string{
		`<?xml version="1.0"?><x:row xmlns:r="a" r:id="1" x14ac:dy="é"><c r="A1" /><v>1.5</v></x:row>`,
		"<t a='1>' b = \"&quot;\"\n> a &amp; &#x41;\r\n<![CDATA[<b>]]><!-- <c> --></t ><e a='/'/>",
		"<t>\xff</t>", "<t>\uffff</t>", "<t>]]></t>", "<t>&nbsp;</t>", `<a:b:c d="<">`, "<t a=",
	} {
		for cut := range len(text) {
			f.Add(text, uint(cut))
		}
	}
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		cut %= uint(len(text) + 1)
		s := scanner{window: text[:cut], r: strings.NewReader(text[cut:])}
		for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
			expected, expectedErr := decoder.RawToken()
			actual, err := s.next()
			if (err == nil) != (expectedErr == nil) || errors.Is(err, io.EOF) != errors.Is(expectedErr, io.EOF) {
				t.Fatalf("got %v, expected %v", err, expectedErr)
			} else if err != nil {
				return
			}
			same := actual == ignored
			switch expected := expected.(type) {
			case xml.StartElement:
				attrs := slices.DeleteFunc(expected.Attr, func(a xml.Attr) bool { return a.Name.Space == "xmlns" })
				same = actual == startTag && s.name == expected.Name.Local &&
					slices.EqualFunc(s.attrs, attrs, func(a attribute, b xml.Attr) bool {
						return a == attribute{b.Name.Local, b.Value}
					})
			case xml.EndElement:
				same = actual == endTag
			case xml.CharData:
				same = actual == charData && s.text == string(expected)
			}
			if !same {
				t.Fatalf("got %d (%q, %q, %q), expected %#v", actual, s.name, s.attrs, s.text, expected)
			}
		}
	})
}
