-- Writes trips.csv: a thousand made-up taxi trips. Run it from the project's root.
COPY (
    SELECT TIMESTAMP '2025-03-01' + INTERVAL (i * 43 + a % 40) MINUTE AS pickup,
           ['Lima', 'Oslo', 'Oslo', 'Pune', 'Pune', 'Pune', 'Accra'][a % 7 + 1] AS city,
           1 + b % 4 * (a % 3 // 2) AS passengers,
           distance,
           round(3 + distance * (1.6 + a % 7 / 10), 2) AS fare,
           CASE WHEN b % 3 = 0 THEN 0 ELSE round(distance * (b % 5) / 10, 2) END AS tip,
           CASE WHEN b % 50 = 0 THEN NULL WHEN b % 3 = 0 THEN 'cash' ELSE 'card' END AS payment
    FROM (
        SELECT i, (i * i * 7919 + i * 31) % 10007 AS a, (i * i * i * 613 + 17) % 9973 AS b, round(0.5 + b * b / 6e6, 1) AS distance
        FROM range(1000) r(i)
    )
) TO 'examples/trips.csv';
