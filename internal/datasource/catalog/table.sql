-- The table that $2 names, with the columns that match any word; or the choices, if it names several equally well.
candidates AS (
	SELECT oid, rank() OVER (ORDER BY name = $2 DESC, $2 IN (relname, nspname || '.' || relname, format('%I.%I', nspname, relname)) DESC) AS place
	FROM readable
	WHERE lower(replace($2, '"', '')) IN (lower(replace(relname, '"', '')), lower(replace(nspname || '.' || relname, '"', '')))),
best AS (SELECT * FROM tables WHERE oid IN (SELECT oid FROM candidates WHERE place = 1)),
t AS (SELECT * FROM best WHERE (SELECT count(*) FROM best) = 1)
SELECT part, line FROM (
	SELECT 0, 0, 'choice', '- ' || heading FROM best WHERE NOT EXISTS (TABLE t)
	UNION ALL
	SELECT 0, 0, 'table', concat(heading, ': ' || comment) FROM t
	UNION ALL
	SELECT 1, attnum, 'column', concat('- ', quote_ident(attname), ' ', format_type(atttypid, atttypmod),
		' (domain of ' || format_type(nullif(y.typbasetype, 0), y.typtypmod) || ')', CASE WHEN attnotnull THEN ' not null' END,
		(SELECT ', one of ' || array_to_string((array_agg(quote_literal(enumlabel) ORDER BY enumsortorder))[:30], ', ')
			|| CASE WHEN count(*) > 30 THEN format(' and %s more', count(*) - 30) ELSE '' END
			FROM pg_enum WHERE enumtypid IN (y.oid, y.typelem, y.typbasetype)), ': ' || c.comment)
	FROM t JOIN columns c ON attrelid = t.oid JOIN pg_type y ON y.oid = atttypid
	WHERE has_column_privilege(attrelid, attnum, 'SELECT')
		AND (NOT EXISTS (TABLE words) OR EXISTS (SELECT FROM words WHERE strpos(lower(concat(attname, ' ', c.comment)), word) > 0))
	UNION ALL
	SELECT 2, strpos('pufc', contype::text), 'key', pg_get_constraintdef(k.oid, true) FROM t JOIN pg_constraint k ON conrelid = t.oid
	WHERE contype IN ('p', 'u', 'f', 'c') -- a foreign key has a copy for each partition that it points at
		AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = k.conrelid)
	UNION ALL
	SELECT 2, 2, 'key', 'UNIQUE INDEX ' || substring(pg_get_indexdef(indexrelid, 0, true) FROM ' USING \w+ (.*)') FROM t JOIN pg_index ON indrelid = t.oid
	WHERE indisunique AND indisvalid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND conindid = indexrelid AND contype <> 'f')
	UNION ALL
	SELECT 2, 5, 'key', 'PARTITION BY ' || pg_get_partkeydef(oid) FROM t WHERE relkind = 'p'
	UNION ALL
	SELECT 3, 0, 'reference', format('Referenced by %s: %s', r.name, pg_get_constraintdef(k.oid, true))
	FROM t JOIN pg_constraint k ON confrelid = t.oid JOIN readable r ON r.oid = conrelid WHERE conparentid = 0
) AS lines (section, n, part, line) ORDER BY section, n, line
