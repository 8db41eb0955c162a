package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const historyHeader = "shop,product_id,variant_id,price,was,currency,stock,from,until\n"

func newHistoryFixture(t *testing.T) *fixture {
	f := newFixture(t)
	crawledAt := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	storetest.SeedCrawl(t, f.openStore(), "a.test", crawledAt, storetest.NewProduct("7", "Tea", "8"))

	return f
}

func TestHistoryImportReadsAmountsByDecimalSeparatorOfFile(t *testing.T) {
	for _, test := range []struct{ first, second, expected string }{
		{"1.349", "13,50", ",1349.00,"},
		{"1,349", "13.50", ",1349.00,"},
		{"1,349", "13,50", ",1.349,"},
		{"1.349", "13.50", ",1.349,"},
		{"1\u00a0349,00", "9", ",1349.00,"},
		{"1\u202f349", "9", ",1349.00,"},
		{"1'349.00", "9", ",1349.00,"},
		{"1.349e+03", "9", ",1349.00,"},
	} {
		f := newHistoryFixture(t)
		f.stdin = strings.ReplaceAll("#"+historyHeader, ",", ";") +
			"# a \"comment; or two\n" +
			"a.test;7;7;" + test.first + ";;EUR;in;2026-01-01;2026-01-02\n" +
			"a.test;7;7;" + test.second + ";;EUR;in;2026-02-01;2026-02-02\n"

		f.assertCommand("import history -", 0, "Added 2 rows")
		f.assertCommand("export history --format csv", 0, test.expected)
	}
}

func TestHistoryImportRejectsAmountThatFileLeavesAmbiguous(t *testing.T) {
	const row = "a.test;7;7;1.349;;EUR;in;2026-01-01;2026-01-02\n"

	f := newHistoryFixture(t)
	header := strings.ReplaceAll(historyHeader, ",", ";")

	for _, otherRows := range []string{"", "a.test;7;7;13,50;15.90;EUR;in;2026-02-01;2026-02-02\n"} {
		f.stdin = header + row + otherRows
		f.assertCommand("import history -", 1, `line 2: ambiguous price "1.349"`)
	}

	f.stdin = historyHeader + strings.ReplaceAll(row, ";", ",")
	f.assertCommand("import history -", 0)
	f.assertCommand("export history --format csv", 0, ",1.349,")
}

func TestHistoryRangeCanBeReplacedAndDeleted(t *testing.T) {
	const latestRow = "a.test,7,7,8.00,,EUR,in,2026-06-01T00:00:00Z,2026-06-01T00:00:00Z\n"

	f := newHistoryFixture(t)
	assertHistory := func(expectedRows string) {
		t.Helper()

		expected := strings.NewReplacer("until\n", "until,market\n", "Z\n", "Z,\n").Replace(historyHeader + expectedRows + latestRow)
		if diff := cmp.Diff(expected, f.assertCommand("export history --format csv", 0)); diff != "" {
			t.Error(diff)
		}
	}

	f.stdin = historyHeader + "a.test,7,7,1.35,,EUR,in,2026-01-01,2026-01-10\na.test,7,7,2,,EUR,in,2026-01-10,2026-01-20\n"
	f.assertCommand("import history -", 0)

	correctedRows := "a.test,7,7,13.50,,EUR,in,2026-01-01T00:00:00Z,2026-01-10T00:00:00Z\n" +
		"a.test,7,7,20.00,,EUR,in,2026-01-10T00:00:00Z,2026-01-20T00:00:00Z\n"
	f.stdin = historyHeader + correctedRows
	f.assertCommand("import history -", 1, "contradicts", "--replace")
	f.assertCommand("import history - --replace", 0, "Added 2 rows")
	f.assertCommand("import history - --replace", 0, "2 were already there")
	assertHistory(correctedRows)

	f.stdin = historyHeader + "a.test,7,7,9,,EUR,in,2026-01-01,2026-06-02\n"
	f.assertCommand("import history - --replace", 1, "contradicts")
	f.assertCommand("delete history a.test", 2, "--from")
	f.assertCommand("delete history a.test/ --from 2026-01-01 --until 2026-12-31", 2)
	f.assertCommand("delete history a.test --from 2026-12-31 --until 2026-01-01", 2, "before")
	f.assertCommand("delete history a.test/8 --from 2026-01-01 --until 2026-12-31", 1, "no such offer")
	assertHistory(correctedRows)

	f.assertCommand("delete history a.test/7 --from 2026-01-05 --until 2026-01-14", 0, "1 offer")
	assertHistory("a.test,7,7,13.50,,EUR,in,2026-01-01T00:00:00Z,2026-01-04T23:59:59Z\n" +
		"a.test,7,7,20.00,,EUR,in,2026-01-15T00:00:00Z,2026-01-20T00:00:00Z\n")

	f.assertCommand("delete history a.test --from 2026-01-01 --until 2026-12-31", 0, "1 offer")
	assertHistory("")
}
