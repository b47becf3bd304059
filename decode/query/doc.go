// Package query finds the rows that a filter matches, and what can be skipped on the way.
//
// Parse needs no file. Bind then looks the columns up in a schema, and turns each comparison into
// the Set of values for which it is true. A Matcher tests decoded values against those sets.
//
// Skipping decompresses nothing. One judge serves everybody who skips, and a policy tells it what
// that somebody goes by. pqfs's own policy never skips a match: it takes only the statistics that
// package trust has proved for the writer. The policies of other readers say what those do, right
// or wrong.
package query
