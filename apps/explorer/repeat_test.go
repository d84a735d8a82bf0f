package explorer

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// A failure is how a statefulAPI fails. Its value is part of the result's text.
type failure string

const (
	noFailure         failure = "200 OK"
	rateLimited       failure = "429 Too Many Requests"
	unavailable       failure = "503 Service Unavailable"
	connectionRefused failure = "refused the connection"
	responseDropped   failure = "may have taken effect" // after the write is applied
)

type apiState struct {
	setting    string
	orderCount int
	writeCount int
}

func (s *apiState) applyWrite(method, urlPath, body string) {
	s.writeCount++
	switch name := path.Base(urlPath); {
	case name == "orders":
		s.orderCount++
	case name == "reset", method == http.MethodDelete:
		s.setting = ""
	default:
		s.setting = body
	}
}

// A statefulAPI is a mock that applies the writes it receives.
type statefulAPI struct {
	mu      sync.Mutex
	state   apiState
	failure failure
}

func (a *statefulAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	defer a.mu.Unlock()
	switch a.failure {
	case rateLimited:
		w.WriteHeader(http.StatusTooManyRequests)
	case unavailable:
		w.WriteHeader(http.StatusServiceUnavailable)
	case responseDropped:
		a.state.applyWrite(r.Method, r.URL.Path, string(body))
		panic(http.ErrAbortHandler)
	default:
		a.state.applyWrite(r.Method, r.URL.Path, string(body))
	}
}

