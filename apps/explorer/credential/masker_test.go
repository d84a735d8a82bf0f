package credential

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
)

const (
	testOrigin = "https://api.test"
	testToken  = "tok_9fK2mQ7xL4pZ8vB1nC6d"
)

func newTestMasker(stored ...Credential) *Masker {
	sign := func(origin, text string) []byte {
		sum := sha256.Sum256([]byte(origin + " " + text))
		return sum[:]
	}
	return NewMasker(sign, func(u *url.URL) string { return u.Scheme + "://" + u.Host }, stored)
}

func maskRequest(t *testing.T, m *Masker, request Message) Masked {
	t.Helper()
	masked, err := m.MaskRequest(testOrigin, request)
	if err != nil {
		t.Fatal(err)
	}
	return masked
}

func maskBody(m *Masker, body string) string {
	return string(m.MaskResponse(testOrigin, Message{Body: []byte(body)}).Message().Body)
}

func formatMessage(m Message) string { return fmt.Sprintf("%s %v %s", m.URL, m.Headers, m.Body) }

func escapeJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func encodeBasic(pair string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
}

// In each message, «…» marks the credentials.
func TestCredentialsAreRecognizedByPosition(t *testing.T) {
	multipart := "--b\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\nada\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n" +
		"Content-Type: text/plain\r\n\r\n«ab»\r\n--b--\r\n"
	for _, c := range []struct{ query, name, value, body string }{
		{query: "?api_key=«a%2Fb+c»&customer_key=1001&include_token=true&page_token=CiAKGjBpNDd2Nmp2&key=PROJ-1234"},
		{query: "?password=«x»;_method=DELETE"},
		{query: "#access_token=«abc»&token_type=bearer"},
		{name: "Authorization", value: "Bearer «demo»"},
		{name: "X-Auth-Token", value: "«abc»"},
		{name: "X-Shop-Key", value: "«abc»"},
		{name: "Idempotency-Key", value: testToken},
		{name: "X-RateLimit-Remaining-Tokens", value: "149984"},
		{name: "Cookie", value: "lang=en; user_id=«10004217»; PHPSESSID=«abc»; _app=«" + testToken + "»"},
		{name: "Set-Cookie", value: "sid=«abc»; Path=/; Expires=Wed, 21 Oct 2037 07:28:00 GMT"},
		{body: `{"user":"admin","password":"«admin»","role":"admin","newPassword":"«p\u0041\"ss»"}`},
		{body: `{"data":{"accessToken" : "«a\/b»","refresh_token":"«r»","token_type":"Bearer","expires_in":3600}}`},
		{body: `{"headers":{"Authorization":["Bearer «x»"],"Accept":["*/*"]},"token":"«` + testToken + `»"}`},
		{body: `{"key":"PROJ-1234","token":"USDC","total_tokens":52,"max_token":4096}`},
		{body: `{"secret":false,"monkey":"x1234567"}`},
		{body: `{"nextPageToken":"` + testToken + `","customer_key":"9e107d9d372bb6826bd81d3542a419d6"}`},
		{body: `{"url":"/reset/«` + testToken + `»","token":"«` + testToken + `»"}`},
		{body: `{"pass":"要素に空ではないalt属性が指定されています","token":"東京都千代田区"}`},
		{body: `{"client_secret":"«cut`},
		{body: `{"access":"«` + testToken + `»","refresh":"«r` + testToken + `»"}`},
		{body: `{"SecretID":"«6a174c20-f6de-a53c-74d2-6018fcceff64»","api_keys":["«` + testToken + `»"]}`},
		{body: `{"access":"read_write_all_repositories","refresh":"30s","secret_id":"prod/db"}`},
		{body: `{"token":"0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"}`},
		{body: `{"token":{"name":"ci","value":"«` + testToken + `»"}}`},
		{body: `[{"name":"DB_PASSWORD","value":"«` + testToken + `»"},{"value":"9e107d9d372bb6826bd81d35"}]`},
		{body: `[{"key":"Authorization","value":"Bearer «abc»"},{"key":"build","value":"` + testToken + `"}]`},
		{body: `{"dsn":"postgres:\/\/app:«` + testToken + `»@db\/shop","home":"https://a.test:8080/@ada"}`},
		{body: `{"body":"{\"id\":\"a\\\\\",\"access_token\": \"«` + testToken + `\\\"x»\",\"n\":\"1\"}"}`},
		{body: `{"url":"https://a.test/?a=1\u0026access_token=«` + testToken + `»\u0026b=2"}`},
		{body: `{"url":"https://a.test/f?X-Amz-Security-Token=` + testToken + `&sig=` + testToken + `"}`},
		{body: `{"query":"mutation { login(user: \"ada\", password: \"«` + testToken + `»\") { token } }"}`},
		{body: "grant_type=password&user%5Bpassword%5D=«p%40ss+1»&scope=read"},
		{body: `<login apiKey="«k&amp;1»"><User>ada</User><w:Password Type="t"> «a&lt;b» </w:Password></login>`},
		{body: `<a><password>«<![CDATA[a<b]]>»</password><password/>text</a>`},
		{name: "Content-Type", value: "multipart/form-data; boundary=b", body: multipart},
	} {
		build := func(replace func(string) string) Message {
			return Message{URL: testOrigin + "/" + replace(c.query), Headers: []Header{{c.name, replace(c.value)}},
				Body: []byte(replace(c.body))}
		}
		original := build(strings.NewReplacer("«", "", "»", "").Replace)
		expected := formatMessage(build(func(text string) string {
			for strings.Contains(text, "«") {
				before, rest, _ := strings.Cut(text, "«")
				_, after, _ := strings.Cut(rest, "»")
				text = before + "#" + after
			}
			return text
		}))
		m := newTestMasker()
		for _, masked := range []Masked{maskRequest(t, m, original),
			newTestMasker().MaskResponse(testOrigin, original)} {
			if actual := ReplacePlaceholders(formatMessage(masked.Message()), "#"); actual != expected {
				t.Errorf("masked to %s\nexpected %s", actual, expected)
			}
			if actual := formatMessage(m.Unmask(masked)); actual != formatMessage(original) {
				t.Errorf("restored to %s\nexpected %s", actual, formatMessage(original))
			}
		}
	}
}

