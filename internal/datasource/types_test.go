package datasource

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
	"github.com/porthole-mcp/porthole/internal/table"
)

const typesSchema = `
CREATE EXTENSION citext;
CREATE TYPE priority AS ENUM ('low', 'NULL', 'very "high", \ {x}', '', 'blocker');
ALTER TYPE priority ADD VALUE 'medium' AFTER 'low';
CREATE DOMAIN price AS numeric;
CREATE DOMAIN urgency AS priority;
CREATE TYPE priority_range AS RANGE (subtype = priority);
CREATE TYPE interval_range AS RANGE (subtype = interval);
CREATE TYPE citext_range AS RANGE (subtype = citext);
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text
	RETURN choices[1 + floor(random() * cardinality(choices))];
CREATE FUNCTION random_int(bound float8) RETURNS int8 RETURN round((2 * random() - 1) * bound ^ random());
CREATE FUNCTION random_text() RETURNS text RETURN
	pick('', 'a', 'A', 'b', 'Z', 'é', 'É', 'ö', '1', '10', 'NULL', 'empty', '東') ||
	pick('', '', 'a', 'B', ' ', ' b', '-', '_', ',', '"', '\', '{', '}', ')') || pick('', '', '', 'e', ' ');`

const (
	randomNumeric = `pick(round(random_int(30), (random() * 3)::int)::text, (random_int(1e6) / 1000.0)::text,
		'123456789012345678901234567890.' || abs(random_int(100)), pick('NaN', 'Infinity', '-Infinity', '0.00'))`
	randomFloat = `pick(random_int(100)::text, (random_int(1e3) * 10 ^ random_int(30))::text,
		pick('NaN', 'Infinity', '-Infinity', '-0', '0', '1.5e20', '1.5e2', '1e-10', '1e10', '1e1'))`
	randomInterval = `pick(format('%s mons %s days %s hours', random_int(14), 30 * random_int(3), 24 * random_int(40)),
		format('%s days %s microseconds', random_int(3), random_int(1e12)),
		pick('1 year', '360 days', '-0.5 seconds', '178000000 years', '-178000000 years 2000000000 hours'))`
	randomTimestamp = `pick((timestamp '2026-10-25 01:00' + random_int(1e11) * interval '1 microsecond')::text,
		(timestamp '2026-10-25 01:00' + random_int(9) * interval '20 minutes')::text,
		(timestamp '0001-01-01' + random_int(1e6) * interval '1 day')::text,
		(timestamp '9999-12-31' + random_int(1e6) * interval '1 day')::text,
		pick('infinity', '-infinity', '294276-12-30 23:59:59.999998', '294276-12-30 23:59:59.999999'))`
	randomTime = `pick((time '12:00' + random_int(1e11) * interval '1 microsecond')::text, '24:00', '11:00', '12:00')`
	randomEnum = `pick(VARIADIC enum_range(NULL::priority)::text[])`
	randomInet = `pick(format('%s.0.%s.1/%s', pick('9', '10', '192'), abs(random_int(255)), pick('0', '8', '23', '32')),
		format('%s::%s/%s', pick('', 'a', '2001:db8'), pick('1', 'ffff:1.2.3.4', '1.2.3.4'), pick('16', '64', '128')))`
)

// scalarGenerators maps a type to SQL for one random value, before its cast to that type.
var scalarGenerators = map[string]string{
	"int2": "random_int(3e4)", "int8": "random_int(9e18)", "oid": "abs(random_int(4e9))",
	"numeric": randomNumeric, "price": randomNumeric, "float4": randomFloat, "float8": randomFloat,
	"money":    "pick((random_int(1e15) / 100.0)::text, pick('-92233720368547758.08', '92233720368547758.07'))",
	"interval": randomInterval, "date": randomTimestamp, "timestamp": randomTimestamp, "timestamptz": randomTimestamp,
	"time": randomTime, "timetz": randomTime + " || pick('+00', '+01', '-01', '+05:30', '-12', '+00:00:30')",
	"boolean": "random() < 0.5", "priority": randomEnum, "urgency": randomEnum,
	"inet": randomInet, "cidr": randomInet + "::inet", "uuid": "md5(random_int(99)::text)",
	"macaddr": "left(md5(random_int(99)::text), 12)", "varbit": "pick('', '0', '1') || pick('', '0', '01', '1')",
	"bytea": "convert_to(random_text(), 'UTF8')", "name": "random_text()", "text": "random_text()",
	"varchar": "random_text()", "char(9)": "random_text()", "bpchar": "random_text()", "citext": "random_text()",
}

