package credential

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const propertyCases = 1000

var (
	ordinaryNames = []string{"id", "key", "role", "customer_key", "page_token", "token_type", "total_tokens", "ключ"}
	secretNames   = []string{"password", "access_token", "clientSecret", `api\u005fkey`, "token", "Cookie", "errors",
		"value"}

	ordinaryFragments = []string{"admin", "true", "1001", "10004217", " ", `\"`, `\\`, `\/`, `\n`, `\u00e9`,
		`\ud83d\ude00`, "東京", "%41", "&amp;", "=", ":", "{", "tok_9fK2"}
	secretFragments = []string{testToken, strings.ToUpper(testToken), `\u0074` + testToken[1:], "sid=", "Bearer ",
		"n" + testToken, "123456789012345678901234", `password:\"`, "x://a:", "@"}
)

// generateJSON returns a JSON value whose member names and strings are drawn from names and fragments.
func generateJSON(random *rand.Rand, depth int, names, fragments []string) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var items []string
	switch kind := random.IntN(5); {
	case depth > 0 && kind < 2:
		for range random.IntN(5) {
			items = append(items,
				`"`+pick(names...)+`"`+pick(":", " : ")+generateJSON(random, depth-1, names, fragments))
		}
		return "{" + strings.Join(items, pick(",", ",\n ")) + "}"
	case depth > 0 && kind == 2:
		for range random.IntN(4) {
			items = append(items, generateJSON(random, depth-1, names, fragments))
		}
		return "[" + strings.Join(items, ",") + "]"
	case kind == 3:
		return pick("1001", "21001.50", "-2e+10", "true", "null", "9007199254740993")
	}
	for range random.IntN(4) {
		items = append(items, pick(fragments...))
	}
	return `"` + strings.Join(items, "") + `"`
}

// newSignedInMasker returns a masker that has sent short and long credentials.
func newSignedInMasker(t *testing.T) *Masker {
	m := newTestMasker()
	maskRequest(t, m, Message{URL: testOrigin + "/?customer_key=1001&api_key=10004217", Headers: []Header{
		{"Authorization", encodeBasic("admin:admin")}, {"X-Api-Key", testToken},
		{"X-Token", "123456789012345678901234"}}})
	return m
}

func TestPropertyResponseWithoutSecretIsUnchanged(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	m := newSignedInMasker(t)
	m.AddSecret(Header{"X-Shop", "c0nn-8f2a91c7d04e"})
	for range propertyCases {
		noise := make([]byte, random.IntN(300))
		_, _ = source.Read(noise)
		document := "[" + generateJSON(random, 4, ordinaryNames, ordinaryFragments) + "]"
		for _, body := range []string{document, string(noise), "<" + string(noise), "a=b" + string(noise)} {
			if actual := maskBody(m, body); actual != body {
				t.Fatalf("%q was masked to %q", body, actual)
			}
		}
	}
}

func TestPropertyMaskedJSONIsValidAndRestorable(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	names := slices.Concat(secretNames, ordinaryNames)
	fragments := slices.Concat(ordinaryFragments, secretFragments)
	for range propertyCases {
		m := newSignedInMasker(t)
		original := Message{Body: []byte("[" + generateJSON(random, 4, names, fragments) +
			",123456789012345678901234]")}
		request := maskRequest(t, m, original)
		for _, masked := range []Masked{request, m.MaskResponse(testOrigin, original)} {
			body := masked.Message().Body
			if !json.Valid(body) || bytes.Contains(body, []byte(testToken)) ||
				!bytes.Equal(m.Unmask(masked).Body, original.Body) {
				t.Fatalf("%s\nwas masked to %s\nand restored to %s", original.Body, body, m.Unmask(masked).Body)
			}
		}
		// A draft is sent from its masked form, by a masker that has only the stored credentials.
		later := newTestMasker(m.Used()...)
		resent := maskRequest(t, later, request.Message())
		if !bytes.Equal(later.Unmask(resent).Body, original.Body) {
			t.Fatalf("%s\nwas resent as %s", original.Body, later.Unmask(resent).Body)
		}
	}
}

func TestPropertyMalformedBodyIsRestorable(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	fragments := append([]string{`"`, `\`, "<", ">", "/", "&", ";", "password", "password=", `"password":`,
		"<password>",
		cdataStart, "--b\r\n", "Content-Disposition: form-data; name=password\r\n\r\n", "\x00", "\xff", "["},
		append(ordinaryFragments, secretFragments...)...)
	contentTypes := []string{"", "application/json", "application/x-www-form-urlencoded", "multipart/form-data"}
	for range propertyCases {
		original := Message{Headers: []Header{{"Content-Type", contentTypes[random.IntN(4)]}},
			Truncated: random.IntN(2) == 0}
		for range random.IntN(12) {
			original.Body = append(original.Body, fragments[random.IntN(len(fragments))]...)
		}
		m := newSignedInMasker(t)
		masked := m.MaskResponse(testOrigin, original)
		if restored := m.Unmask(masked).Body; !bytes.Equal(restored, original.Body) {
			t.Fatalf("%v %q\nwas masked to %q\nand restored to %q",
				original.Headers, original.Body, masked.Message().Body, restored)
		}
	}
}
