-- Reshaping, time zones, JSON and lambdas, over visits-data.sql.

-- name: pivot
SELECT * FROM (PIVOT visits ON channel IN ('app', 'mail', 'partner', 'phone', 'shop', 'web') USING sum(q1) GROUP BY city) AS p;

-- name: unpivot
SELECT quarter, count(*), sum(sales) FROM (UNPIVOT visits ON q1, q2 INTO NAME quarter VALUE sales) AS u GROUP BY quarter;

-- name: sample_rows
SELECT count(*), count(q1) FROM (FROM visits USING SAMPLE 1000 ROWS) AS s;

-- name: time_zone
SELECT hour(seen AT TIME ZONE 'Europe/Oslo') AS local_hour, count(*) FROM visits GROUP BY local_hour;
