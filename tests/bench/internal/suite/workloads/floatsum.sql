-- Each exact float sum beside an integer sum of the same shape, over numbers-data.sql.

-- name: total_integer
SELECT sum(whole) FROM numbers WHERE k100 <> 7;

-- name: total_float
SELECT sum(fraction) FROM numbers WHERE k100 <> 7;

-- name: few_groups_integer
SELECT k100, sum(whole) FROM numbers GROUP BY k100;

-- name: few_groups_float
SELECT k100, sum(fraction) FROM numbers GROUP BY k100;

-- name: many_groups_integer
SELECT min(s), max(s) FROM (SELECT sum(whole) AS s FROM numbers GROUP BY spread % 1000000) AS g;

-- name: many_groups_float
SELECT min(s), max(s) FROM (SELECT sum(fraction) AS s FROM numbers GROUP BY spread % 1000000) AS g;
