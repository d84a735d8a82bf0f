package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// TestUsersCannotFindEachOthersObjects has one user run every gallery example. A second user then passes the resulting
// ids to every tool and page. The test names no app, tool or page, so it covers new ones.
func TestUsersCannotFindEachOthersObjects(t *testing.T) {
	t.Parallel()
	for _, role := range app.Member.Values() {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s := apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_RATE_LIMIT": "0"},
				apps...)
			it := isolationTest{T: t, server: s, role: app.Role(role), other: s.Person(otherEmail, app.Role(role))}
			tools := listTools(t, s, it.other)
			emptyLists := it.callListTools(tools)

			owner := s.Person(ownerEmail, app.Member)
			it.ownerObjects = runExamples(owner)
			before := loadAllCards(owner, it.ownerObjects)
			it.assertEqual("the lists, after another user created objects", it.callListTools(tools), emptyLists)

			it.otherObjects = runExamples(it.other)
			for _, tool := range tools {
				it.checkTool(tool)
				if strings.HasPrefix(tool.Name, "delete_") { // it deleted one of them
					it.otherObjects = runExamples(it.other)
				}
			}
			it.checkPages()
			it.assertEqual("the owner's cards, after the other user's calls", loadAllCards(owner, it.ownerObjects),
				before)
		})
	}
}

const ownerEmail, otherEmail = "owner@example.com", "other@example.com"

// An isolationTest makes requests as the second user.
type isolationTest struct {
	*testing.T
	server                     *apptest.Server
	role                       app.Role
	other                      *apptest.Client
	ownerObjects, otherObjects []storedObject
}

// A storedObject is what a gallery example created.
type storedObject struct {
	app.Card
	app string
}

// withMissingID returns x with an id that does not exist. Letters and digits keep their positions, as an argument that
// is not an id may treat them differently.
func (x storedObject) withMissingID() storedObject {
	x.ID = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' {
			return 'a' + (r-'a'+7)%26
		}
		return r
	}, x.ID)
	return x
}

func runExamples(c *apptest.Client) (made []storedObject) {
	for _, a := range apps {
		for _, example := range a.Examples {
			made = append(made, storedObject{apptest.As[app.Card](c.Call(example.Tool, example.Arguments)), a.Name})
		}
	}
	return made
}

// loadCard calls the loader of the view that a card's URL names.
func loadCard(c *apptest.Client, card app.Card) apptest.Reply {
	return c.Call("load_"+path.Base(path.Dir(card.URL)), apptest.Args{"id": card.ID})
}

func loadAllCards(c *apptest.Client, objects []storedObject) (all string) {
	for _, x := range objects {
		all += formatReply(loadCard(c, x.Card))
	}
	return all
}

