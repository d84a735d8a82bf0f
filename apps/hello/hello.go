// Package hello is the smallest whole app: a tool that shows a card, a tool
// that the card reads from, and a button that writes a row.
package hello

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
)

// App is listed in cmd/porthole/apps.go.
var App = app.App{
	Name:    "hello",
	Title:   "Hello",
	Summary: "The smallest whole app. Start here to write your own.",
	Examples: []app.Example{
		{Title: "Say hello", Description: "A greeting, the time and one button.",
			Tool: "hello", Arguments: helloInput{Name: "Ada"}},
	},
	Mount: func(h *app.Host) error {
		s := server{h}
		app.AddTool(h, app.Tool{Name: "hello", Title: "Say hello", ShowsCard: true,
			Description: "Greets someone, with the time and how often the person has waved at them."}, s.hello)
		app.AddTool(h, app.Tool{Name: "get_time", Title: "Get the time", AppOnly: true,
			Description: "Reads the database's clock."}, s.getTime)
		app.AddTool(h, app.Tool{Name: "wave", Title: "Wave", AppOnly: true, Writes: true,
			Description: "Records that the person waved."}, s.wave)
		app.AddLoader(h, s.load)
		return nil
	},
}

type server struct{ *app.Host }

type helloInput struct {
	Name string `json:"name,omitzero" max:"100" doc:"Whom to greet. Default: world."`
}

// A greeting is not stored, so its card's id is simply the name.
type greeting struct {
	app.Card
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
	Waves   int       `json:"waves"`
}

func (g greeting) Text() string {
	return fmt.Sprintf("%s It is %s. Waves so far: %d.", g.Message, g.Time.Format(time.RFC3339), g.Waves)
}

type clock struct {
	Time time.Time `json:"time"`
}

func (c clock) Text() string { return c.Time.Format(time.RFC3339) }

func (s server) hello(ctx context.Context, c app.Caller, in helloInput) (greeting, error) {
	return s.load(ctx, c, cmp.Or(in.Name, "world"))
}

func (s server) load(ctx context.Context, c app.Caller, name string) (greeting, error) {
	g := greeting{Card: s.Card(name), Message: "Hello, " + name + "!"}
	err := s.DB.QueryRow(ctx, `SELECT now(), count(*) FROM hello.waves WHERE owner = $1 AND name = $2`,
		c.ID, name).Scan(&g.Time, &g.Waves)
	return g, err
}

func (s server) getTime(ctx context.Context, _ app.Caller, _ struct{}) (now clock, err error) {
	err = s.DB.QueryRow(ctx, `SELECT now()`).Scan(&now.Time)
	return now, err
}

// wave takes an app.Press, so only the card can call it. press.Key is an idempotency key:
// a press counts once even if the host delivers it twice.
func (s server) wave(ctx context.Context, c app.Caller, press app.Press) (greeting, error) {
	_, err := s.DB.Exec(ctx,
		`INSERT INTO hello.waves (owner, name, press) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		c.ID, press.ID, press.Key)
	if err != nil {
		return greeting{}, err
	}
	return s.load(ctx, c, press.ID)
}
