-- The table behind dialect.sql: visits to a site, with their properties as JSON text.
SELECT
    i AS id,
    CAST(hash(i, 1) % 1000 AS INTEGER) AS city,
    ['web', 'app', 'mail', 'shop', 'phone', 'partner'][CAST(hash(i, 2) % 6 AS INTEGER) + 1] AS channel,
    to_timestamp(1577836800 + hash(i, 3) % 189216000) AS seen,
    '{"user": ' || hash(i, 4) % 1000000 || ', "plan": "' || ['free', 'pro', 'team'][CAST(hash(i, 5) % 3 AS INTEGER) + 1]
        || '", "device": {"os": "os-' || hash(i, 6) % 20 || '", "width": ' || hash(i, 7) % 4000
        || '}, "tags": ["a", "b"], "seats": ' || hash(i, 8) % 50 || '}' AS props,
    list_transform(range(CAST(hash(i, 9) % 8 AS BIGINT)), lambda n: CAST(hash(i, n) % 1000 AS INTEGER)) AS scores,
    CAST(hash(i, 10) % 1000 AS INTEGER) AS q1,
    CASE WHEN hash(i, 11) % 10 > 0 THEN CAST(hash(i, 12) % 1000 AS INTEGER) END AS q2
FROM ids
