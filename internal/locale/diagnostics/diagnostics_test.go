package diagnostics_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

func TestTranslateFindingTranslatesReasonsAndKeepsValues(t *testing.T) {
	for english, expected := range map[string]string{
		"It expires within 1 day.":                                       "Caduca en menos de 1 día.",
		"It expires within 3 days.":                                      "Caduca en menos de 3 días.",
		"X-Frame-Options is “DENY”.":                                     "X-Frame-Options es «DENY».",
		"Not checked: the site is down, and answers 503.":                "Sin revisar: el sitio está caído y responde 503.",
		"The Organization could also give: address; telephone or email.": "Organization también podría indicar: address; telephone o email.",
		"The policy is “a.example has no NS record.”.":                   "La política es “a.example has no NS record.”.",
		"Not checked: html: open stack exceeds 512 nodes.":               "Sin revisar: html: open stack exceeds 512 nodes.",
	} {
		if actual := diagnostics.TranslateFinding(locale.Lookup("es"), english); actual != expected {
			t.Errorf("%s\ngot      %s\nexpected %s", english, actual, expected)
		}
	}
}

// textArgumentIndexes has the position of the English text in each function that creates a diagnostic.
var textArgumentIndexes = map[string]int{
	"NewFinding":          1,
	"WithEvidence":        0,
	"withViolation":       1,
	"WithAdvice":          0,
	"withAdviceIfChecked": 0,
	"newSPFPermError":     0,
	"newRefusalError":     2,
	"newRequestError":     3,
}

var (
	textConstantPattern = regexp.MustCompile(`(?i)(advice|evidence)$`)
	formatVerbPattern   = regexp.MustCompile(`%[.\d]*[a-z%]`)
)

// listTextExpressions returns the expressions in node that are the English text of a diagnostic.
func listTextExpressions(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.ValueSpec:
		if textConstantPattern.MatchString(node.Names[0].Name) {
			return node.Values
		}
	case *ast.CallExpr:
		name, _ := node.Fun.(*ast.Ident)
		if selector, ok := node.Fun.(*ast.SelectorExpr); ok {
			name = selector.Sel
		}

		if index, ok := textArgumentIndexes[name.String()]; ok {
			return node.Args[index : index+1]
		}
	}

	return nil
}

func listSourceTexts(t *testing.T, path string) []string {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}

	var texts []string

	for node := range ast.Preorder(file) {
		for _, expression := range listTextExpressions(node) {
			for operand := range ast.Preorder(expression) {
				if literal, ok := operand.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value)
					texts = append(texts, text)
				}
			}
		}
	}

	return texts
}

func TestEveryFindingAndFetchErrorHasAMessage(t *testing.T) {
	var export strings.Builder
	if err := locale.ExportMessages(&export, "en", nil); err != nil {
		t.Fatal(err)
	}

	messages := strings.ReplaceAll(export.String(), `\"`, `"`)
	checkPaths, _ := filepath.Glob("../../sitecheck/*/*.go")
	fetchPaths, _ := filepath.Glob("../../crawler/fetch/*.go")
	textCount := 0

	for _, path := range append(checkPaths, fetchPaths...) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}

		for _, text := range listSourceTexts(t, path) {
			textCount++

			for _, fragment := range formatVerbPattern.Split(text, -1) {
				if !strings.Contains(messages, strings.TrimSuffix(fragment, "_dmarc.")) {
					t.Errorf("%s: there is no message for %q", path, text)
				}
			}
		}
	}

	if textCount < 150 {
		t.Errorf("got %d texts in the source code, expected at least 150", textCount)
	}
}

func TestTranslateReasonsTranslatesEachMessageAndKeepsOperatorAdvice(t *testing.T) {
	const reason = "held: 9 of 12 products vanished at once; unknown text; " +
		"a.example is not visited until site owners can reach the operator" + diagnostics.ContactAdvice

	actual := diagnostics.TranslateReasons(locale.Lookup("es"), reason)

	hasExpectedStart := strings.HasPrefix(actual, "en cuarentena: 9 de 12 productos desaparecieron de golpe; unknown text; ")
	if !hasExpectedStart || !strings.HasSuffix(actual, ": indica --contact EMAIL") || strings.Contains(actual, "visited") {
		t.Errorf("got %q, expected two translated messages around the unknown text", actual)
	}
}
