package imports

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

type startUploadInput struct {
	app.Press
	FileName string `json:"file_name" max:"255" nonempty:"true"`
	Size     int64  `json:"size"`
}

// startUpload gives an import a new, empty upload. It returns an error if the file is empty or over a limit.
func (s *Importer) startUpload(ctx context.Context, c app.Caller, in startUploadInput) (Import, error) {
	err := s.store().runOnce(ctx, c, in.Press, func(tx store) error {
		fileName := textutil.ToSafeLine(in.FileName)
		if err := validateFileSize(fileName, in.Size); err != nil {
			return err
		}
		defaultName, err := deriveTableName(ctx, tx, fileName)
		if err != nil {
			return err
		}
		if err := tx.lockCatalog(ctx); err != nil {
			return err
		}
		if err := s.checkQuota(ctx, tx, c, in.Size, in.ID, ""); err != nil {
			return err
		}
		if err := tx.markUploading(ctx, in.ID, fileName, in.Size, defaultName); err != nil {
			return err
		}
		_, err = tx.replaceUpload(ctx, in.ID)
		return err
	})
	if err != nil {
		return Import{}, err
	}
	return s.getImport(ctx, c, in.ID)
}

func validateFileSize(fileName string, size int64) error {
	switch {
	case size <= 0:
		return &app.Error{Code: "size", Message: fileName + " is empty."}
	case size > maxFileBytes:
		return &app.Error{Code: "size", Message: fmt.Sprintf(
			"%s has %s, and the card takes up to %s. `porthole import` on the server takes any size.",
			fileName, formatMiB(size), formatMiB(maxFileBytes))}
	}
	return nil
}

type chunkInput struct {
	app.Press
	Upload string `json:"upload" max:"64"`
	Index  int    `json:"index" doc:"From 0."`
	Offset int    `json:"offset,omitzero" doc:"Of the data in the chunk. A chunk's parts must come in order."`
	Data   []byte `json:"data" doc:"Base64."`
}

func (s *Importer) uploadChunk(ctx context.Context, c app.Caller, in chunkInput) (ChunkReceipt, error) {
	fileSize, storedBytes, err := s.store().getChunkState(ctx, c, in)
	if err != nil {
		return ChunkReceipt{}, err
	}
	if err := validateChunk(in, fileSize, storedBytes); err != nil {
		return ChunkReceipt{}, err
	}
	return ChunkReceipt{Index: in.Index}, s.store().appendChunk(ctx, in)
}

// validateChunk returns an error unless in continues or repeats a chunk that has storedBytes so far.
func validateChunk(in chunkInput, fileSize, storedBytes int) error {
	chunkCount := (fileSize + chunkSize - 1) / chunkSize
	expectedSize := min(chunkSize, fileSize-in.Index*chunkSize)
	end := in.Offset + len(in.Data)
	switch {
	case in.Index < 0 || in.Index >= chunkCount:
		return app.Errorf("The file has %s, so index must be from 0 to %d.",
			textutil.Pluralize(chunkCount, "chunk"), chunkCount-1)
	case in.Offset < 0 || in.Offset > storedBytes:
		return app.Errorf("Chunk %d has %s so far, so offset must be from 0 to that.",
			in.Index, textutil.Pluralize(storedBytes, "byte"))
	case len(in.Data) < minPartBytes && end < expectedSize:
		return app.Errorf("The data has %s. Unless it ends its chunk, it must have at least %s.",
			textutil.Pluralize(len(in.Data), "byte"), textutil.FormatInt(minPartBytes))
	case end > expectedSize:
		return app.Errorf("Chunk %d would have %s, and must have %s.",
			in.Index, textutil.Pluralize(end, "byte"), textutil.FormatInt(expectedSize))
	}
	return nil
}

// withUpload calls f with r's upload, while it holds a permit of s.semaphore.
func (s *Importer) withUpload(ctx context.Context, c app.Caller, r record, f func(tabular.File) error) error {
	return s.semaphore.Run(ctx, c.ID, func() error {
		chunks := &chunkReader{size: r.file.Size, getChunk: func(index int64) ([]byte, error) {
			return s.store().getChunk(ctx, r.file.Upload, index)
		}}
		err := f(tabular.File{ReaderAt: chunks, Size: r.file.Size})
		chunks.mu.Lock()
		defer chunks.mu.Unlock()
		if err != nil && chunks.err != nil { // a parser may have reported it as a corrupt file
			return chunks.err
		}
		return err
	})
}

// A chunkReader is an [io.ReaderAt] of an upload that caches one chunk.
type chunkReader struct {
	size     int64
	getChunk func(index int64) ([]byte, error)

	mu    sync.Mutex
	index int64
	chunk []byte
	err   error // the last error of getChunk
}

func (r *chunkReader) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n < len(p) {
		position := offset + int64(n)
		if position < 0 || position >= r.size {
			return n, io.EOF
		}
		if r.chunk == nil || r.index != position/chunkSize {
			r.index = position / chunkSize
			r.chunk, err = r.getChunk(r.index)
			if err != nil {
				r.err = err
				return n, err
			}
		}
		n += copy(p[n:], r.chunk[position%chunkSize:])
	}
	return n, nil
}
