// Package wordlist loads the vocabulary files that parsers embed. Each file holds one language and is named after it,
// as in "de.txt":
//
//	# A comment.
//	[section]
//	a phrase, another phrase
//	a third phrase
package wordlist

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Line is one line of a vocabulary file. Its phrases are trimmed, but not folded.
type Line struct {
	Language string // the file name without its extension
	Section  string
	Phrases  []string
}

// Load returns the lines of the files that match the fs.Glob pattern, ordered by file name and position.
func Load(files fs.FS, pattern string) ([]Line, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, fmt.Errorf("list vocabulary files %q: %w", pattern, err)
	}

	if len(names) == 0 {
		return nil, fmt.Errorf("no vocabulary file matches %q", pattern)
	}

	var lines []Line
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, fmt.Errorf("read vocabulary file: %w", err)
		}

		language := strings.TrimSuffix(path.Base(name), path.Ext(name))

		lines, err = appendLines(lines, language, string(content))
		if err != nil {
			return nil, fmt.Errorf("parse vocabulary file %s: %w", name, err)
		}
	}

	return lines, nil
}

// MustLoad is like Load but panics on an error. It is meant for embedded files.
func MustLoad(files fs.FS, pattern string) []Line {
	lines, err := Load(files, pattern)
	if err != nil {
		panic(err)
	}

	return lines
}

// GroupBySection returns the phrases of all languages by section name.
func GroupBySection(lines []Line) map[string][]string {
	phrasesBySection := map[string][]string{}
	for _, line := range lines {
		phrasesBySection[line.Section] = append(phrasesBySection[line.Section], line.Phrases...)
	}

	return phrasesBySection
}

func appendLines(lines []Line, language, content string) ([]Line, error) {
	section := ""
	for index, text := range strings.Split(content, "\n") {
		text = strings.TrimSpace(text)

		switch {
		case text == "" || text[0] == '#':
		case text[0] == '[' && strings.HasSuffix(text, "]"):
			section = text[1 : len(text)-1]
		case section == "":
			return nil, fmt.Errorf("line %d: phrases %q precede the first [section]", index+1, text)
		default:
			lines = append(lines, Line{Language: language, Section: section, Phrases: splitPhrases(text)})
		}
	}

	return lines, nil
}

func splitPhrases(text string) []string {
	var phrases []string
	for phrase := range strings.SplitSeq(text, ",") {
		phrase = strings.TrimSpace(phrase)
		if phrase != "" {
			phrases = append(phrases, phrase)
		}
	}

	return phrases
}
