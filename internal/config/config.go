// Package config reads the server's settings. docs/configuration.md and .env.example describe them.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/secret"
	"github.com/porthole-mcp/porthole/internal/settings"
)

const (
	defaultTeamRateLimit = 600

	// noDataDir, as PORTHOLE_DATA_DIR, means that the file system is ephemeral.
	noDataDir = "none"
)

// Config holds the server's own settings. [settings.Parse] fills the tagged fields.
type Config struct {
	Port int `env:"PORT" envDefault:"3001" min:"0" max:"65535" expected:"a number up to 65535, such as 3001"`

	Listen netip.Addr `env:"PORTHOLE_LISTEN" envDefault:"127.0.0.1" expected:"an IP address without a port"`

	DatabaseURL string `env:"DATABASE_URL"` // empty for the embedded Postgres
	DataDir     string `env:"PORTHOLE_DATA_DIR"`
	Mirror      string `env:"PORTHOLE_POSTGRES_MIRROR"` // the download URL of the embedded Postgres

	Key      secret.Key `env:"PORTHOLE_SECRET_KEY" expected:"64 hex digits, as 'openssl rand -hex 32' prints"`
	LogLevel slog.Level `env:"PORTHOLE_LOG_LEVEL" expected:"debug, info, warn or error"`

	// RateLimit is the number of tool calls a minute for each user, or 0 for no limit.
	RateLimit int `env:"PORTHOLE_RATE_LIMIT" min:"0" max:"2147483647" expected:"calls a minute, or 0 for no limit"`

	// ClientIPHeader is the header in which TrustedProxies report the client's address.
	ClientIPHeader string         `env:"PORTHOLE_CLIENT_IP_HEADER" envDefault:"X-Forwarded-For"`
	TrustedProxies []netip.Prefix `env:"-"`

	URL         string        // the public URL, in canonical form; empty in local mode
	Apps        []string      // empty for all
	MetricsAddr string        // empty for no metrics
	Retention   time.Duration // 0 keeps everything
	OIDC        OIDC          `env:"-"`

	Env map[string]string // every variable, for the apps' settings
}

// Parse returns the settings in env. An empty value counts as unset. The error is one line that names the setting
// and says how to fix it. If PORTHOLE_SECRET_KEY is unset, Parse loads or creates a key in the data directory.
func Parse(env map[string]string) (Config, error) {
	c := Config{Apps: splitList(strings.ToLower(env["PORTHOLE_APPS"])), TrustedProxies: privateNetworks, Env: env}
	if strings.TrimSpace(env["PORTHOLE_URL"]) != "" {
		c.RateLimit = defaultTeamRateLimit
	}
	if err := settings.Parse(env, &c); err != nil {
		return c, err
	}
	if err := c.parseCustomFormats(); err != nil {
		return c, err
	}
	var err error
	c.OIDC, err = parseOIDC(env)
	if err != nil {
		return c, err
	}
	if err := c.validateCombination(); err != nil {
		return c, err
	}
	err = c.applyDataDirDefaults()
	return c, err
}

// parseCustomFormats sets the fields whose settings have a parser in this package.
func (c *Config) parseCustomFormats() error {
	for _, setting := range []struct {
		name, expected string
		parse          func(value string) error
	}{
		{
			"PORTHOLE_URL",
			"the public address with no path, such as https://porthole.example.com (http is only for localhost)",
			assignTo(&c.URL, parsePublicURL),
		},
		{
			"PORTHOLE_TRUSTED_PROXIES",
			"networks such as 10.0.0.0/8, separated by commas, or to none",
			assignTo(&c.TrustedProxies, parseNetworks),
		},
		{
			"PORTHOLE_RETENTION",
			"a whole number of days or hours, such as 90d or 720h, or unset it to keep everything",
			assignTo(&c.Retention, parseRetention),
		},
		{
			"PORTHOLE_METRICS_ADDR",
			"an IP address and a port other than PORT, such as 127.0.0.1:9091",
			assignTo(&c.MetricsAddr, func(value string) (string, error) { return parseListenAddress(value, c.Port) }),
		},
	} {
		value := strings.TrimSpace(c.Env[setting.name])
		if value == "" {
			continue
		}
		if err := setting.parse(value); err != nil {
			return settings.NewInvalidError(setting.name, setting.expected)
		}
	}
	return nil
}

// assignTo returns a function that stores the result of parse in target.
func assignTo[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*target, err = parse(value)
		return err
	}
}

// validateCombination returns an error for settings that are valid separately but not together.
func (c Config) validateCombination() error {
	const keyHint = "make one with `openssl rand -hex 32`"
	hasKey := c.Key != secret.Key{}
	switch {
	case c.DataDir == noDataDir && c.DatabaseURL == "":
		return errors.New("DATABASE_URL is not set, and this container's disk is ephemeral: " +
			"set it to a Postgres, as postgres://USER:PASSWORD@HOST:5432/DATABASE")
	case !c.Team() && !c.Listen.IsLoopback():
		return fmt.Errorf("PORTHOLE_LISTEN=%s would publish a server that has no sign-in: "+
			"unset it, or set PORTHOLE_URL to turn team mode on", c.Listen)
	case c.Team() && c.DatabaseURL != "" && !hasKey:
		return errors.New("team mode with DATABASE_URL needs PORTHOLE_SECRET_KEY, " +
			"the same on every replica: " + keyHint)
	case c.DataDir == noDataDir && !hasKey:
		return errors.New("PORTHOLE_SECRET_KEY is not set, and there is no data directory to keep one in: " + keyHint)
	}
	return nil
}

// applyDataDirDefaults sets DataDir and Key, if they are needed and unset.
func (c *Config) applyDataDirDefaults() (err error) {
	needsKey := c.Key == secret.Key{}
	if c.DataDir == "" && (needsKey || c.DatabaseURL == "") {
		c.DataDir, err = postgres.DefaultDataDir()
		if err != nil {
			return err
		}
	}
	if needsKey {
		c.Key, err = secret.LoadOrCreateKey(c.DataDir)
	}
	return err
}

// Team reports whether the server is in team mode, in which users sign in.
func (c Config) Team() bool { return c.URL != "" }

// Address returns the address to listen on.
func (c Config) Address() string { return netip.AddrPortFrom(c.Listen, uint16(c.Port)).String() }

// BaseURL returns the URL at which users reach the server, without a trailing slash.
func (c Config) BaseURL() string {
	if c.Team() {
		return c.URL
	}
	if c.Listen.String() == "127.0.0.1" {
		return fmt.Sprintf("http://localhost:%d", c.Port)
	}
	return "http://" + c.Address()
}

// splitList splits value at commas and spaces.
func splitList(value string) []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }
