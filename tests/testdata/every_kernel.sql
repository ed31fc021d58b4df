-- A small workload that launches every kernel and includes every header. Statements end at a semicolon
-- that ends a line. The sanitizers run it on a card, and CI compiles what it needs for each architecture.

CREATE TABLE t AS SELECT i, (i * 7919) % 2100 AS shuffled, nullif(i % 7, 3) AS k, i * 1000000007 AS far, i / 8 AS x,
  'word ' || (i % 5)::VARCHAR AS word, 'a longer string, number ' || ((i * 31) % 2100)::VARCHAR AS line,
  CASE WHEN i % 4 <> 1 THEN [i, nullif(i % 3, 0)] END AS list, {'n': i, 'deep': [[i], []]} AS record
FROM range(2100) r(i);
CREATE TABLE few AS SELECT * FROM t WHERE i < 40;
CREATE TABLE large AS SELECT i, (i * 7919) % 101 AS k, 'entry ' || (i % 600)::VARCHAR AS word FROM range(16500) r(i);

-- Filters, projections and the conversion to rows.
SELECT i, word, line, list, record FROM t WHERE shuffled % 3 = 0;
SELECT i * 2, hash(i) FROM range(1000) r(i);
SELECT i, k + 1, word FROM large WHERE k > 10;
SELECT upper(left(line, k)) || x::VARCHAR || far::VARCHAR, lpad(substring(line, 3, k), 9, '*'), (DATE '2024-01-31' + to_months(k::INTEGER))::VARCHAR FROM t;
SELECT TRY_CAST(right(line, 2) AS INTEGER), TRY_CAST(right(line, 3) AS DOUBLE), TRY_CAST(line AS TIMESTAMP), TRY_CAST(line AS BLOB) IS NULL,
  round(x, 1), x::DECIMAL(9,2), line LIKE '%n_mber%1', far IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 1000000007) FROM t;
SELECT count(*) FROM large WHERE word LIKE '%1_';
SELECT regexp_extract(line, '(\w+) (\d+)', 2), regexp_replace(line, '[a-f]{2}\b', '<\0>', 'g'), repeat(line, 1 + (i % 32 = 0)::INTEGER * 200) ILIKE '%7É%'
  FROM t WHERE regexp_matches(line, '[1-5]$');
SELECT count(*), min(strpos(long, '7')), max(right(long, 3)) FROM (SELECT lower(repeat(line || 'É', 1 + (i % 32 = 0)::INTEGER * 40)) AS long FROM few) GROUP BY long;
SELECT list[k:], list_position(list, k), array_to_string(list, word), levenshtein(line, word), jaro_winkler_similarity(line, word) FROM few;
SELECT regexp_extract_all(line, '(\d)|e', 1), string_split_regex(line, '\s*') FROM t;
SELECT strftime(make_timestamp(far * 999), '%c %a %-d %B %z'), md5(line), sha1(line), sha256(repeat(line, k)), unhex(hex(far)), hex(line),
  url_decode(url_encode(line)), base64(encode(line)) FROM few;
SELECT try_strptime('2024-02-' || i, '%x'), ('{"a": [' || x || ', {"b\n": 1e' || i || '}]}')->>'$.a' FROM few;
SELECT count(*), max(i) FROM (SELECT i FROM range(1100000) r(i) WHERE i % 1000 = 7 LIMIT 2000000);
SELECT 1 // (i - 1000) FROM t;

-- Lists and structs.
SELECT i, unnest(list), unnest(record.deep) FROM few;
SELECT CASE WHEN k > 2 THEN [k, i] ELSE list END, list::TINYINT[], list[k] FROM few;
SELECT string_split(line, ' '), string_split(word, left(line, k)) FROM few;
SELECT k, string_agg(line, ', ' ORDER BY shuffled), list(word ORDER BY i) FILTER (x > 9), count(*) FROM t GROUP BY k;
(SELECT i, k, word, line, list, record FROM t LIMIT 70 OFFSET 3) UNION ALL SELECT i, k, word, line, list, record FROM few ORDER BY 1;

