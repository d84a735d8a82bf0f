package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// FuzzTools calls every tool with arguments generated from its schema and a seed, plus one string from the fuzzing
// engine. It names no tool, so it covers new ones. Every reply must be a result, or an error that shows no internal
// detail.
func FuzzTools(f *testing.F) {
	s := apptest.StartWith(f, map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_RATE_LIMIT": "0",
		"PORTHOLE_QUERY_TIMEOUT": "2s"}, apps...)
	account, err := s.Auth.GetPerson(f.Context(), "admin@example.com")
	if err != nil {
		f.Fatal(err)
	}
	z := &fuzzer{server: s, account: app.Caller{ID: account.ID}, reached: map[string]bool{},
		uploads: map[string]string{}}
	for _, tool := range listTools(f, s, s.Client) {
		if url, _ := tool.sample["url"].(string); isOpenWorld(tool) && !strings.HasPrefix(url, sampleAPI) {
			f.Logf("%s is skipped, as it is open-world and has no sample API", tool.Name)
		} else {
			z.tools = append(z.tools, tool)
		}
	}
	const seeds = 25
	for seed := range uint64(seeds) {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		z.T = t
		z.Rand = rand.New(rand.NewPCG(seed, 0))
		z.text = text
		if z.rounds%10 == 0 {
			z.cards = nil // most are decided or deleted by now
			for _, a := range apps {
				for _, example := range a.Examples {
					arguments, _ := json.Marshal(example.Arguments)
					z.callTool(a.Name, example.Tool, string(arguments))
				}
			}
		}
		z.rounds++
		for _, i := range z.Perm(len(z.tools)) {
			tool := z.tools[i]
			for range 4 { // an app may have several kinds of card
				if z.callTool(tool.app, tool.Name, z.generateArguments(tool)) != "not_found" {
					break
				}
			}
		}
	})
	if z.rounds < seeds { // the calls were made by workers, or one seed was chosen
		return
	}
	f.Logf("%d calls, of which %d succeeded", z.calls, z.successes)
	for _, tool := range z.tools {
		if !z.reached[tool.Name] {
			f.Errorf("no call got past the checks of %s's arguments, so its handler was not tried", tool.Name)
		}
	}
}

type fuzzer struct {
	*testing.T
	*rand.Rand
	server  *apptest.Server
	account app.Caller
	tools   []listedTool
	uploads map[string]string // by card
	text    string
	cards   []storedObject

	rounds, calls, successes int
	reached                  map[string]bool
}

var internalDetailPattern = regexp.MustCompile(`failed inside Porthole|panic|runtime error|goroutine \d|SQLSTATE|` +
	`\.go:\d|/(home|root|tmp|usr|var)/|%!\w?\(|` +
	`\b(json|jsontext|strconv|pgx|pgconn|reflect|net/\w+|strings|time)[.:] ?[A-Za-z]+[:(]|` +
	`\bjsontext\b|\bGo (value|type|struct)|` +
	`\bu?int(8|16|32|64)\b|\bfloat64\b|\*[a-z]+\.[A-Z]\w+|0xc0[0-9a-f]{8}`)

