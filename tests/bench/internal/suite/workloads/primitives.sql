-- Queries whose kernels do what those of the cub suite do. Run them with -trace to see the kernels' times.

-- name: select_half
SELECT count(*), sum(whole) FROM (SELECT whole FROM numbers WHERE whole & 1 = 1 LIMIT 4000000000) AS kept;

-- name: sort_32_bit_keys
SELECT sum(r % 1009) FROM (SELECT rank() OVER (ORDER BY whole % 4294967296) AS r FROM numbers) AS ranked;
