package curl

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	all  = "|Accept: */*"
	form = "|Content-Type: application/x-www-form-urlencoded"
)

// sent holds commands, and what they send as [formatRequest] writes it.
// oracle_test.go holds real curl to the same expectations.
var sent = []struct{ command, expected string }{
	{`curl http://api.test/ --data-raw $'{"a":"it\'s \u0021 ${x} 5%d"}'`, "POST /" + all + form +
		`|{"a":"it's ! ${x} 5%d"}`},
	{`curl http://api.test/ -d 'o'\''k'`, "POST /" + all + form + "|o'k"},
	{`curl http://api.test/ -d "a\"b\$c\n"`, "POST /" + all + form + `|a"b$c\n`},
	{`curl -G 'http://api.test/?x=1' --data-urlencode 'q=a b&c' -d n=2`, "GET /?x=1&q=a+b%26c&n=2" + all + "|"},
	{`curl http://api.test/ -d a=1 -d a=2`, "POST /" + all + form + "|a=1&a=2"},
	{`curl http://api.test/ -X GET -d x=1`, "GET /" + all + form + "|x=1"},
	{`curl http://api.test/ --data-raw @f`, "POST /" + all + form + "|@f"},
	{`curl http://api.test/ -d=x -d -y=z`, "POST /" + all + form + "|=x&-y=z"},
	{"curl http://api.test/ --data-binary @- <<'EOF'\n{\"a\": \"$x \\\\\"}\nEOF", "POST /" + all + form +
		"|{\"a\": \"$x \\\\\"}\n"},
	{"curl http://api.test/ --data-binary @- <<EOF\n\\$x \\\" a\\\nb\nEOF", "POST /" + all + form + "|$x \\\" ab\n"},
	{"curl http://api.test/ -d @- <<-\\EOF\n\ta=1\n\t&b=\\$\n\tEOF", "POST /" + all + form + "|a=1&b=\\$"},
	{"curl http://api.test/ --data-urlencode q@- <<< 'a b'", "POST /" + all + form + "|q=a+b%0A"},
	{"curl http://api.test/ -H @- <<EOF\nX-A: 1\nX-B: 2\nEOF", "GET /" + all + "|X-A: 1|X-B: 2|"},
	{`curl http://api.test/ -d ''`, "POST /" + all + form + "|"},
	{`curl http://api.test/ --json '{"n":1.10}'`,
		`POST /|Accept: application/json|Content-Type: application/json|{"n":1.10}`},
	{`curl http://api.test/ -XPUT -HX-A:1 -H 'X-A: 2' -H 'X-Empty;' -H 'Accept:'`, "PUT /|X-A: 1|X-A: 2|X-Empty: |"},
	{`curl http://api.test/ -u 'me:p:w' -b 'a=1; b=2'`, "GET /" + all +
		"|Authorization: Basic bWU6cDp3|Cookie: a=1; b=2|"},
	{`curl 'http://me:p%3Aw@api.test/a/../b//c/.#top'`, "GET /b//c/" + all + "|Authorization: Basic bWU6cDp3|"},
	{`curl -I api.test/ --oauth2-bearer t -e http://r/ -r 0-9`, "HEAD /" + all +
		"|Authorization: Bearer t|Range: bytes=0-9|Referer: http://r/|"},
	{`curl http://api.test/ -F a=1 -F 'j={"k":1};type=application/json' -F 'q="x;\"y";type=text/plain; charset=utf-8' --form-string 's=@f;g'`,
		"POST /" + all + "|Content-Type: multipart/form-data; boundary=B|" +
			"--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n" +
			"--B\r\nContent-Disposition: form-data; name=\"j\"\r\nContent-Type: " +
			"application/json\r\n\r\n{\"k\":1}\r\n" +
			"--B\r\nContent-Disposition: form-data; name=\"q\"\r\nContent-Type: text/plain; " +
			"charset=utf-8\r\n\r\nx;\"y\r\n" +
			"--B\r\nContent-Disposition: form-data; name=\"s\"\r\n\r\n@f;g\r\n--B--\r\n"},
	{"curl -sSL -o file \\\n  --compressed --url http://api.test/a", "GET /a" + all +
		"|Accept-Encoding: deflate, gzip, br, zstd|"},
	{"curl 'http://api.test/?f\\[a\\]=%2f' \\\n  -H 'accept: text/html' \\\n  --data-raw $'a\\r\\n\\u00e9'",
		"POST /?f[a]=%2f|Accept: text/html" + form + "|a\r\né"},
	{`curl 'http://api.test/' -X POST -H 'Content-Type: text/plain' -H 'Content-Length: 2' --data-binary $'\x41\101'`, "POST /" + all + "|Content-Type: text/plain|AA"},
}

var exported = []Request{
	{Method: "GET", URL: "http://api.test/a/../b?f[a]={1,2}&x=$y"},
	{Method: "HEAD", URL: "http://api.test/", Headers: []Header{{"X-A", "`id` $(id) '!'"}, {"X-A", ""}}},
	{Method: "POST", URL: "http://api.test/", Body: "@file ^\"\n'; exit 1 #\\"},
	{Method: "A|B", URL: "http://api.test/", Body: "a\r\n\t\x1b[0m1 \\n 'é' !! %s\u0085"},
}

