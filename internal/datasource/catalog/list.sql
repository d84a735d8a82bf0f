-- The tables that match any word, best and then largest first. A parent stands for its partitions.
children AS (SELECT inhrelid FROM pg_inherits JOIN readable ON oid = inhparent),
listed AS (
	SELECT * FROM tables
	WHERE oid NOT IN (TABLE children) OR NOT relispartition AND EXISTS (TABLE words)),
hits AS (
	SELECT oid, word, CASE WHEN lower(relname) = word THEN 8 WHEN strpos(lower(name), word) > 0 THEN 6 ELSE 5 END AS weight, NULL::name AS attname
	FROM listed, words WHERE strpos(lower(concat(nspname, '.', relname, ' ', name, ' ', comment)), word) > 0
	UNION ALL
	SELECT attrelid, word, 4, attname FROM columns c, words
	WHERE attrelid IN (SELECT oid FROM listed) AND strpos(lower(concat(attname, ' ', c.comment)), word) > 0
		AND has_column_privilege(attrelid, attnum, 'SELECT')),
found AS (
	SELECT oid, count(DISTINCT word) * 10 + max(weight) AS score, string_agg(DISTINCT quote_ident(attname), ', ') AS names
	FROM hits GROUP BY oid),
matches AS (
	SELECT t.*, score, names FROM listed t LEFT JOIN found USING (oid) WHERE score IS NOT NULL OR NOT EXISTS (TABLE words)),
schemas AS (SELECT nspname, count(*) AS n FROM matches GROUP BY 1)
SELECT part, line FROM (
	SELECT 'schema', 0, format('%s schemas: ', count(*)) || string_agg(format('%I (%s)', nspname, n), ', ' ORDER BY n DESC, nspname)
	FROM schemas HAVING count(*) > 1
	UNION ALL
	SELECT 'table', row_number() OVER (ORDER BY score DESC, estimate DESC NULLS LAST, name),
		concat('- ', heading, ': ' || left(comment, 160), CASE WHEN length(comment) > 160 THEN '…' END, '. Matching columns: ' || names)
	FROM matches
) AS lines (part, n, line) ORDER BY n