var rangeSubtypes = map[string]string{
	"numrange": "numeric", "tstzrange": "timestamptz", "daterange": "date",
	"priority_range": "priority", "interval_range": "interval", "citext_range": "citext",
}

// buildGenerators returns SQL for one random value of each scalar, range and array type.
func buildGenerators() map[string]string {
	generators := map[string]string{}
	for name, sql := range scalarGenerators {
		generators[name] = fmt.Sprintf("(%s)::%s", sql, name)
	}
	for name, subtype := range rangeSubtypes {
		generators[name] = fmt.Sprintf(`(SELECT %s(CASE WHEN random() < 0.9 THEN min(x) END,
			CASE WHEN random() < 0.9 THEN max(x) END, pick('[]', '[)', '(]', '()'))
			FROM (SELECT %s AS x FROM generate_series(n, n + 1)) bounds)`, name, generators[subtype])
	}
	generators["nummultirange"] = fmt.Sprintf("nummultirange(%s, %[1]s)", generators["numrange"])
	arrays := map[string]string{"shaped int[]": `pick('{1,2,3,4}', '{{1,2},{3,4}}', '{{1},{2},{3},{4}}', '{{1,2,3,4}}',
		'[0:3]={1,2,3,4}', '[-2:1]={1,2,3,4}', '[2:5]={1,2,3,4}', '[1:2][0:1]={{1,2},{3,4}}',
		'{{{1,2},{3,4}}}')::int[]`,
		"shaped interval[]": `pick('[0:0]={1 day}', '[0:0]={24:00}', '[2:2]={1 day}', '{1 day}')::interval[]`}
	for name, sql := range generators {
		arrays[name+"[]"] = fmt.Sprintf(
			"ARRAY(SELECT CASE WHEN random() < 0.9 THEN %s END FROM generate_series(1, n %% 3))", sql)
	}
	maps.Copy(generators, arrays)
	return generators
}

// readAll returns the columns of sql, after a JSON round trip, and a copy of its rows.
func readAll(t *testing.T, s *Source, sql string) (columns []table.Column, rows [][][]byte) {
	t.Helper()
	var stored []byte
	err := s.Read(t.Context(), Query{SQL: sql, TimeZone: "Europe/Amsterdam"}, func(result *Rows) {
		stored, _ = json.Marshal(result.Columns)
		for result.Next() {
			row := slices.Clone(result.Values())
			for i := range row {
				row[i] = slices.Clone(row[i])
			}
			rows = append(rows, row)
		}
	})
	if err := cmp.Or(err, json.Unmarshal(stored, &columns)); err != nil {
		t.Fatal(err)
	}
	return columns, rows
}

// checkAgainstPostgres checks Compare and Key on every pair of a seeded sample of generator.
func checkAgainstPostgres(t *testing.T, s *Source, generator string) {
	t.Helper()
	columns, rows := readAll(t, s, `
		WITH sample AS MATERIALIZED (SELECT n, `+generator+` AS v FROM setseed(0.13), generate_series(1, 200) n),
		groups AS (SELECT array_agg(n) AS members, row_number() OVER (ORDER BY v) AS rank FROM sample GROUP BY v)
		SELECT v, rank FROM sample JOIN groups ON n = ANY (members)`)
	column := columns[0]
	if len(rows) != 200 || column.Type.Base == "" {
		t.Fatalf("got %d rows of %+v, expected 200 of a known type", len(rows), column)
	}
	ranks := make([]int, len(rows))
	for i, row := range rows {
		ranks[i], _ = strconv.Atoi(string(row[1]))
	}
	for i, a := range rows {
		for j, b := range rows {
			expected := cmp.Compare(ranks[i], ranks[j])
			if got := column.Compare(a[0], b[0]); got != expected {
				t.Fatalf("Compare(%q, %q) = %d, expected %d", a[0], b[0], got, expected)
			}
			if equal := column.Key(a[0]) == column.Key(b[0]); equal != (expected == 0) {
				t.Fatalf("Key(%q) == Key(%q) is %v", a[0], b[0], equal)
			}
		}
	}
}

