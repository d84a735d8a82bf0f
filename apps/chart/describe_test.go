package chart

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

const messySchema = `
CREATE SCHEMA "Sales EU"; CREATE SCHEMA archive; CREATE SCHEMA hidden;
CREATE TYPE plan AS ENUM ('free', 'pro', 'it''s big');
CREATE TABLE customers (id int PRIMARY KEY, email text, plan plan NOT NULL, gone int);
ALTER TABLE customers DROP gone;
CREATE UNIQUE INDEX ON customers (lower(email));
COMMENT ON TABLE customers IS E'Who pays.\nOne row each.';
CREATE TABLE events (day int PRIMARY KEY, customer int REFERENCES customers) PARTITION BY LIST (day);
CREATE TABLE "Sales EU"."Order ""Items""" ("Net €" numeric(9, 2), "select" int REFERENCES events);
COMMENT ON COLUMN "Sales EU"."Order ""Items"""."Net €" IS 'Revenue after tax';
CREATE TABLE "Sales EU".refunds (); CREATE TABLE archive.refunds (); CREATE TABLE hidden.salaries (revenue int);
CREATE VIEW paying AS SELECT id FROM customers;
ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
DO $$ BEGIN
	FOR i IN 1..20 LOOP EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES IN (%1$s)', i); END LOOP;
	FOR i IN 1..400 LOOP EXECUTE format('CREATE TABLE archive.nightly_snapshot_%s (n int)', i); END LOOP;
	EXECUTE (SELECT format('CREATE TABLE wide (%s, PRIMARY KEY (answer_1))',
	string_agg('answer_' || i || ' int', ',')) FROM generate_series(1, 1000) i);
END $$;
INSERT INTO events SELECT generate_series(1, 20);
ANALYZE events;`

func TestDescribeMessySchema(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	execScript(t, admin, messySchema)
	reader := createLogin(t, admin, "reader", datasource.Grants("ROLE_", "public")+datasource.Grants("ROLE_",
		"Sales EU")+datasource.Grants("ROLE_", "archive"))
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_SOURCE_SHOP": reader}, App)
	s.Call("describe_data", describeInput{Source: datasource.BuiltinName})
	for in, expected := range map[describeInput][]string{
		{Source: "shop"}: {"3 schemas: archive (401), public (4)",
			"- events (about 20 rows, 20 partitions)", "more tables left out"},
		{Search: "REVENUE net"}: {`- "Sales EU"."Order ""Items""". Matching columns: "Net €"`},
		{Search: "pay"}:         {"- paying (view)\n- customers (row security may hide rows): Who pays. One row each."},
		{Table: "public.customers"}: {"- plan plan not null, one of 'free', 'pro', 'it''s big'\nPRIMARY KEY (id)",
			"UNIQUE INDEX (lower(email))", "Referenced by events: FOREIGN KEY (customer)"},
		{Table: `"Sales EU"."Order ""Items"""`}: {`- "Net €" numeric(9,2): Revenue after tax`,
			`FOREIGN KEY ("select") REFERENCES events(day)`},
		{Table: `order "items"`}:        {`- "select" integer`},
		{Table: "events"}:               {"PARTITION BY LIST (day)"},
		{Table: "refunds"}:              {"Several tables", `- "Sales EU".refunds`, "- archive.refunds"},
		{Table: "wide"}:                 {"more columns left out", "PRIMARY KEY (answer_1)", "Give search"},
		{Table: "wide", Search: "_999"}: {"wide\n- answer_999 integer\nPRIMARY"},
	} {
		text := s.Call("describe_data", in).Says(expected...).Text
		if len(text) > 14_000 || strings.Contains(text, "events_") || strings.Contains(text, "salaries") {
			t.Errorf("%v shows too much:\n%s", in, text)
		}
	}
	s.Refuses("describe_data", describeInput{Table: "customer"}, "no table", "- customers")
}
