package auth

import (
	"context"
	"net/netip"
	"time"
)

// A Limit allows Count attempts per Period, across all replicas.
type Limit struct {
	Name   string
	Count  int
	Period time.Duration
}

// RecordAttempt counts one attempt for key. It returns 0 if that is within l, and otherwise the
// time until the limit resets.
func (s *Store) RecordAttempt(ctx context.Context, l Limit, key string) (wait time.Duration, err error) {
	err = s.DB.QueryRow(ctx, `
		INSERT INTO core.attempts AS a (key, count, expires_at) VALUES ($1, 1, now() + $2)
		ON CONFLICT (key) DO UPDATE SET
			count      = CASE WHEN a.expires_at <= now() THEN 1 ELSE least(a.count, $3) + 1 END,
			expires_at = CASE WHEN a.expires_at <= now() THEN excluded.expires_at ELSE a.expires_at END
		RETURNING CASE WHEN count > $3 THEN expires_at - now() ELSE interval '0' END`,
		Hash(l.Name+" "+key), l.Period, l.Count).Scan(&wait)
	return wait, err
}

// RefundAttempt subtracts one attempt for key, as after a successful sign-in.
func (s *Store) RefundAttempt(ctx context.Context, l Limit, key string) error {
	_, err := s.DB.Exec(ctx, `UPDATE core.attempts SET count = count - 1 WHERE key = $1 AND count > 0`,
		Hash(l.Name+" "+key))
	return err
}

// GetNetworkKey returns the [Limit] key of addr: the IPv4 address, or the /64 of an IPv6 address.
func GetNetworkKey(addr netip.Addr) string {
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix.String()
}
