-- Each runs on both columns of the table `messages`.

-- name: like
SELECT count(*) FROM messages WHERE {column} LIKE '%..77%';

-- name: regexp
SELECT count(*) FROM messages WHERE regexp_matches({column}, 't\.\.7+$');

-- name: length
SELECT sum(length({column})) FROM messages;

-- name: lower
SELECT count(*), sum(length(lower({column}))) FROM messages;

-- name: distinct
SELECT count(DISTINCT substr({column}, 30)) FROM messages;
