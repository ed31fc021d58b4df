-- Ordinary numbers of one width, so that sums of each type read the same bytes.
SELECT
    CAST(hash(i, 1) % 100 AS INTEGER) AS k100,
    CAST(hash(i, 2) % 1073741824 AS INTEGER) AS spread,
    CAST(hash(i, 3) >> 11 AS BIGINT) AS whole,
    (hash(i, 4) >> 11) / 9007199254740992 * 1000 AS fraction
FROM ids