var boundary = regexp.MustCompile(`porthole-[0-9a-f]{24}|-{24}[0-9A-Za-z]{16,22}`)

// formatRequest writes r on one line, with its headers by name and a fixed boundary.
func formatRequest(r Request) string {
	headers := slices.Clone(r.Headers)
	slices.SortStableFunc(headers, func(a, b Header) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	parts := []string{r.Method + " " + strings.TrimPrefix(r.URL, "http://api.test")}
	for _, h := range headers {
		parts = append(parts, strings.ToUpper(h.Name[:1])+h.Name[1:]+": "+h.Value)
	}
	return boundary.ReplaceAllString(strings.Join(append(parts, r.Body), "|"), "B")
}

func TestImport(t *testing.T) {
	notForBash := []struct{ command, expected string }{
		{"\uFEFF$ curl http://api.test/ \\\r\n  -d a\r\n", "POST /" + all + form + "|a"},
		{"curl ^\"http://api.test/?a=1^&b=^%^2F^\" ^\r\n  -H ^\"x-a: ^\\^\"v^\\^\"^\" ^\r\n  --data-raw " +
			"^\"^{^\n\n^\\^\"é^\\^\":1^}^\"",
			"POST /?a=1&b=%2F" + all + form + "|X-a: \"v\"|{\n\"é\":1}"},
		{"curl.exe \"http://api.test/?a&b\" ^\n -d \"{\"\"a\"\":1}\" -d \"\"", "POST /?a&b" + all + form +
			`|{"a":1}&`},
	}
	for _, test := range slices.Concat(sent, notForBash) {
		c, err := Import(test.command)
		if actual := formatRequest(c.Request); err != nil || actual != test.expected || c.Missing != nil {
			t.Errorf("%s\n got %q, %v, missing %q\nwant %q", test.command, actual, err, c.Missing, test.expected)
		}
	}
}

func TestImportListsOmissions(t *testing.T) {
	t.Setenv("TOKEN", "expanded")
	for rest, expected := range map[string]string{
		`-d @curl.go`: "the file curl.go/", `-F 'f=<curl.go'`: "the file curl.go/",
		`--data-urlencode a@curl.go`: "the file curl.go/",
		`-K curl.go`:                 "-K (--config)/", `-d "$(echo a)"`: "the output of $(…)/",
		`-H "A: $TOKEN"`: "the value of $TOKEN/",
		"^\n -d %TOKEN%": "the value of %TOKEN%/", `&b=2`: "what follows an & outside quotes/",
		`| jq .`: "/the pipe", `-ko out`: "/--insecure,--output",
	} {
		c, err := Import("curl http://api.test/ " + rest)
		actual := strings.Join(c.Missing, ",") + "/" + strings.Join(c.Ignored, ",")
		if request := formatRequest(c.Request); err != nil || actual != expected ||
			strings.Contains(request, "expanded") ||
			strings.Contains(request, "package") {
			t.Errorf("%s: got %q, %v and %q; want %q", rest, actual, err, request, expected)
		}
	}
}

func TestImportRefuses(t *testing.T) {
	for command, expected := range map[string]string{
		"": "start with curl", "wget a": "start with curl", "curl -s": "has 0", "curl a b": "has 2",
		"curl 'a":              "closing quote",
		"curl a --what=secret": `"what" is not`, "curl a -H": "needs an argument", "curl a -d 1 -F b=2": "not both",
		"curl “a”": "typographic", "curl -K f": "without -K", `curl ^"a`: "never closed",
		"curl " + strings.Repeat("$(", 500_000): "nested too deeply",
	} {
		if _, err := Import(command); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %q", command, err, expected)
		}
	}
}

func roundTrip(t *testing.T, r Request) {
	command, err := Export(r)
	if err != nil {
		t.Fatal(err)
	}
	if back, err := Import(command); err != nil || !reflect.DeepEqual(back, Command{Request: r}) {
		t.Errorf("%s\n got %+v, %v\nwant %q", command, back, err, r)
	}
}

func TestExportRoundTrips(t *testing.T) {
	for _, r := range exported {
		roundTrip(t, r)
	}
}

// FuzzImport checks that no text panics the importer, and that any text comes
// back from being exported as a body.
func FuzzImport(f *testing.F) {
	for _, test := range sent {
		f.Add(test.command)
	}
	f.Add("curl ^\"a^\" ^\n -d \"%A%\" | b")
	f.Add("curl \"${a}$(b)`c`\" -d @- <<E | d &\ne\nE")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Import(text); err == nil && (c.Method == "" || !strings.Contains(c.URL, "://")) {
			t.Errorf("got %+v", c)
		}
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			roundTrip(t, Request{Method: "PUT", URL: "http://api.test/", Body: text})
		}
	})
}
