package chart

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
)

type shareInput struct {
	app.Press
	Shared bool `json:"shared,omitzero"`
}

// shareChart implements share_chart. It returns an error unless the caller owns the chart.
func (s *service) shareChart(ctx context.Context, c app.Caller, in shareInput) (chart, error) {
	found, err := s.loadChart(ctx, c, in.ID)
	if err != nil {
		return chart{}, err
	}
	if found.IsVisitor {
		return chart{}, app.Errorf("Only a chart's owner can share it or stop sharing it.")
	}
	action := "unshare"
	if in.Shared {
		action = "share"
	}
	err = s.store.setShared(ctx, c.ID, in.ID, in.Shared, func(tx pgx.Tx) error {
		return s.Audit(ctx, tx, c, action, in.ID, found.Title)
	})
	found.Shared = in.Shared
	found.Description = found.Text()
	return found, err
}