// callTool sends arguments verbatim, which no client library allows. It returns the error code, or nil on success.
func (z *fuzzer) callTool(appName, tool, arguments string) (code any) {
	z.calls++
	request := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` +
		arguments + `}}`
	resp, err := z.server.HTTP.Do(z.newRequest(request))
	if err != nil {
		z.Fatalf("%s %.2000s: %v", tool, arguments, err)
	}
	defer resp.Body.Close()
	var reply struct{ Result *mcp.CallToolResult }
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil || reply.Result == nil {
		z.Fatalf("%s %.2000s: no result, with status %d: %v", tool, arguments, resp.StatusCode, err)
	}
	text := reply.Result.Content[0].(*mcp.TextContent).Text
	if !strings.HasPrefix(text, "Bad arguments") && reply.Result.Meta[app.MetaError] != "card_token" {
		z.reached[tool] = true
	}
	if reply.Result.IsError {
		if leak := internalDetailPattern.FindString(text); leak != "" &&
			!internalDetailPattern.MatchString(arguments) || len(text) > app.MaxResult {
			z.Errorf("%s %.2000s\nshows %q in %d bytes: %.500s", tool, arguments, leak, len(text), text)
		}
		return reply.Result.Meta[app.MetaError]
	}
	z.successes++
	var card app.Card
	encoded, _ := json.Marshal(reply.Result.StructuredContent)
	if json.Unmarshal(encoded, &card) == nil && card.ID != "" {
		if i := slices.IndexFunc(z.cards, func(x storedObject) bool { return x.ID == card.ID }); i >= 0 {
			z.cards[i].Card = card
		} else {
			z.cards = append(z.cards, storedObject{card, appName})
		}
		view, _ := reply.Result.Meta[app.MetaView].(map[string]any)
		file, _ := view["file"].(map[string]any)
		z.uploads[card.ID], _ = file["upload"].(string)
	}
	return nil
}

func (z *fuzzer) newRequest(body string) *http.Request {
	req, _ := http.NewRequestWithContext(z.Context(), http.MethodPost, z.server.URL+"/mcp", strings.NewReader(body))
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return req
}

// pickCard returns one of an app's cards, biased to the newest, which is still open.
func (z *fuzzer) pickCard(appName string) app.Card {
	cards := slices.DeleteFunc(slices.Clone(z.cards), func(x storedObject) bool { return x.app != appName })
	return pickRandom(z, []storedObject{cards[len(cards)-1], pickRandom(z, cards)}).Card
}

// generateArguments returns mostly valid arguments, with a real id and token, so that the edge cases among them reach
// the handler.
func (z *fuzzer) generateArguments(tool listedTool) string {
	card := z.pickCard(tool.app)
	known := map[string]any{"id": card.ID, "key": app.NewID(), "upload": cmp.Or(z.uploads[card.ID], "none"),
		"token": z.server.Runtime().SignCardToken(tool.app, z.account, card)}
	if z.IntN(2) == 0 {
		maps.Copy(known, tool.sample)
	}
	// No request may leave this process. An open-world tool gets only URLs of the in-process sample API, and cannot
	// allow a site. So any request that a card sends or replays also goes to that API.
	var fixed map[string]string
	if isOpenWorld(tool) {
		fixed = map[string]string{"url": z.generateSampleURL(), "curl": z.generateSampleCurl(), "allow_site": ""}
	}
	return z.generateObject(tool, &tool.schema, known, fixed)
}

const sampleAPI = "http://sample.test/"

func isOpenWorld(tool listedTool) bool { return *tool.Annotations.OpenWorldHint }

func (z *fuzzer) generateObject(tool listedTool, s *jsonschema.Schema, known map[string]any,
	fixed map[string]string) string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		value, isFixed := fixed[name]
		switch required := slices.Contains(s.Required, name); {
		case isFixed:
		case strings.HasPrefix(name, "wait"): // it would only make the test slow
		case known[name] != nil && z.IntN(10) > 0 && (required || z.IntN(3) > 0):
			encoded, _ := json.Marshal(known[name])
			value = string(encoded)
		case required && z.IntN(40) > 0, z.IntN(len(s.Properties)+2) < 2:
			value = z.generateValue(tool, name, s.Properties[name])
		}
		if value != "" {
			members = append(members, fmt.Sprintf("%q:%s", name, value))
		}
	}
	if z.IntN(50) == 0 {
		members = append(members, pickRandom(z, []string{`"":0`, `"id":0`, `"ID":""`, `"\ud800":1`, `"\u0000":{}`}))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (z *fuzzer) generateValue(tool listedTool, name string, s *jsonschema.Schema) string {
	switch {
	case z.IntN(15) == 0:
		return pickRandom(z, edgeValues)
	case s.Enum != nil:
		return fmt.Sprintf("%q", pickRandom(z, s.Enum))
	case s.Type == "object":
		return z.generateObject(tool, s, nil, nil)
	case s.Type == "array":
		items := make([]string, pickRandom(z, []int{0, 1, 1, 1, 2, 3, 9}))
		for i := range items {
			items[i] = z.generateValue(tool, name, s.Items)
		}
		return "[" + strings.Join(items, ",") + "]"
	case s.Type == "boolean":
		return fmt.Sprint(z.IntN(2) == 0)
	case s.Type != "string" && z.IntN(3) > 0:
		return fmt.Sprint(pickRandom(z, []int{0, 1, 2, 7, 50, int(*cmp.Or(s.Maximum, new(100.0)))}))
	case s.Type != "string":
		return pickRandom(z, edgeNumbers)
	case z.IntN(12) == 0:
		return quoteJSON(z.pickCard(tool.app).ID)
	case plausibleStrings[name] != nil && z.IntN(4) > 0:
		return quoteJSON(strings.ReplaceAll(pickRandom(z, plausibleStrings[name]), "§", z.generateEdgeString()))
	}
	return quoteJSON(z.generateEdgeString())
}

func (z *fuzzer) generateEdgeString() string {
	switch text := pickRandom(z, edgeStrings); z.IntN(10) {
	case 0:
		return text + pickRandom(z, edgeStrings)
	case 1:
		return strings.Repeat(text,
			pickRandom(z, []int{30, 63, 100, 200, 4000, 20_000, 200_000})/max(len([]rune(text)), 1))
	case 2, 3, 4:
		return cmp.Or(z.text, text)
	default:
		return text
	}
}

// generateSampleURL puts the edge case after the path, where it cannot change the host. None of these paths redirects.
func (z *fuzzer) generateSampleURL() string {
	path := pickRandom(z, []string{"get", "post", "anything", "json", "html", "image/png", "gzip", "status/500",
		"encoding/utf8"})
	return quoteJSON(sampleAPI + path + "?" + pickRandom(z, []string{"", "a=", "token=", "#"}) + z.generateEdgeString())
}

// generateSampleCurl usually returns "", as a curl command replaces all other arguments.
func (z *fuzzer) generateSampleCurl() string {
	if z.IntN(4) > 0 {
		return ""
	}
	word := "'" + strings.ReplaceAll(pickRandom(z, edgeStrings), "'", "") + "'"
	return quoteJSON("curl " + sampleAPI + "anything " + pickRandom(z,
		[]string{"-H", "-d", "-X", "-u", "-F", "-b", "--json", "--data-urlencode"}) + " " + word)
}

func pickRandom[T any](z *fuzzer, from []T) T { return from[z.IntN(len(from))] }

// quoteJSON returns text as a JSON string, preserving invalid UTF-8.
func quoteJSON(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		if b < ' ' || b == '"' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\u%04x`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
