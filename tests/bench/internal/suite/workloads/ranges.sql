-- Joins of the table `numbers` with a tenth as many ranges.

-- name: point_in_range
SELECT count(*), sum(block) FROM numbers
JOIN (SELECT i AS block, i * 10 AS low, i * 10 + 7 AS high FROM range({rows} // 10) AS t(i)) AS r ON spread % {rows} >= low AND spread % {rows} < high;

-- name: overlap
SELECT count(*), count(block) FROM numbers
LEFT JOIN (SELECT i AS block, i * 10 AS low, i * 10 + i % 13 AS high FROM range({rows} // 10) AS t(i)) AS r ON spread % {rows} + k100 // 25 >= low AND spread % {rows} <= high;
