package tabular

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/model"
)

// urlColumnHeaders are the header names of the URL column, in descending priority.
var urlColumnHeaders = []string{
	"shop", "shop url", "domain", "domain name", "url", "website", "webseite", "homepage", "site", "host", "hostname",
	"link", "shops", "domains", "urls", "websites", "address", "adresse",
}

var trailingCommentPattern = regexp.MustCompile(`\s+#.*`)

// listMarkerPattern matches the number or bullet of an item that was copied from a document.
var listMarkerPattern = regexp.MustCompile(`^(\d+[.)]|[-*•–])[\s\p{Zs}]+`)

// listLayout describes the columns of a list.
type listLayout struct {
	// headers has several rows if the header is one of the comments above the data.
	headers        []Row
	urlColumnIndex int
	// isTextColumn marks the columns whose cells name no further shop, even if they parse as a URL.
	isTextColumn map[int]bool
	// firstDataRowIndex is an index into the sample. Earlier rows are titles, comments or the header.
	firstDataRowIndex int
	// namedHeaderIndex is the index of the header that names the URL column, or -1.
	namedHeaderIndex int
}

// detectLayout finds the header and the URL column. It returns nil if sample has neither a URL nor a header.
func detectLayout(sample []Row) *listLayout {
	urlCounts, textCounts := countCellsByColumn(sample)
	urlColumns := rankURLColumns(urlCounts)

	firstURLRowIndex := slices.IndexFunc(sample, func(row Row) bool { return !row.HasCommentPrefix && hasURL(row) })
	if firstURLRowIndex < 0 {
		firstURLRowIndex = len(sample)
	}

	preamble := sample[:firstURLRowIndex]
	layout := &listLayout{firstDataRowIndex: firstURLRowIndex, isTextColumn: map[int]bool{}}

	layout.namedHeaderIndex, layout.urlColumnIndex = findNamedHeader(preamble, urlColumns)
	if layout.namedHeaderIndex >= 0 {
		layout.useNamedHeader(preamble)
		return layout
	}

	if len(urlColumns) == 0 {
		return nil
	}

	layout.urlColumnIndex = urlColumns[0]
	layout.headers = listHeaderCandidates(preamble)

	for column, textCount := range textCounts {
		layout.isTextColumn[column] = textCount >= urlCounts[column]
	}

	return layout
}

func (l *listLayout) useNamedHeader(preamble []Row) {
	header := preamble[l.namedHeaderIndex]
	l.headers = []Row{header}
	l.firstDataRowIndex = l.namedHeaderIndex + 1

	// A comment such as "# shops" may be no header, so the other candidates still apply.
	if header.HasCommentPrefix {
		l.headers = append(l.headers, listHeaderCandidates(preamble)...)
	}

	for _, candidate := range l.headers {
		for column, name := range candidate.Cells {
			l.isTextColumn[column] = l.isTextColumn[column] || name != ""
		}
	}
}

// countCellsByColumn counts the URLs and the other non-empty cells in the rows that have a URL.
// Rows that start with # count only if no other row has a URL.
func countCellsByColumn(sample []Row) (urlCounts, textCounts map[int]int) {
	rows := slices.DeleteFunc(slices.Clone(sample), func(row Row) bool { return !hasURL(row) })
	isComment := func(row Row) bool { return row.HasCommentPrefix }

	if uncommentedRows := slices.DeleteFunc(slices.Clone(rows), isComment); len(uncommentedRows) > 0 {
		rows = uncommentedRows
	}

	urlCounts = map[int]int{}
	textCounts = map[int]int{}

	for _, row := range rows {
		for column, cell := range row.Cells {
			if _, err := parseURLCell(row, column); err == nil {
				urlCounts[column]++
			} else if cell != "" {
				textCounts[column]++
			}
		}
	}

	return urlCounts, textCounts
}

// rankURLColumns returns the columns with more than half of the maximum URL count, by descending count.
func rankURLColumns(urlCounts map[int]int) []int {
	columns := slices.SortedFunc(maps.Keys(urlCounts), func(a, b int) int {
		return cmp.Or(urlCounts[b]-urlCounts[a], a-b)
	})

	if len(columns) == 0 {
		return nil
	}

	maxCount := urlCounts[columns[0]]

	return slices.DeleteFunc(columns, func(column int) bool { return 2*urlCounts[column] <= maxCount })
}