func TestShortCredentialsDoNotDamageResponses(t *testing.T) {
	m := newTestMasker()
	m.AddSecret(Header{"X-Shop", "admin"})
	maskRequest(t, m, Message{URL: testOrigin + "/?customer_key=1001&include_token=true&api_key=1001",
		Headers: []Header{{"Authorization", encodeBasic("admin:admin")},
			{"Cookie", "user_id=10004217; consent=accepted"}}})
	const body = `{"role":"admin","total":21001.50,"paid":true,"user":10004217,"state":"accepted","key":"admin",` +
		`"authorization":"accepted","link":"?user_id=10004217",` +
		`"errors":{"password":["required"]},"labels":{"password":"Enter your password"}}`
	if actual := maskBody(m, body); actual != body {
		t.Errorf("masked to %s", actual)
	}
	if actual := maskBody(m, `{"HTTP_X_SHOP":"admin"}`); actual != `{"HTTP_X_SHOP":"*****"}` {
		t.Errorf("the connection's secret was masked to %s", actual)
	}
}

func TestExamplesInResponsesAreNotMasked(t *testing.T) {
	const body = `[{"key":"password","value":"Passwort"},{"example":"postgres://user:password@localhost"},` +
		`{"text":"Set password: \"changeme\" in the file"},{"name":"customer_key","value":"` + testToken + `"}]`
	if actual := maskBody(newTestMasker(), body); actual != body {
		t.Errorf("masked to %s", actual)
	}
}

