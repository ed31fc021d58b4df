-- Queries whose kernels do what those of the cub suite do. Run them with -trace to see the kernels' times.

-- name: select_half
SELECT count(*), sum(whole) FROM (SELECT whole FROM numbers WHERE whole & 1 = 1 LIMIT 4000000000) AS kept;

-- name: sort_32_bit_keys
SELECT sum(r % 1009) FROM (SELECT rank() OVER (ORDER BY whole % 4294967296) AS r FROM numbers) AS ranked;

-- name: sort_64_bit_keys
SELECT sum(r % 1009) FROM (SELECT rank() OVER (ORDER BY whole * 1024 + spread % 1024) AS r FROM numbers) AS ranked;

-- name: scan_by_key
SELECT sum(s % 1009)
FROM (SELECT sum(whole >> 20) OVER (PARTITION BY spread % 1000000 ORDER BY k100) AS s FROM numbers) AS summed;
