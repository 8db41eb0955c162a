package db

import "testing"

func TestTranslateQuery(t *testing.T) {
	tests := []struct {
		dialect         *dialect
		query, expected string
	}{
		{sqliteDialect, `SELECT a FROM t WHERE a > ? LIMIT ?`, `SELECT a FROM t WHERE a > ? LIMIT CAST(? AS INTEGER)`},
		{sqliteDialect, `SELECT a FROM t LIMIT ?12 OFFSET ?1`, `SELECT a FROM t LIMIT CAST(?12 AS INTEGER) OFFSET ?1`},
		{sqliteDialect, `SELECT a FROM t LIMIT 1`, `SELECT a FROM t LIMIT 1`},
		{postgresDialect, `SELECT a FROM t WHERE a {in numbers} LIMIT ?`, `SELECT a FROM t WHERE a = ANY($1::bigint[]) LIMIT $2`},
		{postgresDialect, `SELECT a FROM t LIMIT ?12 OFFSET ?1`, `SELECT a FROM t LIMIT $12 OFFSET $1`},
	}

	for _, test := range tests {
		if actual := test.dialect.translateQuery(test.query); actual != test.expected {
			t.Errorf("translateQuery(%q) = %q, expected %q", test.query, actual, test.expected)
		}
	}
}
