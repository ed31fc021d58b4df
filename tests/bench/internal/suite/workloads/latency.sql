-- Small queries, over operators-data.sql at 1,000 rows.

-- name: constant
SELECT 1;

-- name: point
SELECT v, url FROM events WHERE id = 500;

-- name: filter
SELECT count(*), sum(v) FROM events WHERE x > 0.25 AND flag;

-- name: group
SELECT k100, count(*), sum(price) FROM events GROUP BY k100 ORDER BY k100;

-- name: top_n
SELECT id, v FROM events ORDER BY v DESC, id LIMIT 10;

-- name: join
SELECT count(*), sum(b.v) FROM events AS a JOIN events AS b ON a.k100 = b.id WHERE a.flag;