// findNamedHeader returns the last row of preamble that names one of urlColumns, or -1, and that column.
// It prefers a row that does not start with #.
func findNamedHeader(preamble []Row, urlColumns []int) (rowIndex, urlColumn int) {
	for _, hasCommentPrefix := range []bool{false, true} {
		for i, row := range slices.Backward(preamble) {
			if row.HasCommentPrefix != hasCommentPrefix || hasURL(row) {
				continue
			}

			for _, name := range urlColumnHeaders {
				column := row.FindColumn(name)
				if slices.Contains(urlColumns, column) || column >= 0 && len(urlColumns) == 0 {
					return i, column
				}
			}
		}
	}

	return -1, -1
}

// listHeaderCandidates returns the rows of preamble that have several cells and no URL, last first.
func listHeaderCandidates(preamble []Row) []Row {
	var candidates []Row
	for _, row := range slices.Backward(preamble) {
		if len(row.Cells) > 1 && !hasURL(row) {
			candidates = append(candidates, row)
		}
	}

	return candidates
}

// parseShopURL returns the one shop that row names.
func (l *listLayout) parseShopURL(row Row) (model.ShopURL, error) {
	shopURL, err := parseURLCell(row, l.urlColumnIndex)
	if err != nil {
		return model.ShopURL{}, err
	}

	for column, cell := range row.Cells {
		if column != l.urlColumnIndex && l.isTextColumn[column] {
			continue
		}

		words := strings.Fields(removeTrailingComment(cell))
		if column == l.urlColumnIndex {
			words = words[1:]
		}

		if otherName := findOtherShopName(words, shopURL.Name); otherName != "" {
			return model.ShopURL{}, fmt.Errorf(`found two URLs, %s and %s: list one per line, or add the column header "shop" or "domain"`,
				shopURL.Name, otherName)
		}

		// The delimiter may also occur in a comment after the URL.
		if column == l.urlColumnIndex && removeTrailingComment(cell) != cell {
			break
		}
	}

	return shopURL, nil
}

// findOtherShopName returns the first shop other than shopName that one of words names, or "".
func findOtherShopName(words []string, shopName string) string {
	for _, word := range words {
		if shopURL, err := model.ParseShopURL(word); err == nil && shopURL.Name != shopName {
			return shopURL.Name
		}
	}

	return ""
}

// mentionsShop reports whether any word of row is a host name or URL.
func mentionsShop(row Row) bool {
	words := strings.FieldsFunc(strings.Join(row.Cells, " "), func(char rune) bool {
		return unicode.IsSpace(char) || strings.ContainsRune(delimiters+`"'`, char)
	})

	return findOtherShopName(words, "") != ""
}

func hasURL(row Row) bool { return len(findURLColumns(row)) > 0 }

func findURLColumns(row Row) []int {
	var columns []int
	for column := range row.Cells {
		if _, err := parseURLCell(row, column); err == nil {
			columns = append(columns, column)
		}
	}

	return columns
}

func parseURLCell(row Row, column int) (model.ShopURL, error) {
	cell := removeTrailingComment(row.Cell(column))
	if cell == "" {
		return model.ShopURL{}, fmt.Errorf("column %d contains no URL", column+1)
	}

	return model.ParseShopURL(refangURL(strings.TrimPrefix(removeListMarkup(cell), "*.")))
}

var defangedPunctuation = strings.NewReplacer("[.]", ".", "(.)", ".", "[:]", ":")

// refangURL undoes the notation by which abuse reports keep a URL from becoming a link, as in hxxps://shop[.]example.
func refangURL(text string) string {
	text = defangedPunctuation.Replace(text)

	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme || !strings.HasPrefix(strings.ToLower(scheme), "hxxp") {
		return text
	}

	return "http" + scheme[len("hxxp"):] + "://" + rest
}

// removeListMarkup removes a list marker, and the angle brackets that emails and Markdown put around a URL.
func removeListMarkup(cell string) string {
	cell = cell[len(listMarkerPattern.FindString(cell)):]

	if strings.HasPrefix(cell, "<") && strings.HasSuffix(cell, ">") && strings.Contains(cell, ".") {
		return cell[1 : len(cell)-1]
	}

	return cell
}

func removeTrailingComment(cell string) string {
	if !strings.Contains(cell, "#") {
		return cell
	}

	return trailingCommentPattern.ReplaceAllString(cell, "")
}
