package theme

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/config"
)

const (
	cssContentType          = "text/css; charset=utf-8"
	maxStylesheetReferences = 200

	cssStringPattern = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	cssURLPattern    = `\burl\(\s*(` + cssStringPattern + `|[^)]*?)\s*\)`
)

// cssTokenPattern also matches comments and strings, so that their content is not taken for a reference.
var cssTokenPattern = regexp.MustCompile(`(?is)/\*.*?\*/|` + cssStringPattern + `|@import\b|` + cssURLPattern)

// ReadStylesheet reads the stylesheet at path. It publishes the files in its url() values, and replaces these with their URLs.
func ReadStylesheet(path string, publish PublishFunc) (File, error) {
	text, err := config.ReadTextFile(path)
	if err != nil {
		return File{}, err
	}

	var body []byte
	copiedUntil := 0
	urlByReference := map[string]string{}

	for _, match := range cssTokenPattern.FindAllStringSubmatchIndex(text, -1) {
		start := match[0]
		locateError := func(err error) error {
			return fmt.Errorf("%s, line %d: %w", path, 1+strings.Count(text[:start], "\n"), err)
		}

		if text[start] == '@' {
			return File{}, locateError(errors.New("@import is not supported: copy the rules into this file"))
		}

		if isReference := match[2] >= 0; !isReference {
			continue
		}

		reference := strings.Trim(text[match[2]:match[3]], `"'`)
		if urlByReference[reference] == "" {
			if len(urlByReference) == maxStylesheetReferences {
				return File{}, locateError(fmt.Errorf("a stylesheet may refer to at most %d files", maxStylesheetReferences))
			}

			urlByReference[reference], err = PublishReference(reference, filepath.Dir(path), publish)
			if err != nil {
				return File{}, locateError(err)
			}
		}

		body = fmt.Appendf(body, `%surl("%s")`, text[copiedUntil:start], strings.ReplaceAll(urlByReference[reference], `"`, "%22"))
		copiedUntil = match[1]
	}

	return File{Name: "operator.css", ContentType: cssContentType, Body: append(body, text[copiedUntil:]...)}, nil
}
