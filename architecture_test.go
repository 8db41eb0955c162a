package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	internalPrefix = "github.com/shopwren/shopwren/internal/"

	fakeWebLayer = 0
	entryLayer   = 8
)

// treeLinePattern matches a directory of the tree in ARCHITECTURE.md: its indentation, its name and its optional layer.
var treeLinePattern = regexp.MustCompile(`(?m)^( +)(\w+)/ +(\d)?`)

// importRule restricts imports beyond the order of the layers. Both patterns match paths without internalPrefix.
type importRule struct {
	importers *regexp.Regexp
	imports   *regexp.Regexp
	reason    string
}

func newImportRule(importers, imports, reason string) importRule {
	return importRule{importers: regexp.MustCompile(importers), imports: regexp.MustCompile(imports), reason: reason}
}

// forbiddenImports lists what the matching importers must not import.
var forbiddenImports = []importRule{
	newImportRule(`^cli`, `^storage`, "commands call services"),
	newImportRule(`^crawler/`, `^(catalog|extract)/`, "the crawler knows no platform and no HTML"),
	newImportRule(`^(extract|storage|scheduler)`, `^catalog/`, "it knows no product package"),
}

// exclusiveImports lists what only the matching importers may import.
var exclusiveImports = []importRule{
	newImportRule(`^storage/`, `^database/sql|/sqlite\b|/pgx/`, "only storage runs SQL"),
	newImportRule(`^(app|demo|storage)`, `^storage$`, "other packages declare narrow storage interfaces"),
	newImportRule(`^(scheduler|storage/schedulerstore)$`, `/riverqueue/`, "only the scheduler uses River"),
}

// layerTable maps a directory under internal to its layer.
type layerTable map[string]int

func readLayerTable(t *testing.T) layerTable {
	t.Helper()

	text, err := os.ReadFile("ARCHITECTURE.md")
	if err != nil {
		t.Fatal(err)
	}

	layers := layerTable{}

	var ancestors []string
	for _, match := range treeLinePattern.FindAllStringSubmatch(string(text), -1) {
		depth := len(match[1])/2 - 1
		ancestors = append(ancestors[:depth], match[2])
		directory := path.Join(ancestors...)

		if _, err := os.Stat(path.Join("internal", directory)); err != nil {
			t.Errorf("ARCHITECTURE.md lists a directory that does not exist: %v", err)
		}

		if layer, err := strconv.Atoi(match[3]); err == nil {
			layers[directory] = layer
		}
	}

	return layers
}

// findLayer returns the layer of directory or of its nearest listed ancestor.
func (l layerTable) findLayer(directory string) (int, bool) {
	for ; directory != "."; directory = path.Dir(directory) {
		if layer, ok := l[directory]; ok {
			return layer, true
		}
	}

	return 0, false
}

// findViolation returns why the package importer must not import importPath, or "" if it may.
func (l layerTable) findViolation(importer, importPath string) string {
	imported, isInternal := strings.CutPrefix(importPath, internalPrefix)

	for _, rule := range forbiddenImports {
		if isInternal && rule.importers.MatchString(importer) && rule.imports.MatchString(imported) {
			return rule.reason
		}
	}

	for _, rule := range exclusiveImports {
		if rule.imports.MatchString(imported) && !rule.importers.MatchString(importer) {
			return rule.reason
		}
	}

	importerLayer, isListed := l.findLayer(importer)
	importedLayer, _ := l.findLayer(imported)

	switch {
	case !isListed:
		return "the importer has no layer in ARCHITECTURE.md"
	case !isInternal:
		return ""
	case isTestSupport(imported):
		return "it is test support"
	case importedLayer > importerLayer:
		return "it is in a higher layer"
	case importedLayer == fakeWebLayer && !slices.Contains([]int{fakeWebLayer, entryLayer}, importerLayer):
		return "only the demo uses the fake web"
	default:
		return ""
	}
}

func isTestSupport(directory string) bool {
	return strings.HasSuffix(directory, "test") || strings.HasPrefix(directory, "testutil")
}

func TestImportsFollowArchitecture(t *testing.T) {
	layers := readLayerTable(t)

	err := fs.WalkDir(os.DirFS("internal"), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}

		importer := path.Dir(file)
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || isTestSupport(importer) {
			return nil
		}

		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("internal", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}

		for _, spec := range parsed.Imports {
			importPath := strings.Trim(spec.Path.Value, `"`)
			if violation := layers.findViolation(importer, importPath); violation != "" {
				t.Errorf("%s must not import %s: %s", file, importPath, violation)
			}
		}

		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestArchitectureViolationsAreDetected(t *testing.T) {
	layers := readLayerTable(t)

	violations := map[string]string{
		"cli":              internalPrefix + "storage/db",
		"crawler/fetch":    internalPrefix + "extract/htmldoc",
		"scheduler":        internalPrefix + "sitecheck/check",
		"catalog/facts":    internalPrefix + "crawler/fetch",
		"catalog/crawl":    internalPrefix + "fakeweb",
		"catalog/unlisted": "fmt",
		"fakeweb":          internalPrefix + "crawler/robots",
		"web/shopper":      internalPrefix + "storage",
		"app":              internalPrefix + "storage/storetest",
		"notify":           "database/sql",
	}

	for importer, importPath := range violations {
		if layers.findViolation(importer, importPath) == "" {
			t.Errorf("%s may import %s, expected a violation", importer, importPath)
		}
	}
}
