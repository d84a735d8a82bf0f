package server

import (
	"context"
	"encoding/hex"
)

// DeploymentHeader carries [Deployment.Mark] in the response of /healthz.
const DeploymentHeader = "Porthole-Deployment"

// A Deployment is a database together with its secret key.
type Deployment struct {
	Mark     string // a public fingerprint, equal for all processes with this database and key
	OtherKey bool   // the database was first served with another key
}

// Deployment returns the deployment that this process belongs to.
func (s *Server) Deployment(ctx context.Context) (d Deployment, err error) {
	var id string
	err = s.db.QueryRow(ctx, `SELECT id::text, coalesce(key_proof <> $1, false) FROM core.deployment`,
		s.signKeyProof()).Scan(&id, &d.OtherKey)
	d.Mark = hex.EncodeToString(s.config.Key.Sign("deployment", id)[:16])
	return d, err
}

// AcceptKey records this process's key as the database's key.
func (s *Server) AcceptKey(ctx context.Context) error {
	_, err := s.db.Exec(ctx, `UPDATE core.deployment SET key_proof = $1`, s.signKeyProof())
	return err
}

// recordKey records the first key that serves the database, and logs a warning for a different one. That is not an
// error: only stored secrets need the old key, and each reports its own failure.
func (s *Server) recordKey(ctx context.Context) error {
	var isOtherKey bool
	err := s.db.QueryRow(context.WithoutCancel(ctx), `
		WITH first AS (UPDATE core.deployment SET key_proof = $1 WHERE key_proof IS NULL)
		SELECT coalesce(key_proof <> $1, false) FROM core.deployment`, s.signKeyProof()).Scan(&isOtherKey)
	if isOtherKey {
		s.log.Warn("this database was used with another PORTHOLE_SECRET_KEY: run `porthole doctor`")
	}
	return err
}

func (s *Server) signKeyProof() []byte { return s.config.Key.Sign("key proof", "") }