func TestEmbeddedPasswordIsMaskedAndResent(t *testing.T) {
	const body = `{"query":"mutation { login(password: \"hunter2\") }"}`
	m := newTestMasker()
	masked := maskRequest(t, m, Message{Body: []byte(body)}).Message()
	if bytes.Contains(masked.Body, []byte("hunter2")) {
		t.Errorf("masked to %s", masked.Body)
	}
	later := newTestMasker(m.Used()...)
	if actual := later.Unmask(maskRequest(t, later, masked)).Body; string(actual) != body {
		t.Errorf("resent as %s", actual)
	}
}

func TestEmbeddedFieldDoesNotWidenScope(t *testing.T) {
	m := newTestMasker()
	placeholder := placeholderPattern.FindString(maskBody(m, `{"token":"`+testToken+`"}`))
	for _, comment := range []string{`password: \"` + placeholder + `\"`, "x://a:" + placeholder + "@b",
		`cookie: \"sid=` + placeholder + `\"`} {
		_, err := m.MaskRequest(testOrigin, Message{Body: []byte(`{"comment":"` + comment + `"}`)})
		if invalid, ok := errors.AsType[*PlaceholderError](err); !ok || !invalid.IsMisplaced {
			t.Errorf("%s returned %v", comment, err)
		}
	}
	body := `{"comment":"authorization: \"` + encodeBasic("a:"+placeholder) + `\""}`
	if actual := m.Unmask(maskRequest(t, m, Message{Body: []byte(body)})).Body; string(actual) != body {
		t.Errorf("sent %s", actual)
	}
}

func TestQuotedRequestIsMasked(t *testing.T) {
	m := newTestMasker()
	const body = `{"password": "hunter2","passcode":4711}`
	maskRequest(t, m, Message{URL: testOrigin + "/?api_key=short", Body: []byte(body)})
	masked := maskBody(m, `{"url":"/?api_key=short","data":"`+escapeJSON(body)+`","note":"short"}`)
	expected := `{"url":"/?api_key=#","data":"{\"password\": \"#\",\"passcode\":#}","note":"short"}`
	if actual := ReplacePlaceholders(masked, "#"); actual != expected {
		t.Errorf("masked to %s", actual)
	}
}

func TestPlaceholderIsEscapedForItsPosition(t *testing.T) {
	issuer := newTestMasker()
	placeholder := placeholderPattern.FindString(maskBody(issuer, `{"refresh_token":"a\/b+\"&<"}`))
	stored := issuer.Used()
	for template, expected := range map[string]string{
		`{"refresh_token":"#"}`:            `{"refresh_token":"a\/b+\"&<"}`,
		`refresh_token=#`:                  `refresh_token=a%2Fb%2B%22%26%3C`,
		`<refresh_token>#</refresh_token>`: `<refresh_token>a/b+&#34;&amp;&lt;</refresh_token>`,
	} {
		m := newTestMasker(stored...)
		sent := m.Unmask(maskRequest(t, m, Message{
			URL:  testOrigin + "/?token=" + placeholder,
			Body: []byte(strings.Replace(template, "#", placeholder, 1)),
			Headers: []Header{{"Authorization", "Bearer " + placeholder}, {"Content-Length", "1"},
				{"Proxy-Authorization", encodeBasic("id:" + placeholder)}}}))
		expectedMessage := Message{URL: testOrigin + "/?token=a%2Fb%2B%22%26%3C", Body: []byte(expected),
			Headers: []Header{{"Authorization", `Bearer a/b+"&<`}, {"Proxy-Authorization", encodeBasic(`id:a/b+"&<`)}}}
		if formatMessage(sent) != formatMessage(expectedMessage) {
			t.Errorf("sent %s\nexpected %s", formatMessage(sent), formatMessage(expectedMessage))
		}
	}
}

