-- Reshaping, time zones, JSON and lambdas, over visits-data.sql.

-- name: pivot
SELECT * FROM (PIVOT visits ON channel IN ('app', 'mail', 'partner', 'phone', 'shop', 'web') USING sum(q1) GROUP BY city) AS p;

-- name: unpivot
SELECT quarter, count(*), sum(sales) FROM (UNPIVOT visits ON q1, q2 INTO NAME quarter VALUE sales) AS u GROUP BY quarter;

-- name: sample_rows
SELECT count(*), count(q1) FROM (FROM visits USING SAMPLE 1000 ROWS) AS s;

-- name: time_zone
SELECT hour(seen AT TIME ZONE 'Europe/Oslo') AS local_hour, count(*) FROM visits GROUP BY local_hour;

-- name: json_extract
SELECT props->>'plan' AS plan, count(*), sum(CAST(props->>'$.device.width' AS INTEGER)), sum(CAST(props->>'seats' AS INTEGER)) FROM visits GROUP BY plan;

-- name: list_transform
SELECT sum(list_transform(scores, lambda x: x * 2 + q1)[1]), sum(len(list_filter(scores, lambda x: x > q1))) FROM visits;
