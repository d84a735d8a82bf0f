package imports

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const (
	mib          = 1 << 20
	maxFileBytes = 100 * mib
	chunkSize    = mib / 2
	minPartBytes = chunkSize / 16 // each part rewrites its chunk; in base64, this fits a host's limit of 64 KiB
)

// How long an upload is kept after it starts, and after its last preview. The cleanup adds up to an hour.
const (
	uploadTTL  = 2 * time.Hour
	previewTTL = 24 * time.Hour
)

type settings struct {
	QuotaMiB int32 `env:"PORTHOLE_IMPORT_QUOTA_MIB" envDefault:"1024" min:"1" expected:"a number of MiB, 1 or more"`
}

// formatMiB rounds up, so that a size over a limit is never shown as equal to it.
func formatMiB(bytes int64) string { return textutil.FormatInt(int((bytes+mib-1)/mib)) + " MiB" }

// checkQuota returns a "quota" error if bytes more would exceed c's quota. tx must hold the catalog lock.
func (s *Importer) checkQuota(
	ctx context.Context, tx store, c app.Caller, bytes int64, exceptImport, exceptTable string,
) error {
	usedBytes, err := tx.getQuotaUsage(ctx, c, exceptImport, exceptTable)
	if err != nil || usedBytes+max(bytes, mib) <= s.quotaBytes {
		return err
	}
	return &app.Error{Code: "quota", Message: fmt.Sprintf(
		"This needs %s, and your tables and uploads already take %s of your quota of %s. "+
			"Delete a table in the import card, or have PORTHOLE_IMPORT_QUOTA_MIB raised.",
		formatMiB(bytes), formatMiB(usedBytes), formatMiB(s.quotaBytes))}
}

func (s *Importer) getLimits(ctx context.Context, c app.Caller) (ImportLimits, error) {
	used, err := s.store().getQuotaUsage(ctx, c, "", "")
	return ImportLimits{Chunk: chunkSize, Part: minPartBytes, File: maxFileBytes, Quota: s.quotaBytes, Used: used}, err
}

// A quotaWriter fails after quotaBytes. It stops a small file that decompresses to more than a whole quota.
type quotaWriter struct {
	writer                   io.Writer
	writtenBytes, quotaBytes int64
}

func (w *quotaWriter) Write(p []byte) (int, error) {
	w.writtenBytes += int64(len(p))
	if w.writtenBytes > w.quotaBytes {
		message := "The rows take more than your whole quota of " + formatMiB(w.quotaBytes) + "."
		return 0, &app.Error{Code: "quota", Message: message}
	}
	return w.writer.Write(p)
}

// newImportSemaphore limits the files that a replica reads at once. An import uses up to two connections, so one
// permit per four connections leaves half of the pool to other calls.
func newImportSemaphore(poolSize int32) *limit.Semaphore {
	permits := int64(min(max(poolSize/4, 1), 8))
	return &limit.Semaphore{
		Name: "imports", PerUser: 1, Global: permits, MaxQueued: 10, QueueTimeout: 10 * time.Second,
	}
}

// newUploadSemaphore limits the start_upload calls, which hold a connection while they wait for the catalog lock.
func newUploadSemaphore() *limit.Semaphore {
	return &limit.Semaphore{Name: "uploads", PerUser: 1, Global: 2, MaxQueued: 10, QueueTimeout: 10 * time.Second}
}
