-- Other queries of the shapes in operators.sql, with other types, keys and selectivities, so that a
-- path which is fast only for those shows.

-- name: filter_or
SELECT count(*), sum(price) FROM events WHERE tiny BETWEEN -3 AND 40 OR (v IS NULL AND NOT flag) OR k100 IN (3, 17, 58, 91);

-- name: filter_computed
SELECT count(*), min(kbig) FROM events WHERE v % 7 = 3 AND price * 1.2 > 500 AND year(sold) = 2019;

-- name: filter_tags
SELECT count(*), max(sold) FROM events WHERE tag IN ('tag-1', 'tag-77', 'tag-512') OR tag LIKE '%99_';

-- name: like_pieces
SELECT count(*) FROM events WHERE url LIKE '/item/_a%3c%/view';

-- name: like_any_case
SELECT count(*) FROM events WHERE url ILIKE '%A7F%' AND url NOT LIKE '%00%';

-- name: string_functions
SELECT sum(length(url)), count(*) FILTER (substr(url, 7, 2) = 'ab'), max(upper(right(url, 9))) FROM events;

-- name: group_two_keys
SELECT flag, k100, count(v), sum(CASE WHEN tiny > 0 THEN price ELSE 0 END), max(kbig) FROM events GROUP BY ALL ORDER BY ALL;

-- name: group_months
SELECT date_trunc('month', sold) AS m, count(*), avg(v), min(price) FROM events GROUP BY m ORDER BY m;

-- name: group_floats
SELECT tag, sum(x), avg(x * v), stddev(x) FROM events WHERE x < 2 GROUP BY tag ORDER BY tag;

-- name: group_string_extremes
SELECT k100, min(url), max(tag) FROM events GROUP BY k100 ORDER BY k100;

-- name: group_tag_and_day
SELECT count(*), sum(n * n), max(p) FROM (SELECT count(*) AS n, sum(price) AS p FROM events GROUP BY tag, sold) AS g;

-- name: group_wide_key
SELECT count(*), sum(n * n), sum(t) FROM (SELECT count(*) AS n, min(tiny) AS t FROM events GROUP BY kbig, flag, k100 % 3) AS g;

-- name: group_by_float
SELECT count(*), sum(n * n) FROM (SELECT count(*) AS n FROM events GROUP BY round(x, 6)) AS g;

-- name: group_prefix
SELECT substr(url, 7, 4) AS p, count(*) AS n, sum(v) FROM events GROUP BY p ORDER BY n DESC, p LIMIT 10;

-- name: group_skewed
SELECT count(*), sum(n % 1009), max(n) FROM (SELECT count(*) AS n, sum(v) FROM events GROUP BY CASE WHEN k100 < 90 THEN 0 ELSE kbig END) AS g;

-- name: group_having
SELECT kmid, sum(price) AS p FROM events WHERE flag GROUP BY kmid HAVING count(*) > 60 ORDER BY p DESC, kmid LIMIT 20;

-- name: distinct_whole
SELECT count(DISTINCT kbig) FROM events;

-- name: distinct_strings
SELECT k100, count(DISTINCT url) FROM events GROUP BY k100 ORDER BY k100;

-- name: distinct_several
SELECT tiny, count(DISTINCT sold), count(DISTINCT tag), sum(v) FROM events GROUP BY tiny ORDER BY tiny;

-- name: distinct_rows
SELECT count(*), sum(k100) FROM (SELECT DISTINCT k100, sold, flag FROM events) AS d;

-- name: medians
SELECT k100, median(price) FROM events GROUP BY k100 ORDER BY k100;

-- name: top_floats
SELECT id, x FROM events ORDER BY x, id LIMIT 10;

-- name: top_strings
SELECT id, url FROM events WHERE flag ORDER BY url DESC, id LIMIT 50;

-- name: top_ties
SELECT id, tag, price FROM events ORDER BY tiny, sold DESC, id LIMIT 1000 OFFSET 5000;

-- name: top_last_rows
SELECT * FROM events ORDER BY id DESC LIMIT 20;

-- name: sort_floats
SELECT sum(n % 1009 * k100) FROM (SELECT k100, row_number() OVER (ORDER BY x, id) AS n FROM events) AS s;

-- name: sort_strings
SELECT sum(n % 1009 * k100) FROM (SELECT k100, row_number() OVER (ORDER BY url, id) AS n FROM events) AS s;

-- name: sort_nulls
SELECT sum(n % 1009 * k100) FROM (SELECT k100, row_number() OVER (ORDER BY v DESC NULLS FIRST, price, id) AS n FROM events) AS s;

-- name: window_moving
SELECT sum(s % 1009), sum(m % 1009)
FROM (SELECT sum(v) OVER w AS s, max(v) OVER w AS m FROM events
      WINDOW w AS (PARTITION BY k100 ORDER BY id ROWS BETWEEN 20 PRECEDING AND 5 FOLLOWING)) AS t;

-- name: window_lag
SELECT sum(abs(v - before)), count(after)
FROM (SELECT v, lag(v) OVER w AS before, lead(sold, 2) OVER w AS after FROM events WINDOW w AS (PARTITION BY kmid ORDER BY id)) AS t;

-- name: window_whole
SELECT count(*) FROM (SELECT price, avg(price) OVER (PARTITION BY tag) AS mean FROM events) AS t WHERE price > 1.5 * mean;

-- name: window_best
SELECT count(*), sum(id % 1009) FROM events WHERE id IN
    (SELECT id FROM events QUALIFY row_number() OVER (PARTITION BY kmid ORDER BY price DESC, id) <= 3);

-- name: join_dense
SELECT count(*), sum(b.price) FROM events AS a JOIN events AS b ON a.kmid = b.id WHERE a.flag AND b.tiny > 0;

-- name: join_sparse
SELECT count(*), sum(a.k100 - b.k100) FROM events AS a JOIN events AS b ON a.kbig = b.kbig WHERE a.tiny < 0 AND b.k100 < 20;

-- name: join_strings
SELECT count(*) FROM events AS a WHERE NOT EXISTS (SELECT 1 FROM events AS b WHERE b.url = a.url AND b.k100 = 7);

-- name: set_except
SELECT count(*) FROM (SELECT kbig FROM events WHERE flag EXCEPT SELECT kbig FROM events WHERE tiny < 0) AS e;
