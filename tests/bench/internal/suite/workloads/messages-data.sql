-- Two columns of about 100 bytes a row. Half of uneven's bytes are in a few values of 4 KB to 1 MB.
WITH drawn AS (SELECT i, md5(CAST(i AS VARCHAR)) AS token, hash(i) % 100000 AS lot FROM ids)
SELECT
    i AS id,
    token || repeat(' Log line text..', 4) || i % 1000 AS even,
    token || repeat(' Log line text..', CASE WHEN lot = 0 THEN 65536 WHEN lot <= 20 THEN 4096 WHEN lot <= 620 THEN 256 ELSE 1 END) || i % 1000 AS uneven
FROM drawn
