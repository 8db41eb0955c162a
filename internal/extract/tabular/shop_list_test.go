package tabular_test

import (
	"archive/zip"
	"io"
	"strings"
	"testing"
)

func TestReadShopListDropsNoRow(t *testing.T) {
	for text, expected := range map[string]string{
		"shop,note\na.test,\"Best\" beans\nb.test,!\n":           `a.test"Best" beans b.test!`,
		"shop,note\na.test,\"Best\nb.test,!\nc.test,12\"\n":      `a.test"Best b.test! c.test12"`,
		"shop,note\na.test,\"Best\nb.test,\"x, \"\"y\"\"\"\n":    `a.test"Best b.testx, "y"`,
		"shop,note\na.test,\"see\nx.test\nor, not\"\nb.test,!\n": "a.testsee\nx.test\nor, not b.test!",
		"name,shop\n\"Alpha\nLtd\",a.test\nBeta,b.test\n":        "a.test b.test",
		"12\" Pizza;a.test\n":                                    "a.test",
		"a.test # good, \"cheap\nb.test\n":                       "a.test b.test",
		"  # good,\"cheap\na.test\nb.test # 12\"\n":              "a.test b.test",
		"name,shop\n#1 Coffee,b.test\n# Tea, later\nC,c.test\n":  "b.test c.test",
		"#1 Coffee,b.test\nC,c.test\n":                           "b.test c.test",
		"#1 Coffee,b.test\n":                                     "b.test",
		"# from, x.test\n#y.test\na.test\n":                      "a.test",
		"# shop,note\n# shops, mostly mine\na.test,!\n":          "a.test!",
		"# from,x.test\nname,shop\nA,a.test\n":                   "a.test",
		"#,shop,note\n1,a.test,!\n":                              "a.test!",
		"#laden;note\na.test;!\n":                                "a.test!",
		"# shop,note\nshop,other\na.test,!\n":                    "a.test",
		"shop,note\na.test,!\x00\nb.test\rc.test\n":              "a.test! b.test c.test",
		"Dr.Bean,a.test\nBeta,b.test\n":                          "a.test b.test",
	} {
		if got := formatShopList(text); got != expected {
			t.Errorf("%q: got %q, expected %q", text, got, expected)
		}
	}
}

func TestReadShopListRejectsOnlyRowWithTwoNames(t *testing.T) {
	for _, firstLines := range []string{
		"a.test b.test", "a.test,b.test", "a.test\tb.test", "https://a.test/ https://b.test/", "shop\na.test;b.test",
	} {
		got := formatShopList(firstLines + "\nc.test\nd.test\n")
		if strings.Count(got, "INVALID line") != 1 || !strings.Contains(got, "b.test") || !strings.HasSuffix(got, " c.test d.test") {
			t.Errorf("%q: got %q, expected one invalid row, c.test and d.test", firstLines, got)
		}
	}
}

func TestReadShopListAcceptsDefangedNames(t *testing.T) {
	const expected = "a.test b.test c.test"

	if got := formatShopList("a[.]test\nhxxps://www[.]b[.]test/sale\nhXXp[:]//c(.)test\n"); got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestReadShopListLimitsDecompressedWorkbook(t *testing.T) {
	var workbook strings.Builder
	archive := zip.NewWriter(&workbook)

	part, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	if err != nil {
		t.Fatal(err)
	}

	if _, err := io.WriteString(part, "x"); err != nil {
		t.Fatal(err)
	}

	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}

	if got := formatShopList(workbook.String()); !strings.Contains(got, "size exceeds") {
		t.Errorf("got %q, expected an error about the size limit", got)
	}
}

func TestReadShopListIgnoresListMarkers(t *testing.T) {
	for _, text := range []string{
		"1. a.test\n2) https://b.test/\n10. c.test\n",
		"- a.test\n* b.test # mine\n• c.test\n",
		"<https://a.test/>\n- <b.test>\n–\u00a0c.test\n",
	} {
		if got := formatShopList(text); got != "a.test b.test c.test" {
			t.Errorf("%q: got %q, expected a.test, b.test and c.test", text, got)
		}
	}

	if got := formatShopList("- a.test b.test\nc.test\n"); !strings.Contains(got, "INVALID line") {
		t.Errorf("got %q, expected an invalid row for two names after a marker", got)
	}
}