func TestPlaceholderIsLimitedToItsOriginAndScope(t *testing.T) {
	m := newTestMasker()
	placeholder := placeholderPattern.FindString(maskBody(m, `{"token":"`+testToken+`"}`))
	maskRequest(t, m, Message{URL: testOrigin + "/tokens/" + placeholder})

	_, err := m.MaskRequest(testOrigin, Message{Body: []byte(`{"comment":"` + placeholder + `"}`)})
	if invalid, ok := errors.AsType[*PlaceholderError](err); !ok || !invalid.IsMisplaced {
		t.Errorf("a placeholder in a comment returned %v", err)
	}
	redirect := m.MaskResponse(testOrigin,
		Message{Headers: []Header{{"Location", "https://other.test/?token=" + testToken}}})
	for _, candidate := range []string{placeholder, ListPlaceholders(redirect.Message())[0]} {
		_, err = m.MaskRequest("https://other.test", Message{Headers: []Header{{"Authorization", candidate}}})
		if invalid, ok := errors.AsType[*PlaceholderError](err); !ok || invalid.IsMisplaced {
			t.Errorf("a placeholder for another origin returned %v", err)
		}
	}
}

func TestSecretIsOverwrittenInEveryEncoding(t *testing.T) {
	const secret = `sk/Live+9f"8e<7d\6c 5b?>~4a=`
	m := newTestMasker()
	m.AddSecret(Header{"X-Shop", "Bearer " + secret})
	for name, form := range map[string]string{
		"plain":        secret,
		"upper case":   strings.ToUpper(secret),
		"JSON":         escapeJSON(secret),
		"PHP's JSON":   strings.ReplaceAll(escapeJSON(secret), "/", `\/`),
		"JSON in JSON": escapeJSON(escapeJSON(secret)),
		"form":         url.QueryEscape(secret),
		"URL in URL":   url.QueryEscape(url.PathEscape(secret)),
		"HTML":         html.EscapeString(secret),
		"hex":          hex.EncodeToString([]byte(secret)),
	} {
		if actual := maskBody(m, "a "+form+" b"); actual != "a "+strings.Repeat("*", len(form))+" b" {
			t.Errorf("%s: masked to %s", name, actual)
		}
		if actual := m.MaskText("x " + form[:len(form)-5] + "…"); strings.Trim(actual, "*x …") != "" {
			t.Errorf("%s, truncated: masked to %s", name, actual)
		}
	}
	for _, prefix := range []string{"", "a", "ab"} {
		actual := maskBody(m, base64.RawURLEncoding.EncodeToString([]byte(prefix+secret+"z")))
		if strings.Count(actual, "*") < len(secret)*4/3-1 {
			t.Errorf("base64 after %q: masked to %s", prefix, actual)
		}
	}
	maskBody(m, `{"access_token":"`+escapeJSON(secret)+`","api_key":"x`+escapeJSON(secret)+`"}`)
	if used := m.Used(); len(used) > 0 {
		t.Errorf("the secret became the user's credential: %v", used)
	}
}

func TestNumbersStayValidJSON(t *testing.T) {
	m := newTestMasker()
	m.AddSecret(Header{"X-Shop", "123456789012"})
	masked := maskBody(m, `{"a":-91234567890125.5,"password":1234}`)
	if actual := ReplacePlaceholders(masked, "#"); actual != `{"a":"*****************","password":"#"}` {
		t.Errorf("masked to %s", actual)
	}
}

func TestUTF16IsMaskedAndRestored(t *testing.T) {
	m := newTestMasker()
	body := encodeUTF16([]byte("\uFEFF"+`{"city":"Köln","password":"hunter2"}`), binary.BigEndian)
	masked := m.MaskResponse(testOrigin, Message{Body: body})
	text := string(decodeUTF16(masked.Message().Body, binary.BigEndian))
	if ReplacePlaceholders(text, "#") != "\uFEFF"+`{"city":"Köln","password":"#"}` ||
		!bytes.Equal(m.Unmask(masked).Body, body) {
		t.Errorf("masked to %s, restored to %q", text, m.Unmask(masked).Body)
	}
}

func BenchmarkMaskResponse(b *testing.B) {
	const row = `{"id":1001,"key":"PROJ-12","name":"O'Neil \"Jr\"","total":19.00,"tags":["a","b"],"paid":true},`
	body := []byte("[" + strings.Repeat(row, 10<<20/len(row)) + "0]")
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		m := newTestMasker(Credential{Text: testToken})
		m.MaskResponse(testOrigin, Message{Body: body})
	}
}
