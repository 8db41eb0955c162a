package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestInvalidListRowCostsOnlyItself(t *testing.T) {
	f := newFixture(t)
	f.stdin = "#shop,market,collection,feed\na.test,DE\nb.test,Germany\nc.test,,,no feed\nd.test,FR\n"

	output := f.assertCommand("add --from -", 1, "a.test: added", "d.test: added", `line 3: market "Germany"`, "line 4: invalid feed URL")
	if strings.Contains(output, "b.test: added") {
		t.Errorf("b.test was added without its market:\n%s", output)
	}

	f.assertCommand("add --from - --market Germany", 2, `market "Germany"`)

	f.stdin = "shop,market\nb.test,Germany\n"
	f.assertCommand("crawl --from -", 2, "no valid row")
}

func TestEveryInvalidListRowIsNamed(t *testing.T) {
	f := newFixture(t)
	path := writeTempFile(t, "list.txt", "a.test b.test\nc.test\n"+strings.Repeat("nonsense\n", 30))

	f.assertCommand("add --from "+path, 1, "c.test: added", "line 1: ", "line 32: ")
	f.assertCommand("domains list "+path, 0, "line 1: ", "line 32: ")
}

func TestListTitleIsNamedAndIsNoError(t *testing.T) {
	f := newFixture(t)
	f.stdin = "roastery\na.test\n"

	f.assertCommand("add --from -", 0, "a.test: added", `line 1: skipped "roastery"`)
}

func TestListsAreReadFromEverySheetOfWorkbook(t *testing.T) {
	workbook := excelize.NewFile()
	defer workbook.Close()

	for sheet, rows := range map[string][][]string{
		"Sheet1": {{"#", "Shop", "Market"}, {"#1", "alpha-shop.de", "DE"}},
		"Notes":  {{"Ask for discounts"}},
		"Tea":    {{"beta-shop.de"}, {}, {"nonsense"}},
	} {
		_, err := workbook.NewSheet(sheet)
		requireNoError(t, err)

		for i, row := range rows {
			cell, err := excelize.CoordinatesToCellName(1, i+1)
			requireNoError(t, err)
			requireNoError(t, workbook.SetSheetRow(sheet, cell, &row))
		}
	}

	path := filepath.Join(t.TempDir(), "shops.xlsx")
	requireNoError(t, workbook.SaveAs(path))

	f := newFixture(t)
	f.assertCommand("add --from "+path, 1, "alpha-shop.de: added", "beta-shop.de: added", `sheet "Tea", row 3: `, `sheet "Notes"`)
	f.assertCommand("shops --json", 0, `"DE"`)
	f.assertCommand("domains list "+path, 0, `sheet "Tea", row 3: `)
	f.assertCommand("domains show beta-shop.de", 0, "shops.xlsx")
}