-- Groups: dense, marked, packed and compared keys, in shared and in global memory.
SELECT k, count(*), sum(i), min(x), max(far), sum(x) FROM t GROUP BY k;
SELECT DISTINCT k, word FROM t;
SELECT k * 1000000007, sum(i), max(line) FROM t GROUP BY 1;
SELECT line, count(*), sum(far) FROM t GROUP BY line;

-- Joins: a bitmap, a direct array with and without repeats, a hash table, and every pair.
SELECT line, (SELECT max(word) FROM few WHERE few.i = t.shuffled) FROM t;
SELECT i FROM t WHERE shuffled IN (SELECT i * 2 FROM few);
SELECT t.i, few.word FROM t JOIN few ON t.shuffled = few.i;
SELECT t.i, few.i FROM t FULL JOIN few ON t.shuffled = few.k;
SELECT t.i, few.i FROM t JOIN few ON t.line = few.line;
SELECT i FROM few WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.far = few.far AND t.shuffled > few.i * 40);
SELECT count(*) FROM few a, few b WHERE a.x < b.x;

-- Sorts.
SELECT i FROM t ORDER BY k DESC, line, x;
SELECT i FROM t ORDER BY k, x DESC, far;
SELECT i FROM t ORDER BY shuffled LIMIT 5;
SELECT i FROM large ORDER BY k, i;
SELECT i FROM t ORDER BY left(line, 5 + k);

-- Time zones, UUIDs and ENUMs.
SET TimeZone = 'Europe/Oslo';
SELECT (to_timestamp(i * 9000000) + INTERVAL '1 month 1 day')::VARCHAR, to_timestamp(i) AT TIME ZONE if(i < 9, 'Asia/Tokyo', 'UTC+3'),
  lpad(i::VARCHAR, 32, 'f')::UUID::VARCHAR, TRY_CAST((i % 3)::VARCHAR AS ENUM('2', '1'))::VARCHAR FROM few;
RESET TimeZone;

-- Windows.
SELECT i, rank() OVER w, dense_rank() OVER w, sum(far) OVER w, sum(x) OVER w, max(x) OVER w, lag(k IGNORE NULLS) OVER w
FROM t WINDOW w AS (PARTITION BY word ORDER BY shuffled // 3);
SELECT i, count(k) OVER w, min(x) OVER w, max(line) OVER w FROM t WINDOW w AS (ORDER BY shuffled RANGE BETWEEN 200 PRECEDING AND 3 FOLLOWING);

-- Parquet's codecs, encodings and checksums.
SELECT * FROM '../catalog/testdata/writers/duckdb-long-pages.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-lz4.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-types-dictionary.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-byte-stream-split-v1.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-delta-integers-v2.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-delta-lengths-v1.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-delta-prefixes-v2.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-rle-v2.parquet';
SELECT * FROM '../catalog/testdata/writers/pyarrow-dictionary-then-plain-v1.parquet';

-- A database's chunks.
CREATE TABLE stored.packed AS SELECT i, i // 50 * 7919 % 100003 AS runs, nullif(i % 700, 3) / 10 AS price, to_days(i::INTEGER) AS span,
  'city ' || i % 9 AS city, 'the river runs under bridge ' || i AS note, unhex(md5(i::VARCHAR)) AS noise FROM range(4500) AS r(i);
SELECT * FROM stored.packed;

SELECT count(*), sum(a.i - b.i) FROM range(300) a(i) JOIN range(200) b(i) ON a.i > b.i * 7 % 200 AND a.i <= b.i * 7 % 200 + 3;
-- An input that is split through host memory.
SET gpu_memory_limit = '400KB';
SELECT i, row_number() OVER (PARTITION BY k ORDER BY i DESC) FROM large;
SET gpu_memory_limit = '400KB';
SELECT k, md5(string_agg(word ORDER BY i DESC)), sum(i) FROM large GROUP BY k;
