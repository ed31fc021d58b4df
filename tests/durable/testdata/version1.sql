-- Made version1.gsql, which every later release must open whole. It has every type, encoding and kind of record.

BEGIN;
CREATE SCHEMA other;
CREATE SEQUENCE other.tickets START 10 INCREMENT 5;
CREATE TYPE level AS ENUM ('low', 'it''s mid', 'high');
CREATE TYPE other.point AS STRUCT(x DOUBLE, y level);
CREATE MACRO other.plus(a, b := 1) AS a + b;
CREATE MACRO upto(n) AS TABLE FROM range(n);

-- Enough rows for a segment file.
CREATE TABLE stored AS SELECT
  i AS counter,
  (i // 100)::INTEGER AS runs,
  CASE WHEN i % 11 > 0 THEN i % 3 = 0 END AS flag,
  (i * 37 % 256 - 128)::TINYINT AS tiny,
  (i * i % 900 - 450)::SMALLINT AS small,
  CASE i WHEN 7 THEN -9223372036854775808 WHEN 8 THEN 9223372036854775807 ELSE i % 2 END::BIGINT AS wide,
  (255 - i % 3)::UTINYINT AS utiny,
  (65535 - i % 3)::USMALLINT AS usmall,
  (4294967295 - i % 3)::UINTEGER AS uint,
  (18446744073709551615 - i % 3)::UBIGINT AS ubig,
  ('f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1' || i % 10)::UUID AS id,
  ['low', 'it''s mid', 'high'][i % 3 + 1]::level AS label,
  {'x': i % 2, 'y': 'low'}::other.point AS place,
  (i // 64)::HUGEINT * 1000000000000000000000000 AS huge,
  (i % 100 / 4)::FLOAT AS single,
  i % 100 / 100 AS cents,
  CASE i WHEN 0 THEN 'nan'::DOUBLE WHEN 2 THEN '-inf'::DOUBLE WHEN 3 THEN '-0.0'::DOUBLE ELSE (i // 16) / 7 END AS sevenths,
  (i % 50)::DECIMAL(9, 2) AS price,
  (i // 64)::DECIMAL(38, 20) AS exact,
  CASE WHEN i % 13 > 0 THEN ['fig', 'pear', '', 'ørret'][i % 4 + 1] END AS coded,
  'the order number ' || i || ' has been sent' AS phrase,
  (i % 9)::VARCHAR::BLOB || '\x00\xFF'::BLOB AS bytes,
  DATE '1969-12-01' + (i // 10)::INTEGER AS "day",
  TIME '00:00:01' + INTERVAL (i) SECOND AS clock,
  ('01:02:03.00000000' || i % 10)::TIME_NS AS clock_ns,
  TIMESTAMP '2024-02-28 23:00:00' + INTERVAL (i) MINUTE AS moment,
  ('2024-01-01 00:00:00.00000000' || i % 10)::TIMESTAMP_NS AS moment_ns,
  TIMESTAMPTZ '2024-03-31 00:30:00+00' + INTERVAL (i) SECOND AS zoned,
  ('2024-01-01 00:00:00.00000000' || i % 10 || '+02')::TIMESTAMPTZ_NS AS zoned_ns,
  INTERVAL (i % 3) MONTH + INTERVAL (i % 5) DAY + INTERVAL (i % 2) SECOND AS span,
  ('{"n": ' || i % 5 || '}')::JSON AS document,
  CASE WHEN i % 7 > 0 THEN range(i % 4) END AS list,
  [i % 2, NULL]::INTEGER[2] AS pair,
  {'n': i % 3, 'two words': ['a', NULL]} AS record,
  row(i % 2, 'x') AS unnamed,
  MAP {'k': i % 3} AS lookup,
  NULL::INTEGER AS missing
FROM range(2100) r(i);

-- Few enough to be kept in the catalog.
CREATE TABLE inline AS FROM stored WHERE counter < 15;
CREATE TABLE empty AS FROM stored LIMIT 0;

DELETE FROM stored WHERE counter % 500 = 9;
UPDATE stored SET phrase = 'changed', list = [9] WHERE counter IN (20, 2000);
INSERT INTO stored (counter, coded) VALUES (5000, 'kiwi');

CREATE TABLE other.rules (
  id INTEGER PRIMARY KEY, name VARCHAR NOT NULL DEFAULT 'none', qty INTEGER CHECK (qty >= 0), twice INTEGER AS (qty * 2),
  serial BIGINT DEFAULT nextval('other.tickets'), UNIQUE (name, qty));
CREATE UNIQUE INDEX by_serial ON other.rules (serial);
CREATE INDEX by_name ON other.rules (name);
COMMENT ON TABLE other.rules IS 'a table';
COMMENT ON COLUMN other.rules.qty IS 'a column';
INSERT INTO other.rules (id, qty) VALUES (1, 4), (2, 5);
CREATE VIEW other.total (n) AS SELECT sum(twice) FROM rules;
COMMIT;
