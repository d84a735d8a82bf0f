package imports

import (
	"context"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
)

func init() { swapTimeout = time.Millisecond } // a single attempt

// Expire runs the periodic job.
func Expire(ctx context.Context, h *app.Host) error { return store{h.DB}.expireUploads(ctx) }
