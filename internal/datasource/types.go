package datasource

import (
	"cmp"
	_ "embed" // the SQL
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/porthole-mcp/porthole/internal/table"
)

// maxEnumBytes caps the enum labels of one result, which are stored and sent
// with its columns. An enum that does not fit is ordered as text.
const maxEnumBytes = 20_000

// localeSQL selects a [locale]. It tests the collation instead of trusting its
// name, since musl sorts every locale bytewise. The ICU locale's column was
// added in Postgres 15 and renamed in 17.
const localeSQL = `
SELECT json_build_object('money_scale', scale(0::money::numeric), 'collation',
	CASE WHEN 'a'::text < 'B' THEN coalesce(d ->> 'datlocale', d ->> 'daticulocale', d ->> 'datcollate') END)
FROM pg_database, to_jsonb(pg_database) d WHERE datname = current_database()`

//go:embed catalog/types.sql
var typesSQL string

// A locale holds the database's settings that affect how values are ordered or written.
type locale struct {
	Collation  string `json:"collation"`
	MoneyScale int    `json:"money_scale"`
}

// A catalogType is a row of pg_type.
type catalogType struct {
	Category string `json:"category"` // typtype, or "a" for an array
	Name     string `json:"name"`
	InnerOID uint32 `json:"inner_oid"` // the element type, subtype or base type
	Labels   string `json:"labels"`
}

// builtinBases lists the types that need no lookup in the catalog.
var builtinBases = map[uint32]table.Base{
	pgtype.Int2OID: table.BaseNumber, pgtype.Int4OID: table.BaseNumber, pgtype.Int8OID: table.BaseNumber,
	pgtype.Float4OID: table.BaseNumber, pgtype.Float8OID: table.BaseNumber, pgtype.NumericOID: table.BaseNumber,
	pgtype.OIDOID: table.BaseOID, moneyOID: table.BaseMoney, pgtype.IntervalOID: table.BaseInterval,
	pgtype.DateOID: table.BaseDate, pgtype.TimestampOID: table.BaseTimestamp, pgtype.TimestamptzOID: table.BaseInstant,
	pgtype.TimeOID: table.BaseTime, pgtype.TimetzOID: table.BaseTimeTZ, pgtype.BoolOID: table.BaseBoolean,
	pgtype.InetOID: table.BaseInet, pgtype.CIDROID: table.BaseInet,
	pgtype.TextOID: table.BaseText, pgtype.VarcharOID: table.BaseText, pgtype.BPCharOID: table.BaseChar,
	pgtype.NameOID: table.BaseBytes, pgtype.UUIDOID: table.BaseBytes, pgtype.ByteaOID: table.BaseBytes,
	pgtype.MacaddrOID: table.BaseBytes, pgtype.Macaddr8OID: table.BaseBytes,
	pgtype.BitOID: table.BaseBytes, pgtype.VarbitOID: table.BaseBytes,
}

const moneyOID = 790

// sendDescribe queues the requests whose results [receiveColumns] reads. They
// must precede q, since the connection is busy while its rows stream.
func sendDescribe(p *pgconn.Pipeline, q Query) {
	p.SendPrepare("", q.padding+q.SQL, nil)
	sendStatement(p, localeSQL)
	p.SendPipelineSync()
}

// receiveColumns returns the columns of the query given to [sendDescribe]. It
// takes one more round trip if any type is not in builtinBases. Nothing is
// cached, so an altered enum takes effect at once.
func receiveColumns(p *pgconn.Pipeline) ([]table.Column, error) {
	description, err := nextResult[*pgconn.StatementDescription](p)
	if err != nil {
		return nil, err
	}
	fields := slices.Clone(description.Fields)
	var resolver typeResolver
	err = receiveJSON(p, &resolver.locale)
	if err != nil {
		return nil, err
	}
	var unknownOIDs []string
	for _, field := range fields {
		if builtinBases[field.DataTypeOID] == "" {
			unknownOIDs = append(unknownOIDs, strconv.FormatUint(uint64(field.DataTypeOID), 10))
		}
	}
	if len(unknownOIDs) > 0 {
		sendStatement(p, typesSQL, "{"+strings.Join(unknownOIDs, ",")+"}")
		err = cmp.Or(p.Sync(), receiveJSON(p, &resolver.catalog))
		if err != nil {
			return nil, err
		}
	}

	columns := make([]table.Column, len(fields))
	enumBytes := 0
	for i, field := range fields {
		columnType := resolver.resolveType(field.DataTypeOID)
		if enumBytes+len(columnType.Labels) > maxEnumBytes {
			columnType = table.ValueType{}
		}
		enumBytes += len(columnType.Labels)
		columns[i] = table.NewColumn(field.Name, columnType)
	}
	return columns, nil
}

// receiveJSON decodes the next result, a single JSON value, into target, and reads the Sync that follows it.
func receiveJSON(p *pgconn.Pipeline, target any) error {
	reader, err := nextResult[*pgconn.ResultReader](p)
	if err != nil {
		return err
	}
	result := reader.Read()
	if result.Err != nil {
		return result.Err
	}
	if len(result.Rows) != 1 {
		return fmt.Errorf("a catalog query returned %d rows, expected 1", len(result.Rows))
	}
	_, err = nextResult[*pgconn.PipelineSync](p)
	return cmp.Or(err, json.Unmarshal(result.Rows[0][0], target))
}

type typeResolver struct {
	locale  locale
	catalog map[uint32]catalogType
}

// resolveType returns the zero ValueType for an OID whose order is not known.
func (r typeResolver) resolveType(oid uint32) table.ValueType {
	base, entry := builtinBases[oid], r.catalog[oid]
	switch {
	case base == table.BaseText || base == table.BaseChar:
		return table.ValueType{Base: base, Collation: r.locale.Collation}
	case base == table.BaseMoney:
		return table.ValueType{Base: base, Scale: r.locale.MoneyScale}
	case base != "":
		return table.ValueType{Base: base}
	case entry.Category == "b" && entry.Name == "citext":
		return table.ValueType{Base: table.BaseCIText, Collation: r.locale.Collation}
	case entry.Category == "e":
		return table.ValueType{Base: table.BaseEnum, Labels: entry.Labels}
	case entry.InnerOID == 0:
		return table.ValueType{}
	}

	inner := r.resolveType(entry.InnerOID)
	switch {
	case entry.Category == "d":
	case inner.Base == "" || inner.Array:
		return table.ValueType{}
	case entry.Category == "a":
		inner.Array = true
	case entry.Category == "r" && !inner.Range:
		inner.Range = true
	case entry.Category == "m":
		inner.Multirange = true
	default:
		return table.ValueType{}
	}
	return inner
}
