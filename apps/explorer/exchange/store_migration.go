package exchange

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// maskBatchSize is how many exchanges one transaction of maskStoredExchanges updates. They are read one at a time.
const maskBatchSize = 50

// MaskStoredExchanges masks the exchanges that were stored when only headers and queries were masked.
// Each batch commits separately, so an interrupted start resumes. Replicas alternate under a lock, and each
// returns only when no batch is left.
func (s *Store) MaskStoredExchanges(ctx context.Context) error {
	for lastSeq, count := int64(0), maskBatchSize; count == maskBatchSize; {
		err := pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) (err error) {
			lastSeq, count, err = s.maskStoredBatch(ctx, tx, lastSeq)
			return err
		})
		if err != nil {
			return fmt.Errorf("masking the credentials in stored exchanges: %w", err)
		}
		if count > 0 {
			s.host.Log.Info("masked the credentials in stored exchanges", "count", count)
		}
	}
	return nil
}

// maskStoredBatch masks the next exchanges after afterSeq, and returns the last one's seq and their count.
func (s *Store) maskStoredBatch(ctx context.Context, tx pgx.Tx, afterSeq int64) (lastSeq int64, count int, err error) {
	err = s.acquireLock(ctx, tx, s.host.Key.Sign("explorer migration", "credentials"))
	if err != nil {
		return 0, 0, err
	}
	rows, _ := tx.Query(ctx, `
		SELECT id, owner, seq FROM explorer.exchanges WHERE NOT is_masked AND seq > $1
		ORDER BY seq LIMIT $2 FOR UPDATE`, afterSeq, maskBatchSize)
	batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		ID         string
		Owner, Seq int64
	}])
	if err != nil {
		return 0, 0, err
	}
	for _, row := range batch {
		err = s.maskStoredExchange(ctx, tx, row.Owner, row.ID)
		if err != nil {
			return 0, 0, fmt.Errorf("exchange %s: %w", row.ID, err)
		}
		lastSeq = row.Seq
	}
	return lastSeq, len(batch), nil
}

// maskStoredRedirects masks the targets of x's redirects, and returns the origin of its response.
func (x *Outgoing) maskStoredRedirects(requestOrigin string) (responseOrigin string) {
	responseOrigin = requestOrigin
	for i, h := range x.response.Redirects {
		x.response.Redirects[i].To = x.masker.MaskResponse(responseOrigin, credential.Message{URL: h.To}).Message().URL
		target, err := httpmsg.ParseURL(h.To)
		if err == nil {
			responseOrigin = httpmsg.GetOrigin(target)
		}
	}
	return responseOrigin
}

// maskStoredPart returns a part of an approval for r as [Exchange.ListParts] now writes it, so that it can still be
// run.
func (x *Outgoing) maskStoredPart(r httpmsg.Request, name, value string) string {
	switch name {
	case PartURL:
		u, err := httpmsg.ParseURL(value)
		if err == nil {
			r.URL = u
			return x.masker.MaskStoredRequest(httpmsg.GetOrigin(u), r.ToMessage()).Message().URL
		}
	case PartBody:
		r.Body = []byte(value)
		return string(x.masker.MaskStoredRequest(httpmsg.GetOrigin(r.URL), r.ToMessage()).Message().Body)
	case partHeaders: // the typed headers, and then the connection's
		typed := strings.Split(formatHeaders(x.request.Headers, nil, ""), "\n")
		lines := strings.Split(value, "\n")
		for i, line := range lines {
			headerName, _, _ := strings.Cut(line, ":")
			j := slices.IndexFunc(typed, func(shown string) bool { return strings.HasPrefix(shown, headerName+":") })
			if j >= 0 && !strings.Contains(line, secretLabel) {
				lines[i] = typed[j]
				typed = slices.Delete(typed, j, j+1)
			}
		}
		return strings.Join(lines, "\n")
	}
	return value
}

// updateMaskedExchange stores the masked parts of x, and keeps its state and times. It rewrites a response's
// body only if that changed.
func (s *Store) updateMaskedExchange(ctx context.Context, tx pgx.Tx, x *Outgoing) error {
	_, err := tx.Exec(ctx, `
		UPDATE explorer.exchanges SET is_masked = true, url = $2, headers = coalesce($3::jsonb, '[]'),
			request_body = coalesce($4::bytea, ''), response = $5,
			fingerprint = CASE WHEN fingerprint IS NOT NULL THEN $6::bytea END
		WHERE id = $1`, x.ID, x.request.URL.String(), x.request.Headers, x.request.Body, x.response,
		x.computeFingerprint())
	if err != nil || x.response == nil || x.response.OriginalSize == 0 {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE explorer.exchanges SET response_body = '' WHERE id = $1`, x.ID)
	if err != nil {
		return err
	}
	return s.saveLargeBody(ctx, tx, x)
}

// maskStoredExchange masks one row, and the parts of its approval.
func (s *Store) maskStoredExchange(ctx context.Context, tx pgx.Tx, owner int64, id string) error {
	stored, _, err := s.selectRow(ctx, tx, owner, id, 0, WholeBody)
	if err != nil || stored.State == Sending { // an older replica will overwrite it, so it waits for the next start
		return err
	}
	original := stored.request
	x, err := s.maskRow(ctx, tx, stored)
	if err != nil {
		return err
	}
	if x.Approval != nil {
		err = s.host.RewriteAction(ctx, tx, x.Approval.ID, func(name, value string) string {
			return x.maskStoredPart(original, name, value)
		})
		if err != nil {
			return err
		}
	}
	err = s.saveCredentials(ctx, tx, owner, x.masker.Used())
	if err != nil {
		return err
	}
	return s.updateMaskedExchange(ctx, tx, x)
}

// maskRow masks stored in memory. It must have its whole response body.
func (s *Store) maskRow(ctx context.Context, db postgres.Querier, stored *Exchange) (*Outgoing, error) {
	origin, message := httpmsg.GetOrigin(stored.request.URL), stored.request.ToMessage()
	masker, err := s.newMasker(ctx, db, stored.Owner, origin, credential.ListPlaceholders(message))
	if err != nil {
		return nil, err
	}
	x := &Outgoing{Exchange: stored, masker: masker, key: s.host.Key}
	x.request, err = parseMessage(x.request.Method, masker.MaskStoredRequest(origin, message).Message())
	if x.response != nil {
		x.SetResponse(x.maskStoredRedirects(origin), *x.response, x.responseBody)
	}
	return x, err
}
