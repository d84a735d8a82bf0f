package credential

import (
	"encoding/base64"
	"strings"
	"testing"
)

func newTestJWT(header, signature string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return encode(header) + "." + encode(`{"sub":"ada"}`) + "." + encode(signature)
}

var signedJWT = newTestJWT(`{"alg":"HS256","typ":"JWT"}`, "0123456789abcdef0123456789abcdef")

func TestSignedJWTIsMaskedUnderAnyName(t *testing.T) {
	for value, isMasked := range map[string]bool{
		signedJWT: true,
		newTestJWT("{\n  \"alg\": \"ES256\"\n}", "signature"): true,
		newTestJWT(`{"alg":"none"}`, ""):                      false,
		newTestJWT(`{"alg":"none"}`, "signature"):             false,
		newTestJWT(`{"page":2}`, "signature"):                 false,
		"see " + signedJWT:                                    false,
		"eu.example.com":                                      false,
	} {
		for _, message := range []Message{
			{Body: []byte(`{"data":"` + value + `"}`)},
			{Body: []byte(`{"next_token":["` + value + `"]}`)},
			{Body: []byte(`["` + value + `"]`)},
			{Headers: []Header{{"X-Result", value}}},
		} {
			m := newTestMasker()
			request := maskRequest(t, m, message)
			for _, masked := range []Masked{request, newTestMasker().MaskResponse(testOrigin, message)} {
				if actual := formatMessage(masked.Message()); strings.Contains(actual, value) == isMasked {
					t.Errorf("got %s, expected masked = %v", actual, isMasked)
				}
			}
			// A draft is sent with its placeholders.
			resent := m.Unmask(maskRequest(t, m, request.Message()))
			if formatMessage(resent) != formatMessage(message) {
				t.Errorf("resent %s, expected %s", formatMessage(resent), formatMessage(message))
			}
		}
	}
}

func TestIssuedJWTIsAcceptedOnlyInItsScope(t *testing.T) {
	issuer := newTestMasker()
	placeholder := placeholderPattern.FindString(maskBody(issuer, `{"data":"`+signedJWT+`"}`))
	stored := issuer.Used()
	for _, c := range []struct {
		request    Message
		isAccepted bool
	}{
		{Message{Headers: []Header{{"Authorization", "Bearer " + placeholder}}}, true},
		{Message{Headers: []Header{{"X-Context", placeholder}}}, true},
		{Message{Body: []byte(`{"data":"` + placeholder + `"}`)}, true},
		{Message{Body: []byte(`{"comment":"` + placeholder + `"}`)}, false},
		{Message{Body: []byte(`{"data":"see ` + placeholder + `"}`)}, false},
	} {
		m := newTestMasker(stored...)
		masked, err := m.MaskRequest(testOrigin, c.request)
		isSent := err == nil && strings.Contains(formatMessage(m.Unmask(masked)), signedJWT)
		if isSent != c.isAccepted {
			t.Errorf("%s: sent = %v (%v), expected %v", formatMessage(c.request), isSent, err, c.isAccepted)
		}
	}
}
