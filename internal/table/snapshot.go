package table

import (
	"encoding/binary"
	"slices"
)

// The limits of a snapshot.
const (
	MaxRows  = 50_000
	MaxBytes = 8 << 20
)

// A Snapshot is a result, or its first rows, encoded in one buffer.
type Snapshot struct {
	Columns  []Column
	Data     []byte // each value is its length plus one (0 for NULL) as a varint, then its text
	RowCount int
	Partial  bool // the result exceeds the limits
}

// ReadSnapshot reads rows until they end or exceed the limits. The remaining rows stay unread in rows.
func ReadSnapshot(columns []Column, rows Rows) *Snapshot {
	s := &Snapshot{Columns: columns, Data: []byte{}}
	for !s.Partial && rows.Next() {
		if cap(s.Data)-len(s.Data) < 1024 { // append would grow it in many small steps, each leaving garbage
			s.Data = slices.Grow(s.Data, min(len(s.Data), MaxBytes-len(s.Data))+4096)
		}
		s.Data = appendRow(s.Data, rows.Values())
		s.RowCount++
		s.Partial = s.RowCount > MaxRows || len(s.Data) > MaxBytes
	}
	return s
}

// Rows returns an iterator over the snapshot's rows.
func (s *Snapshot) Rows() Rows { return s.Concat(nil) }

// Concat returns an iterator over the snapshot's rows and then, if it is partial, over rest.
func (s *Snapshot) Concat(rest Rows) Rows {
	if !s.Partial {
		rest = nil
	}
	return &snapshotRows{data: s.Data, buffer: make([][]byte, len(s.Columns)), rest: rest}
}

type snapshotRows struct {
	data           []byte
	buffer, values [][]byte
	rest           Rows
}

func (r *snapshotRows) Values() [][]byte { return r.values }

func (r *snapshotRows) Next() bool {
	switch {
	case len(r.data) > 0:
		r.data = decodeRow(r.data, r.buffer)
		r.values = r.buffer
	case r.rest != nil && r.rest.Next():
		r.values = r.rest.Values()
	default:
		return false
	}
	return true
}

// appendRow appends values to data, in the encoding of [Snapshot.Data].
func appendRow(data []byte, values [][]byte) []byte {
	for _, value := range values {
		if value == nil {
			data = append(data, 0)
		} else {
			data = append(binary.AppendUvarint(data, uint64(len(value))+1), value...)
		}
	}
	return data
}

// decodeRow sets values to slices of the first row in data, and returns the data after that row.
func decodeRow(data []byte, values [][]byte) (rest []byte) {
	for i := range values {
		size, n := binary.Uvarint(data)
		data = data[n:]
		values[i] = nil
		if size > 0 {
			values[i], data = data[:size-1], data[size-1:]
		}
	}
	return data
}