func (a *statefulAPI) dial(ctx context.Context, network, address string) (net.Conn, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failure == connectionRefused {
		return nil, syscall.ECONNREFUSED
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (a *statefulAPI) setFailure(f failure) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failure = f
}

func (a *statefulAPI) getState() apiState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

type testWrite struct{ method, path, body string }

// The path's first segment names the connection and its rule for writes.
var testWrites = []testWrite{
	{"PUT", "/allow/setting", "true"},
	{"PUT", "/allow/setting", "false"},
	{"DELETE", "/allow/setting", ""},
	{"POST", "/allow/setting/reset", ""},
	{"POST", "/allow/orders", "one"},
	{"PUT", "/confirm/setting", "true"},
	{"POST", "/confirm/orders", "one"},
}

// A simulation makes random calls, and tracks what they should do to the API.
type simulation struct {
	*testing.T
	random *rand.Rand
	server *apptest.Server
	api    *statefulAPI
	apiURL string
	readID string // an exchange whose card the person types writes into

	expected apiState
	previous testWrite
	latest   sentWrite
	history  []sentWrite
}

type sentWrite struct {
	testWrite
	id        string
	outcome   failure
	isDeleted bool
}

func (w sentWrite) isApplied() bool { return w.outcome == noFailure || w.outcome == responseDropped }

func newSimulation(t *testing.T, isolation string, seed uint64) *simulation {
	databaseURL := pgtest.URL(t)
	setDefaultIsolation(t, databaseURL, isolation)
	s := &simulation{T: t, random: rand.New(rand.NewPCG(seed, 0)), api: &statefulAPI{}, previous: testWrites[0]}
	listener := httptest.NewServer(s.api)
	t.Cleanup(listener.Close)
	s.apiURL = listener.URL
	s.server = apptest.StartWith(t, map[string]string{"DATABASE_URL": databaseURL},
		newAppWithSender(func(client *sender.Sender) { client.Private.DialContext = s.api.dial }))
	addConnection(t, s.server, s.apiURL+"/allow", connection.Allow)
	addConnection(t, s.server, s.apiURL+"/confirm", connection.Confirm)
	s.readID = s.server.Call("send_request", args{"url": connection.SampleOrigin + "/get"}).ID()
	return s
}

func setDefaultIsolation(t *testing.T, databaseURL, isolation string) {
	conn, err := pgx.Connect(t.Context(), databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	name := pgx.Identifier{conn.Config().Database}.Sanitize()
	_, err = conn.Exec(t.Context(), "ALTER DATABASE "+name+" SET default_transaction_isolation = '"+isolation+"'")
	if err != nil {
		t.Fatal(err)
	}
}

func (s *simulation) toArgs(w testWrite) args {
	return args{"method": w.method, "url": s.apiURL + w.path, "body": w.body,
		"headers": []header{{"Authorization", "Bearer 0123456789abcdef"}}}
}

func (s *simulation) loadCard(id string) apptest.Reply {
	return s.server.Call("load_explorer", args{"id": id})
}

// callConcurrently makes 1 to 8 calls at once, and checks that all return one exchange.
func (s *simulation) callConcurrently(tool string, makeArgs func() args) apptest.Reply {
	replies := make([]apptest.Reply, 1<<s.random.IntN(4))
	var calls sync.WaitGroup
	for i := range replies {
		input := makeArgs()
		calls.Go(func() { replies[i] = s.server.Try(tool, input) })
	}
	calls.Wait()
	for _, reply := range replies {
		if reply.IsError || reply.ID() != replies[0].ID() {
			s.Fatalf("concurrent calls of %s returned:\n%s\n\nand:\n%s", tool, replies[0].Text, reply.Text)
		}
	}
	return replies[0]
}

// pressSend delivers one press several times, as a host may.
func (s *simulation) pressSend(id string, w testWrite) apptest.Reply {
	input := s.loadCard(id).Press(s.toArgs(w))
	reply := s.callConcurrently("resend_request", func() args { return input })
	s.server.Call("find_press", args{"key": input["key"]}).Says(reply.ID())
	return reply
}

func (s *simulation) sendFromModel(w testWrite, outcome failure) apptest.Reply {
	var reply apptest.Reply
	if strings.HasPrefix(w.path, "/allow") && !(sentWrite{outcome: outcome}).isApplied() {
		reply = s.server.Call("send_write_request", s.toArgs(w)) // a later call would be a retry
	} else {
		reply = s.callConcurrently("send_write_request", func() args { return s.toArgs(w) })
	}
	if apptest.As[exchangeResult](reply).State != exchange.Draft {
		return reply
	}
	if s.random.IntN(3) == 0 {
		refused := s.loadCard(reply.ID()).Press(args{"url": s.server.URL})
		s.server.Refuses("resend_request", refused, "Porthole itself")
	}
	return s.pressSend(reply.ID(), w).Says("Exchange " + reply.ID())
}

// sendWrite sends a random write, often the previous one, from the model or the card.
func (s *simulation) sendWrite() {
	w := s.previous
	if s.random.IntN(3) > 0 {
		w = testWrites[s.random.IntN(len(testWrites))]
	}
	s.previous = w
	outcome := noFailure
	if s.random.IntN(3) == 0 {
		outcome = []failure{rateLimited, unavailable, connectionRefused, responseDropped}[s.random.IntN(4)]
	}
	s.api.setFailure(outcome)
	isRepeat := w == s.latest.testWrite && s.latest.isApplied()
	source := []string{"model", "model", "Send", "Send again"}[s.random.IntN(4)]
	s.Logf("%s: %v, with %q", source, w, outcome)

	var reply apptest.Reply
	switch {
	case source == "model" && isRepeat && s.latest.isDeleted:
		s.server.Refuses("send_write_request", s.toArgs(w), "deleted from the history")
		return
	case source == "model":
		reply = s.sendFromModel(w, outcome)
	case source == "Send" && outcome == noFailure: // several presses, each with its own key
		isRepeat = isRepeat && !s.latest.isDeleted
		input := s.toArgs(w)
		input["deduplicate"] = true
		card := s.loadCard(s.readID)
		reply = s.callConcurrently("resend_request", func() args { return card.Press(input) })
	default:
		isRepeat = false
		reply = s.pressSend(s.readID, w)
	}
	if isRepeat {
		reply.Says(s.latest.id, "nothing more was sent", string(s.latest.outcome))
		return
	}
	s.latest = sentWrite{testWrite: w, id: reply.Says(string(outcome)).ID(), outcome: outcome}
	s.history = append(s.history, s.latest)
	if s.latest.isApplied() {
		s.expected.applyWrite(w.method, w.path, w.body)
	}
}

// reopenCard checks that a random write's card and the model both report its outcome.
func (s *simulation) reopenCard() {
	w := s.history[s.random.IntN(len(s.history))]
	expected := []string{w.method + " " + s.apiURL + w.path, w.body, string(w.outcome)}
	s.loadCard(w.id).Says(expected...)
	s.server.Call("get_exchange", args{"id": w.id}).Says(expected...)
}

func (s *simulation) deleteNewest() {
	newest := s.history[len(s.history)-1]
	s.Logf("delete: %v", newest)
	s.server.Call("delete_exchange", s.loadCard(newest.id).Press(nil))
	s.history = s.history[:len(s.history)-1]
	s.latest.isDeleted = true
}

func TestRandomWritesReachTheRequestedState(t *testing.T) {
	for i, isolation := range []string{"read committed", "repeatable read", "serializable"} {
		seed := uint64(i)
		t.Run(fmt.Sprintf("%s, seed %d", isolation, seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, isolation, seed)
			for step := range 150 {
				switch choice := s.random.IntN(7); {
				case choice == 0 && len(s.history) > 0:
					s.reopenCard()
				case choice == 1 && len(s.history) > 0:
					s.deleteNewest()
				default:
					s.sendWrite()
				}
				actual := s.api.getState()
				if t.Failed() || actual != s.expected {
					t.Fatalf("after step %d the API's state is %+v, expected %+v", step, actual, s.expected)
				}
			}
		})
	}
}

func TestRepeatOfADraftFollowsTheOrderOfRequests(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Confirm)
	on, off := args{"url": api.URL, "body": "true"}, args{"url": api.URL, "body": "false"}
	first := s.Call("send_write_request", on)
	second := s.Call("send_write_request", off)
	s.Call("resend_request", newPressArgs(s, first, on))
	s.Call("send_write_request", off).Says(second.ID(), "repeats")

	third := s.Call("send_write_request", on).Says(": draft.")
	s.Call("resend_request", newPressArgs(s, second, off))
	s.Call("send_write_request", on).Says(third.ID(), "repeats")
	s.Call("resend_request", newPressArgs(s, third, on))
	s.Call("send_write_request", on).Says(third.ID(), "repeats", "200 OK")
	api.expectRequests(t, 3)
}

func TestRepeatIgnoresUnrelatedRequests(t *testing.T) {
	s, _ := startServer(t)
	other := newMockAPI(t, nil)
	api := newMockAPI(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	addConnection(t, s, api.URL, connection.Allow)
	addConnection(t, s, other.URL, connection.Allow)
	write := args{"url": api.URL + "?to=/receipt"} // the 503 answers the GET after the redirect
	first := s.Call("send_write_request", write).Says("503")
	s.Call("send_request", args{"url": api.URL})
	s.Call("send_write_request", args{"url": other.URL})
	s.Person("sam@example.com", app.Member).Call("send_write_request", args{"url": api.URL})
	s.Call("send_write_request", write).Says(first.ID(), "repeats")
	api.expectRequests(t, 4)
}
