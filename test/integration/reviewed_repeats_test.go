package integration

import "testing"

func TestReviewedWriteAfterADifferentOneIsHeldAgain(t *testing.T) {
	s := newShop(t)
	bodies := []string{"true", "false", "true"}
	var writes []heldWrite
	for _, body := range bodies {
		writes = append(writes, s.requestWrite("/shop/setting", body))
	}
	for _, h := range writes {
		repeat := s.requestWrite("/shop/setting", "true")
		if repeat != writes[2] {
			t.Errorf("the repeat is %v, expected %v", repeat, writes[2])
		}
		h.decideApproval(s.ada, "approve")
		s.waitForState(h, "succeeded")
	}
	for i, received := range s.requireRequests(len(bodies)) {
		if received.body != bodies[i] {
			t.Errorf("write %d has the body %q, expected %q", i, received.body, bodies[i])
		}
	}
}

func TestReviewedWriteThatWasNotSentCanBeRequestedAgain(t *testing.T) {
	s := newShop(t)
	rejected := s.requestWrite("/shop/refunds", "80")
	rejected.decideApproval(s.ada, "reject")
	s.waitForState(rejected, "rejected")
	again := s.requestWrite("/shop/refunds", "80")
	again.decideApproval(s.ada, "approve")
	s.waitForState(again, "succeeded")
	s.requireRequests(1)
}
