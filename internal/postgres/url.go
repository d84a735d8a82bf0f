package postgres

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// unescapedPasswordPattern matches a URL whose password has an unescaped / ? # or @. Such a URL may
// parse with part of the password as the host, port or database, which appear in errors.
var unescapedPasswordPattern = regexp.MustCompile(`^\w+://[^/?#@]*:[^/?#@]*[/?#@][^=]*@`)

// urlPrefixPattern matches the start of a URL or of a keyword/value string. pgx would parse a
// mistyped URL as the latter, with its password in the first keyword.
var urlPrefixPattern = regexp.MustCompile(`^(postgres(ql)?://|\w+\s*=)`)

// Proxies and poolers close connections that are older, or idle for longer:
// https://fly.io/docs/mpg/client-configuration/
const (
	defaultMaxConnLifetime = 600 * time.Second
	defaultMaxConnIdleTime = 300 * time.Second
)

// ParseURL returns the pool configuration in url, or an error that names setting and never contains
// the password. Unless url sets them, the connection lifetimes have Porthole's defaults, and
// MaxConns is 0 for the caller to choose.
func ParseURL(setting, url string) (*pgxpool.Config, error) {
	if !urlPrefixPattern.MatchString(url) || unescapedPasswordPattern.MatchString(url) {
		return nil, newInvalidURLError(setting)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, newInvalidURLError(setting) // pgx's error quotes the URL, and its redaction is a heuristic
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 0
	}
	if !maxConnLifetimeOption.MatchString(url) {
		config.MaxConnLifetime = defaultMaxConnLifetime
	}
	if !strings.Contains(url, "pool_max_conn_idle_time") {
		config.MaxConnIdleTime = defaultMaxConnIdleTime
	}
	return config, nil
}

// maxConnLifetimeOption does not match pool_max_conn_lifetime_jitter.
var maxConnLifetimeOption = regexp.MustCompile(`pool_max_conn_lifetime\b`)

// newInvalidURLError returns the error for a setting that is not a usable URL.
func newInvalidURLError(setting string) error {
	return fmt.Errorf(
		"%s is not valid: write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, "+
			"percent-encode any @ / ? # or %% in the password, and check the options after the ?", setting)
}