var (
	timestampPattern = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+`)
	randomIDPattern  = regexp.MustCompile(`\b[a-z2-7]{16}\b`)
)

// formatReply returns a reply as JSON, without the card token and timestamps, which vary between calls.
func formatReply(r apptest.Reply) string {
	result := *r.CallToolResult
	result.Meta = maps.Clone(result.Meta)
	delete(result.Meta, app.MetaToken)
	encoded, _ := json.Marshal(&result)
	return timestampPattern.ReplaceAllString(strings.ReplaceAll(string(encoded), `\n`, "\n"), "<time>") + "\n"
}

func (it isolationTest) assertEqual(what, actual, expected string) {
	it.Helper()
	if actual != expected {
		it.Errorf("%s:\nactual   %.1500s\nexpected %.1500s", what, actual, expected)
	}
}

// assertLooksMissing fails unless request returns the same response for x as for absent.
func (it isolationTest) assertLooksMissing(what string, x, absent storedObject, request func(storedObject) string) {
	it.Helper()
	actual, expected := request(x), request(absent)
	if actual == expected && !slices.ContainsFunc(it.ownerObjects, func(x storedObject) bool {
		return strings.Contains(actual, x.ID)
	}) {
		return // skips the regular expressions on the built-in host's large page
	}
	given := regexp.MustCompile(`(?i)\b(` + regexp.QuoteMeta(x.ID) + `|` + absent.ID + `)\b`)
	maskIDs := func(response string) string {
		return randomIDPattern.ReplaceAllStringFunc(given.ReplaceAllString(response, "<id>"), func(id string) string {
			if slices.ContainsFunc(it.ownerObjects, func(x storedObject) bool { return x.ID == id }) {
				it.Errorf("%s shows another user's id %s", what, id)
			}
			return "<new id>"
		})
	}
	it.assertEqual(what+" distinguishes another user's id from a missing one", maskIDs(actual), maskIDs(expected))
}

type listedTool struct {
	*mcp.Tool
	schema jsonschema.Schema
	app    string
	sample apptest.Args // the arguments of its app's examples, merged
}

func listTools(t testing.TB, s *apptest.Server, c *apptest.Client) (tools []listedTool) {
	for tool, err := range c.Session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		listed := listedTool{Tool: tool}
		convertJSON(t, tool.InputSchema, &listed.schema)
		for _, a := range apps {
			isThisTool := func(s app.Signature) bool { return s.App == a.Name && s.Name == tool.Name }
			if slices.ContainsFunc(s.Runtime().Tools(), isThisTool) {
				listed.app = a.Name
				for _, example := range a.Examples {
					convertJSON(t, example.Arguments, &listed.sample)
				}
			}
		}
		if listed.app == "" {
			t.Fatalf("%s was not added with app.AddTool, so this test cannot check it", tool.Name)
		}
		tools = append(tools, listed)
	}
	return tools
}

// callListTools calls every read-only tool that has no required argument, and concatenates the replies.
func (it isolationTest) callListTools(tools []listedTool) (all string) {
	for _, tool := range tools {
		if tool.Annotations.ReadOnlyHint && len(tool.schema.Required) == 0 {
			all += formatReply(it.other.Try(tool.Name, apptest.Args{}))
		}
	}
	return all
}

// checkTool passes the owner's ids in each string argument that is not an enum, a card's token or key, or filled by an
// example.
func (it isolationTest) checkTool(tool listedTool) {
	for name, property := range tool.schema.Properties {
		if name == "jq" { // a program, whose syntax errors differ from one random id to the next
			continue
		}
		isText := property.Type == "string" || property.Items != nil && property.Items.Type == "string"
		if !isText || property.Enum != nil || tool.sample[name] != nil || name == "token" || name == "key" {
			continue
		}
		for _, x := range it.ownerObjects {
			it.assertLooksMissing(fmt.Sprintf("%s(%s)", tool.Name, name), x, x.withMissingID(),
				func(x storedObject) string {
					return formatReply(it.other.Try(tool.Name, it.makeArguments(tool, name, x)))
				})
		}
	}
	if tool.schema.Properties["id"] == nil {
		return
	}
	own := it.findOwnObject(tool)
	if tool.schema.Properties["token"] != nil {
		token := loadCard(it.other, own.Card).Meta[app.MetaToken]
		for _, x := range it.ownerObjects {
			if x != own {
				args := it.makeArguments(tool, "id", x)
				args["token"] = token
				it.other.Refuses(tool.Name, args, "card token is wrong")
			}
		}
	}
	// The comparisons prove nothing if a call fails before it looks at the id.
	var reply apptest.Reply
	for _, x := range it.otherObjects { // an app may have several kinds of object
		if x.app == tool.app {
			reply = it.other.Try(tool.Name, it.makeArguments(tool, "id", x))
			if code := reply.Meta[app.MetaError]; !reply.IsError || code != nil && code != "not_found" &&
				code != "card_token" {
				return
			}
		}
	}
	it.Errorf("%s rejects the user's own id too, so add a gallery example that it accepts: %s", tool.Name, reply.Text)
}

func (it isolationTest) findOwnObject(tool listedTool) storedObject {
	return it.otherObjects[slices.IndexFunc(it.otherObjects, func(x storedObject) bool { return x.app == tool.app })]
}

// makeArguments returns valid arguments with x's id in the argument name. It signs a card token for the second user
// and that id, which the server would never issue, so that the call reaches the handler's own access check.
func (it isolationTest) makeArguments(tool listedTool, name string, x storedObject) apptest.Args {
	card := x.Card
	if name != "id" && tool.Annotations.ReadOnlyHint { // a write would change it between the two calls
		card = it.findOwnObject(tool).Card
	}
	account, err := it.server.Auth.GetPerson(it.Context(), otherEmail)
	it.requireNoError(err)
	known := apptest.Args{"id": card.ID, "key": app.NewID(), "token": it.server.Runtime().
		SignCardToken(tool.app, app.Caller{ID: account.ID}, card)}

	args := apptest.Args{}
	for _, required := range tool.schema.Required {
		switch property := tool.schema.Properties[required]; {
		case known[required] != nil:
			args[required] = known[required]
		case tool.sample[required] != nil:
			args[required] = tool.sample[required]
		case property.Enum != nil:
			args[required] = property.Enum[0]
		case property.Type == "integer":
			args[required] = 0
		case property.Type == "string":
			args[required] = "anything" // which is also base64
		case required != name:
			it.Fatalf("%s needs %q, for which no gallery example has a value", tool.Name, required)
		}
	}
	args[name] = x.ID
	if tool.schema.Properties[name].Type == "array" {
		args[name] = []string{x.ID}
	}
	return args
}

func convertJSON(t testing.TB, from, to any) {
	encoded, err := json.Marshal(from)
	if err := errors.Join(err, json.Unmarshal(encoded, to)); err != nil {
		t.Fatal(err)
	}
}

func (it isolationTest) requireNoError(err error) {
	it.Helper()
	if err != nil {
		it.Fatal(err)
	}
}
