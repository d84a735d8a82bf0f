package limits

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

var teamTrials = map[string]func(*trial){
	"signin-form-size": func(r *trial) {
		anonymous := r.startTeamServer()
		form := func(n int) url.Values {
			return url.Values{"email": {"a@example.com"}, "password": {"wrong"}, "padding": {makeFiller(n)}}
		}
		anonymous.Post("/signin", form(r.limit-100)).Is(http.StatusForbidden, "do not match")
		anonymous.Post("/signin", form(farFactor*r.limit)).Is(http.StatusRequestEntityTooLarge, "64 KiB")
	},
	"anonymous-body-size": func(r *trial) {
		anonymous := r.startTeamServer()
		anonymous.Post("/signout", url.Values{"padding": {makeFiller(r.limit - 100)}}).Is(http.StatusSeeOther)
		anonymous.Post("/signout", url.Values{"padding": {makeFiller(farFactor * r.limit)}}).
			Is(http.StatusRequestEntityTooLarge, "64 KiB")
	},
	"password-length": func(r *trial) {
		anonymous := r.startTeamServer()
		join := func(email string, n int) apptest.Page {
			out, err := r.newCommand("user", "add", email).Output()
			requireNoError(r, err)
			_, link, _ := strings.Cut(string(out), "http")
			password := ("abcde" + makeFiller(n))[:n]
			return anonymous.Post("http"+strings.Fields(link)[0], url.Values{"password": {password}})
		}
		join("short@example.com", r.limit-1).Is(http.StatusBadRequest, fmt.Sprint(r.limit))
		join("long@example.com", farFactor*r.figures[1]).Is(http.StatusBadRequest, fmt.Sprint(r.figures[1]))
		join("least@example.com", r.limit).Is(http.StatusSeeOther)
		join("most@example.com", r.figures[1]).Is(http.StatusSeeOther)
	},
	"oauth-request-size": func(r *trial) {
		anonymous := r.startTeamServer()
		registerClient(anonymous, 1, 30, r.limit-200).Is(http.StatusCreated)
		registerClient(anonymous, 1, 30, farFactor*r.limit).Is(http.StatusBadRequest, "64 KiB")
	},
	"oauth-redirect-uris": func(r *trial) {
		anonymous, length := r.startTeamServer(), r.figures[1]
		registerClient(anonymous, r.limit, length, 0).Is(http.StatusCreated)
		registerClient(anonymous, farFactor*r.limit, 30, 0).Is(http.StatusBadRequest, fmt.Sprint(r.limit))
		registerClient(anonymous, 1, farFactor*length, 0).Is(http.StatusBadRequest, fmt.Sprint(length))
	},
	"oauth-registration-rate": func(r *trial) {
		anonymous := r.startTeamServer()
		for range r.limit {
			registerClient(anonymous, 1, 30, 0).Is(http.StatusCreated)
		}
		registerClient(anonymous, 1, 30, 0).Is(http.StatusTooManyRequests)
	},
}

// startTeamServer starts a second server in team mode, and returns an anonymous client of it. Later commands also run
// in team mode.
func (r *trial) startTeamServer() *apptest.Client {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(r, err)
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	requireNoError(r, free.Close())
	r.settings = []string{"PORT=" + port, "PORTHOLE_URL=http://localhost:" + port}
	return apptest.NewAnonymousClient(r.T, r.startServer())
}

func registerClient(c *apptest.Client, uris, length, padding int) apptest.Page {
	const start = "http://localhost/%03d"
	body := `{"padding":"` + makeFiller(padding) + `","redirect_uris":[` + joinFormatted(uris,
		`"`+start+makeFiller(length-len(start)+1)+`"`, ",") + "]}"
	return c.Send(http.MethodPost, "/oauth/register", body, "Content-Type", "application/json")
}
