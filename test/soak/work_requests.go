//go:build unix

package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
)

// policies are the write policies. Each is also the name of a connection.
var policies = []string{"allow", "confirm", "review"}

func (u *user) makeRequestArgs(policy, marker string) args {
	return args{"url": u.api.URL + "/" + policy + "/" + marker}
}

// sendExchange calls a tool that returns an exchange, and records the expectation.
func (u *user) sendExchange(ctx context.Context, tool, marker string, in args) (reply, error) {
	r, err := u.call(ctx, tool, in)
	if err != nil {
		return r, err
	}
	expected := []string{marker}
	if r.Card.State == "sent" && !strings.Contains(r.Card.Note, "could not store this outcome") {
		expected = append(expected, formatResponse(marker))
	}
	u.recorder.addExpectation(expectation{"exchanges", u, "get_exchange", args{"id": r.Card.ID}, expected})
	u.recorder.addPrivateID(u, r.Card.ID, "get_exchange", "load_explorer")
	return r, r.checkContains(expected...)
}

func (u *user) sendRead(ctx context.Context) error {
	marker := u.newMarker(private)
	_, err := u.sendExchange(ctx, "send_request", marker, u.makeRequestArgs("allow", marker))
	return err
}

func (u *user) sendWrite(ctx context.Context) error {
	marker := u.newMarker(private)
	_, err := u.sendExchange(ctx, "send_write_request", marker, u.makeRequestArgs("allow", marker))
	return err
}

// confirmWrite has the model draft a write, and presses Send.
func (u *user) confirmWrite(ctx context.Context) error {
	marker := u.newMarker(private)
	request := u.makeRequestArgs("confirm", marker)
	draft, err := u.sendExchange(ctx, "send_write_request", marker, request)
	if err != nil {
		return err
	}
	if u.api.getWriteCount(marker) > 0 {
		return errors.New("a write went out before its Send")
	}
	card, err := u.call(ctx, "load_explorer", args{"id": draft.Card.ID})
	if err != nil {
		return err
	}
	_, err = u.sendExchange(ctx, "resend_request", marker, card.makePressArgs(request))
	return err
}

// holdWrite returns the approval that a new write waits for.
func (u *user) holdWrite(ctx context.Context) (approval, marker string, err error) {
	marker = u.newMarker(reviewed)
	r, err := u.sendExchange(ctx, "send_write_request", marker, u.makeRequestArgs("review", marker))
	return r.Card.Approval.ID, marker, err
}

// reviewWrite waits on a held write while a reviewer decides.
func (u *user) reviewWrite(ctx context.Context) error {
	approval, _, err := u.holdWrite(ctx)
	if err != nil {
		return err
	}
	reviewer := u.users[(u.number+1+rand.N(reviewerCount-1))%reviewerCount] // anybody but u
	decided := make(chan error)
	go func() { decided <- reviewer.decideApproval(ctx, u.url, u, approval, pickDecision()) }()
	_, err = u.call(ctx, "get_approval", args{"id": approval, "wait_seconds": 2})
	return errors.Join(err, <-decided)
}

// confirmOwnRequest requests an approval that the requester decides.
func (u *user) confirmOwnRequest(ctx context.Context) error {
	r, err := u.call(ctx, "request_approval", args{"title": u.newMarker(private)})
	if err != nil {
		return err
	}
	u.recorder.addPrivateID(u, r.Card.ID, "get_approval", "load_approval", "cancel_approval")
	return u.decideApproval(ctx, u.url, u, r.Card.ID, pickDecision())
}

func pickDecision() string { return []string{"approve", "approve", "approve", "reject"}[rand.N(4)] }

// decideApproval decides requester's approval, through the server at base.
func (u *user) decideApproval(ctx context.Context, base string, requester *user, approval, decision string) error {
	card, err := u.call(ctx, "load_approval", args{"id": approval})
	if err != nil {
		return err
	}
	comment := requester.newMarker(shared)
	_, err = u.callAt(ctx, base, "decide_approval", card.makePressArgs(args{"decision": decision, "comment": comment}))
	if err != nil {
		return err
	}
	u.recorder.addExpectation(expectation{"decisions", requester, "get_approval", args{"id": approval},
		[]string{`"kind":"` + decision + `"`, comment}})
	return nil
}
