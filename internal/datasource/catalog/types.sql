-- The types with the OIDs in $1, and the types that those are built on.
WITH RECURSIVE types(oid, category, name, inner_oid) AS (
	SELECT 0::oid, '', ''::name, unnest($1::oid[])
	UNION
	SELECT t.oid,
		CASE WHEN t.typtype = 'b' AND t.typoutput = 'array_out'::regproc THEN 'a' ELSE t.typtype::text END,
		t.typname,
		CASE t.typtype
			WHEN 'd' THEN t.typbasetype
			WHEN 'r' THEN (SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid)
			-- pg_range has no rngmultitypid before Postgres 14.
			WHEN 'm' THEN (SELECT rngtypid FROM pg_range r WHERE to_jsonb(r) ->> 'rngmultitypid' = t.oid::text)
			ELSE t.typelem
		END
	FROM types, LATERAL (SELECT * FROM pg_type WHERE oid = types.inner_oid LIMIT 1) t
)
SELECT json_object_agg(oid, json_build_object('category', category, 'name', name, 'inner_oid', inner_oid::int8,
	'labels', (SELECT array_agg(enumlabel ORDER BY enumsortorder)::text FROM pg_enum WHERE enumtypid = types.oid)))
FROM types WHERE oid <> 0
