package imports

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
)

var errUploadGone = &app.Error{
	Code:    "changed",
	Message: "This upload was cancelled, has expired, or gave way to another file.",
}

// replaceUpload gives an import an empty upload in place of any earlier one, and returns the upload's id.
func (s store) replaceUpload(ctx context.Context, importID string) (string, error) {
	if err := s.deleteUpload(ctx, importID); err != nil {
		return "", err
	}
	uploadID := app.NewID()
	return uploadID, s.exec(ctx, `INSERT INTO chart.uploads VALUES ($1, $2)`, uploadID, importID)
}

// deleteUpload deletes an import's upload and its chunks.
func (s store) deleteUpload(ctx context.Context, importID string) error {
	return s.exec(ctx, `DELETE FROM chart.uploads WHERE import = $1`, importID)
}

// insertCompleteUpload stores file as an import's upload.
func (s store) insertCompleteUpload(ctx context.Context, importID string, file []byte) error {
	uploadID, err := s.replaceUpload(ctx, importID)
	if err != nil {
		return err
	}
	return s.exec(ctx, `
		INSERT INTO chart.chunks SELECT $1, n - 1, data FROM unnest($2::bytea[]) WITH ORDINALITY c (data, n)`,
		uploadID, slices.Collect(slices.Chunk(file, chunkSize)))
}

// getChunkState returns the size of the file, and the stored bytes of the chunk in.Index. It returns a NotFound
// error unless c owns the import, and errUploadGone unless in.Upload is its current upload.
func (s store) getChunkState(ctx context.Context, c app.Caller, in chunkInput) (fileSize, storedBytes int, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT CASE WHEN EXISTS (SELECT FROM chart.uploads WHERE id = $3 AND import = $1) THEN size ELSE 0 END,
			coalesce((SELECT length(data) FROM chart.chunks WHERE upload = $3 AND index = $4::bigint), 0)
		FROM chart.imports WHERE id = $1 AND owner = $2`,
		in.ID, c.ID, in.Upload, in.Index).Scan(&fileSize, &storedBytes)
	if err == nil && fileSize == 0 {
		return 0, 0, errUploadGone
	}
	return fileSize, storedBytes, app.OrNotFound(err, "import", in.ID)
}

// appendChunk appends the new bytes of in.Data to a chunk. Stored bytes are never overwritten, so that a file
// cannot change after its preview.
func (s store) appendChunk(ctx context.Context, in chunkInput) error {
	return s.exec(ctx, `
		INSERT INTO chart.chunks AS c SELECT id, $2, $4 FROM chart.uploads WHERE id = $1 FOR KEY SHARE
		ON CONFLICT (upload, index) DO UPDATE SET data = c.data || substr(excluded.data, length(c.data) - $3 + 1)
		WHERE length(c.data) < $3 + length(excluded.data)`,
		in.Upload, in.Index, in.Offset, in.Data)
}

// getChunk returns a chunk's data, or errUploadGone if it does not exist.
func (s store) getChunk(ctx context.Context, uploadID string, index int64) (data []byte, err error) {
	err = s.db.QueryRow(ctx, `SELECT data FROM chart.chunks WHERE upload = $1 AND index = $2`,
		uploadID, index).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errUploadGone
	}
	return data, err
}

// expireUploads deletes abandoned uploads, and those that a crash left after a finished import.
func (s store) expireUploads(ctx context.Context) error {
	err := s.exec(ctx, `
		UPDATE chart.imports SET state = 'expired', revision = revision + 1, plan = NULL, problem = ''
		WHERE id IN (SELECT id FROM chart.imports
			WHERE id IN (SELECT import FROM chart.uploads) AND changed_at < now() -
				CASE state WHEN 'uploading' THEN $1::interval WHEN 'preview' THEN $2::interval END
			FOR NO KEY UPDATE SKIP LOCKED)`, uploadTTL, previewTTL)
	if err != nil {
		return err
	}
	return s.exec(ctx, `
		DELETE FROM chart.uploads u USING chart.imports i
		WHERE i.id = u.import AND state NOT IN ('uploading', 'preview')`)
}
