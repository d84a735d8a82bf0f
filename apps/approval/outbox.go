package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/outbound"
)

// retryDelays are the delays between the attempts to deliver one message: about two days in total.
var retryDelays = []time.Duration{
	5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour,
}

// newWebhookEndpoint returns the endpoint of h's settings, or an error that names the invalid setting.
func newWebhookEndpoint(h *app.Host) (webhook.Endpoint, error) {
	var settings webhook.Settings
	err := h.ReadSettings(&settings)
	if err != nil {
		return webhook.Endpoint{}, err
	}
	if settings.Secret == nil {
		settings.Secret = h.Key.Sign("webhook", "")
	}
	guard := outbound.Guard{SelfURL: h.URL, SelfPort: h.Port, AllowPrivate: true}
	return webhook.Endpoint{Settings: settings, Client: guard.Client(webhook.Timeout)}, nil
}

// enqueueWebhook adds the message about r's event e to the outbox, in the transaction that stores e.
func (s *service) enqueueWebhook(ctx context.Context, tx pgx.Tx, r request, e workflow.Event) error {
	if !s.webhook.IsEnabled() {
		return nil
	}
	payload := buildWebhookPayload(r, e, s.host.Card(r.ID).URL)
	if payload == nil {
		return nil
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	return s.store.insertMessage(ctx, tx, r.ID, body)
}

// deliverDueMessages is the worker that posts the outbox. It returns the delay until the next message is due, or nil
// if the outbox is empty. It stops at the first failure, so that the worker backs off.
func (s *service) deliverDueMessages(ctx context.Context) (delay *time.Duration, err error) {
	for {
		message, err := s.store.claimMessage(ctx, 4*webhook.Timeout)
		if err != nil {
			return nil, err
		}
		if message == nil {
			return s.store.getOutboxDelay(ctx)
		}
		err = s.deliverMessage(ctx, *message)
		if err != nil {
			return nil, err
		}
	}
}

// deliverMessage posts m once. It deletes m after a success or the last failure, and otherwise reschedules it.
func (s *service) deliverMessage(ctx context.Context, m outboxMessage) error {
	// A shutdown does not cancel the attempt, because the receiver would then get the message twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*webhook.Timeout)
	defer cancel()
	retryAfter, postErr := s.webhook.Post(ctx, m.id, m.body)
	if postErr != nil && m.failedAttempts < len(retryDelays) {
		delay := max(retryAfter, retryDelays[m.failedAttempts])
		delay += rand.N(delay / 5)
		err := s.store.rescheduleMessage(ctx, m.position, delay, postErr.Error())
		return errors.Join(fmt.Errorf("%s will be retried in %s: %w", m.id, delay.Round(time.Second), postErr), err)
	}
	if postErr != nil {
		postErr = fmt.Errorf("%s is dropped after %d attempts: %w", m.id, m.failedAttempts+1, postErr)
	}
	return errors.Join(postErr, s.store.deleteMessage(ctx, m.position))
}

// checkWebhook is the doctor check that no message awaits a retry.
func (s *service) checkWebhook(ctx context.Context) diagnostic.Finding {
	const subject = "webhook"
	messageCount, lastFailure, err := s.store.getOutboxStatus(ctx)
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject, "cannot read its outbox: %v", err)
	case lastFailure != nil:
		return diagnostic.Warn.NewFinding(subject,
			"%s (undelivered: %d). Check PORTHOLE_WEBHOOK_URL and the receiver", *lastFailure, messageCount)
	}
	return diagnostic.Pass.NewFinding(subject,
		"no message is waiting for a retry; `porthole webhook secret` prints the signing secret")
}

func newWebhookCommands(run app.Runner) []*cobra.Command {
	root := &cobra.Command{Use: "webhook", Short: "The webhook for approval events"}
	root.AddCommand(&cobra.Command{
		Use: "secret", Short: "Print the secret with which a receiver checks signatures", Args: cobra.NoArgs,
		RunE: run(func(cmd *cobra.Command, h *app.Host, _ app.Caller, _ []string) error {
			endpoint, err := newWebhookEndpoint(h)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), endpoint.Secret.Encode())
			return err
		}),
	})
	return []*cobra.Command{root}
}