func TestOrderAndEqualityMatchPostgres(t *testing.T) {
	s := openWithSchema(t, pgtest.URL(t), false, typesSchema)
	for name, generator := range buildGenerators() {
		t.Run(name, func(t *testing.T) { checkAgainstPostgres(t, s, generator) })
	}
}

func TestTextFollowsDatabaseCollation(t *testing.T) {
	for _, locale := range []string{"en-US", "sv-SE"} {
		admin, _ := url.Parse(pgtest.URL(t))
		name := admin.Path[1:] + "_icu" // pgtest drops it by this prefix
		execScript(t, admin.String(),
			"CREATE DATABASE "+name+" TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE '"+locale+"'")
		admin.Path = "/" + name
		s := openWithSchema(t, admin.String(), false, typesSchema)
		generators := buildGenerators()
		for _, name := range []string{"text", "char(9)", "citext", "text[]"} {
			t.Run(locale+" "+name, func(t *testing.T) { checkAgainstPostgres(t, s, generators[name]) })
		}
	}
}

func TestDecimalsMatchPostgres(t *testing.T) {
	s := openWithSchema(t, pgtest.URL(t), false, typesSchema+`
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET IntervalStyle = iso_8601', current_database()); END $$`)
	generators := buildGenerators()
	for name, decimalSQL := range map[string]string{
		"money": "v::numeric",
		// extract counts 365.25 days to a year, and comparisons count 360.
		"interval": `trim_scale(extract(epoch FROM v - date_trunc('year', v)) + extract(year FROM v) * 360 * 86400)`,
	} {
		columns, rows := readAll(t, s, fmt.Sprintf(
			`WITH sample AS MATERIALIZED (SELECT %s AS v FROM setseed(0.13), generate_series(1, 300))
			SELECT v, %s FROM sample`,
			generators[name], decimalSQL))
		if !columns[0].Kind.IsQuantity() {
			t.Errorf("%s has kind %s", name, columns[0].Kind)
		}
		for _, row := range rows {
			if got := columns[0].AppendDecimal(nil, row[0]); string(got) != string(row[1]) {
				t.Errorf("AppendDecimal(%q) = %s, expected %s", row[0], got, row[1])
			}
		}
	}
}

func TestAlteredEnumTakesEffect(t *testing.T) {
	admin := pgtest.URL(t)
	s := openWithSchema(t, admin, false, "CREATE TYPE size AS ENUM ('small', 'large')")
	readAll(t, s, "SELECT 'small'::size")
	execScript(t, admin, "ALTER TYPE size ADD VALUE 'medium' BEFORE 'large'")
	columns, _ := readAll(t, s, "SELECT 'small'::size")
	if columns[0].Compare([]byte("medium"), []byte("large")) >= 0 || !columns[0].HasNaturalOrder() {
		t.Errorf("got %+v, expected medium before large", columns[0])
	}
}

func TestUnknownTypesAreText(t *testing.T) {
	s := openTestSource(t, false)
	columns, _ := readAll(t, s,
		`SELECT '{}'::jsonb, point(1, 2), ROW(1, 2), ARRAY[box '(1,1),(0,0)'], '1 2'::int2vector`)
	for _, column := range columns {
		if column != (table.Column{Name: column.Name, Kind: table.Text}) {
			t.Errorf("got %+v, expected text of no type", column)
		}
	}
}

// A typed query sends its clean-up separately, so each failure must still end the transaction.
func TestFailedTypedQueryEndsItsTransaction(t *testing.T) {
	s := openTestSource(t, false)
	_, before := readAll(t, s, "SELECT pg_backend_pid()")
	for sql, expected := range map[string]string{
		"SELECT missing":   "column 8: missing",
		"LOCK pg_class":    "Only one read-only query",
		"SELECT $1::int[]": "parameters",
		"SELECT ARRAY[1 / (1 - n)] FROM generate_series(0, 1) n": "division by zero",
	} {
		err := s.Read(t.Context(), Query{SQL: sql}, func(rows *Rows) { table.ReadSnapshot(rows.Columns, rows) })
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", sql, err, expected)
		}
		if _, after := readAll(t, s, "SELECT pg_backend_pid()"); string(after[0][0]) != string(before[0][0]) {
			t.Fatalf("%s: the connection was replaced", sql)
		}
	}
}
