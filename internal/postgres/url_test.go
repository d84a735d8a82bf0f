package postgres

import (
	"testing"
	"time"
)

func TestParsePoolOptions(t *testing.T) {
	type options struct {
		maxConns           int32
		lifetime, idleTime time.Duration
	}
	for query, expected := range map[string]options{
		"":                                  {0, 600 * time.Second, 300 * time.Second},
		"pool_max_conn_lifetime_jitter=10s": {0, 600 * time.Second, 300 * time.Second},
		"pool_max_conns=3&pool_max_conn_lifetime=1h&pool_max_conn_idle_time=30m": {3, time.Hour, 30 * time.Minute},
	} {
		config, err := ParseURL("URL", "postgres://me@127.0.0.1/db?"+query)
		if err != nil {
			t.Fatal(err)
		}
		actual := options{config.MaxConns, config.MaxConnLifetime, config.MaxConnIdleTime}
		if actual != expected {
			t.Errorf("with %q: got %v, expected %v", query, actual, expected)
		}
	}
}
