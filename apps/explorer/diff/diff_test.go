package diff

import (
	"strings"
	"testing"
)

func TestChanges(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, c := range [][3]string{
		{`{"a":1, "b":"\u00e9"}`, `{"b":"é","a":1}`, ""},
		{`{"n":9007199254740993}`, `{"n":9007199254740992}`, ".n -9007199254740993 +9007199254740992;"},
		{`[1,2,3]`, `[0,1,2,4]`, ".[0] +0;.[3] -3 +4;"},
		{`{"a b":[{"c":null}],"d":1}`, `{"a b":[{"c":{}}],"e":1}`, `.["a b"][0].c -null +{};.d -1;.e +1;`},
		{`{"a":1,"a":2}`, `{"a":1}`, ".a -2;"},
		{"a\nb\nc\n", "a\nc\n", "line 2 -b\n;"},
		{long + "a", long + "b", "line 1 -…" + long[:80] + "a +…" + long[:80] + "b;"},
	} {
		var l List
		if !l.JSON(c[0], c[1]) {
			l.Lines(c[0], c[1])
		}
		var changes strings.Builder
		for _, change := range l.Changes {
			changes.WriteString(change.Path)
			if change.Before != nil {
				changes.WriteString(" -" + *change.Before)
			}
			if change.After != nil {
				changes.WriteString(" +" + *change.After)
			}
			changes.WriteString(";")
		}
		actual := changes.String()
		if actual != c[2] {
			t.Errorf("%.40s to %.40s: got %q, expected %q", c[0], c[1], actual, c[2])
		}
	}
}

func TestDeepNestingStopsAtTheLimit(t *testing.T) {
	nested := func(leaf string) string {
		return strings.Repeat("[", 5000) + `"` + strings.Repeat(leaf, 1<<20) + `"` + strings.Repeat("]", 5000)
	}
	var l List
	if !l.JSON(nested("a"), nested("b")) || !l.IsTruncated {
		t.Errorf("got %v, expected it cut", l.Changes)
	}
}

func TestTooManyPartsShowTheFirstDifference(t *testing.T) {
	many := strings.Repeat("0,\n", maxItems/2+1)
	var items, lines List
	items.JSON("[1,"+many+"0]", "[2,"+many+"0]")
	lines.Lines("1"+many, "2"+many)
	for _, l := range []*List{&items, &lines} {
		if !l.IsTruncated || len(l.Changes) != 1 || !strings.Contains(*l.Changes[0].After, "2") {
			t.Errorf("got %v, expected one change and a cut", l.Changes)
		}
	}
}
