package datasource

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/postgres"
)

const settingPrefix = "PORTHOLE_SOURCE_"

// A Config describes a source. It holds no connection, and opening it does not modify it.
type Config struct {
	Name   string
	Pool   *pgxpool.Config // connects as the read-only login
	Schema string          // the search path of queries; empty for the login's own

	// Err, if set, is why the configuration is invalid, and must contain no secret.
	// The source returns it at each use, so that the server and the other sources still work.
	Err error

	// EnsureLogin, if set, creates or repairs the login. It is called before the first
	// connection, and again after Postgres rejects the login.
	EnsureLogin func(context.Context) error
}

// NewConfig returns the configuration of a Postgres URL. If url is invalid, Err names setting.
func NewConfig(name, setting, url string) Config {
	pool, err := postgres.ParseURL(setting, strings.TrimSpace(url))
	return Config{Name: name, Pool: pool, Err: err}
}

// ReadEnvConfigs returns a configuration for each PORTHOLE_SOURCE_<NAME> in env, sorted by name.
// If NAME is empty, reserved or repeated, the source is named after its setting and has an Err.
func ReadEnvConfigs(env map[string]string) []Config {
	settingsByName := map[string][]string{}
	for setting, url := range env {
		name, ok := strings.CutPrefix(setting, settingPrefix)
		if ok && strings.TrimSpace(url) != "" {
			name = strings.ToLower(name)
			settingsByName[name] = append(settingsByName[name], setting)
		}
	}
	var configs []Config
	for _, name := range slices.Sorted(maps.Keys(settingsByName)) {
		setting := slices.Min(settingsByName[name])
		if name == "" || name == BuiltinName || len(settingsByName[name]) > 1 {
			err := fmt.Errorf("the name %q is empty or taken: rename the setting", name)
			configs = append(configs, Config{Name: setting, Err: err})
			continue
		}
		configs = append(configs, NewConfig(name, setting, env[setting]))
	}
	return configs
}
