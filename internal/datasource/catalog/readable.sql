-- The common prefix of the catalog queries. $1 is the text to search for.
-- Nothing here locks a table, so a running migration does not block it.
WITH RECURSIVE readable AS (
	SELECT c.oid, c.relname, n.nspname, c.relkind, c.reltuples, c.relispartition, d.description AS comment,
		c.oid::regclass::text AS name -- as the login's SQL must write it
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't' AND n.nspname NOT IN ('pg_catalog', 'information_schema')
		AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')),
descendants (root, oid) AS (
	SELECT inhparent, inhrelid FROM pg_inherits
	UNION ALL
	SELECT root, inhrelid FROM descendants JOIN pg_inherits ON inhparent = oid),
parts AS ( -- autovacuum keeps no estimate for a partitioned table
	SELECT root AS oid, count(*) AS parts, sum(reltuples::float8) FILTER (WHERE reltuples >= 0) AS estimate
	FROM descendants JOIN pg_class USING (oid) WHERE relkind IN ('r', 'f') GROUP BY root),
sized AS NOT MATERIALIZED (
	SELECT t.*, parts, CASE WHEN relkind <> 'p' AND reltuples >= 0 THEN reltuples + coalesce(estimate, 0) ELSE estimate END::bigint AS estimate
	FROM readable t LEFT JOIN parts USING (oid)),
tables AS NOT MATERIALIZED (
	SELECT *, name || coalesce(' (' || nullif(concat_ws(', ',
			CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table' END,
			'about ' || estimate || ' rows',
			parts || CASE relkind WHEN 'p' THEN ' partitions' ELSE ' child tables' END,
			CASE WHEN row_security_active(oid) THEN 'row security may hide rows' END), '') || ')', '') AS heading
	FROM sized),
columns AS NOT MATERIALIZED (
	SELECT attrelid, attnum, attname, atttypid, atttypmod, attnotnull, d.description AS comment
	FROM pg_attribute LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (attrelid, 'pg_class'::regclass, attnum)
	WHERE attnum > 0 AND NOT attisdropped),
words AS (SELECT DISTINCT word FROM regexp_split_to_table(lower($1), '[\s,]+') word WHERE word <> '' LIMIT 10),
