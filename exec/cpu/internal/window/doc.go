// Package window runs plan.Window.
//
// The rows are sorted by partition and order, and are then known by their position. Results are computed
// for a span of consecutive positions at a time, so they are streamed, and one long partition is still
// shared among workers.
//
// The frame rules (span.go) and the functions (functions.go) work on positions alone, and ask a store
// about the rows there. There are two stores:
//
//   - inMemory sorts rows that fit in memory. It also has the algorithm of each aggregate, as a cursor
//     that can start at any frame and is quick while frames move forward.
//   - paged reads one partition, of any size, from a sorted file. A page is one batch of that file. A
//     first pass summarises each page: its peer groups, its values that are not NULL, their sum and their
//     extreme. Only the pages in which frames start or end are then read, and the summaries stand for
//     those between. Aggregates other than sums run in memory, on an excerpt of their one column. A
//     quantile, a list or a DISTINCT count has no summary, so its excerpt holds all of a frame.
//
// Rows that are numbered only to find quantiles are not sorted, but selected (ranks.go). Where partitions are
// few, neither are those that are read only for a partition's first or last value (ends.go).
package window
