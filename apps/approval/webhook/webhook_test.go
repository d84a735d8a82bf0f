package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/outbound"
	"github.com/porthole-mcp/porthole/internal/settings"
)

func newEndpoint(url, secret string) (Endpoint, error) {
	e := Endpoint{Client: outbound.Guard{AllowPrivate: true}.Client(Timeout)}
	err := settings.Parse(map[string]string{"PORTHOLE_WEBHOOK_URL": url, "PORTHOLE_WEBHOOK_SECRET": secret},
		&e.Settings)
	return e, err
}

// The values are the test vector of the Standard Webhooks libraries.
func TestSignature(t *testing.T) {
	e, err := newEndpoint("", " whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n")
	actual := e.Secret.Sign("msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))
	if expected := "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="; err != nil || actual != expected {
		t.Errorf("got %s, %v; expected %s", actual, err, expected)
	}
}

func TestInvalidSettingsAreNamedAndNotQuoted(t *testing.T) {
	for _, c := range []struct{ url, secret, expected string }{
		{"example.com/s3cr", "", "PORTHOLE_WEBHOOK_URL"},
		{"ftp://example.com/s3cr", "", "PORTHOLE_WEBHOOK_URL"},
		{"https://example.com/s3cr%", "", "PORTHOLE_WEBHOOK_URL"},
		{"", "whsec_s3cr", "PORTHOLE_WEBHOOK_SECRET"},
		{"", strings.Repeat("s3cr!", 8), "PORTHOLE_WEBHOOK_SECRET"},
	} {
		_, err := newEndpoint(c.url, c.secret)
		if err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), "s3cr") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestPostFailuresOmitTheURL(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/s3cr/moved":
			http.Redirect(w, r, "/fine", http.StatusTemporaryRedirect)
		case "/s3cr/busy":
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(http.StatusTooManyRequests)
		case "/s3cr/broken":
			panic(http.ErrAbortHandler)
		}
	}))
	defer receiver.Close()
	for path, expected := range map[string]time.Duration{"moved": 0, "busy": 90 * time.Second, "broken": 0} {
		e, _ := newEndpoint(receiver.URL+"/s3cr/"+path, "")
		retryAfter, err := e.Post(t.Context(), "msg_1", []byte("{}"))
		if err == nil || strings.Contains(err.Error(), "s3cr") || retryAfter != expected {
			t.Errorf("%s: got %v and retryAfter = %s; expected a failure without the URL, and %s", path, err,
				retryAfter, expected)
		}
	}
}
