package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
)

var (
	fencedBlockPattern = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	// A call ends at a shell operator, a comment or the end of its code span.
	callPattern      = regexp.MustCompile("(?m)(?:^ *|`|\\$ |[|;] |server )(?:\\./)?shopwren ([^`|;<>#\n]+)")
	linkPattern      = regexp.MustCompile(`\]\(([^):]+)\)`)
	headingPattern   = regexp.MustCompile(`(?m)^#+ (.+)`)
	nonAnchorPattern = regexp.MustCompile(`[^\pL\pN _-]`)
)

// readManual returns the text of each page by its path.
func readManual(t *testing.T) map[string]string {
	t.Helper()

	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}

		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}

			pages[filepath.ToSlash(path)] = string(text)
		}
	}

	return pages
}

// validateCall returns an error if call has an unknown command or flag.
func validateCall(root *cobra.Command, call string) error {
	command, rest, err := root.Find(strings.Fields(call))
	if err != nil {
		return err
	}

	if command.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		return errors.New("unknown command " + rest[0])
	}

	command.InitDefaultHelpFlag()
	for _, word := range rest {
		if flag, isFlag := strings.CutPrefix(word, "--"); isFlag && flag != "" {
			if name, _, _ := strings.Cut(flag, "="); command.Flag(name) == nil {
				return errors.New("unknown flag " + word)
			}
		}
	}

	return nil
}

func addExamples(pages map[string]string, command *cobra.Command) {
	pages[command.CommandPath()+" --help"] = command.Example
	for _, child := range command.Commands() {
		addExamples(pages, child)
	}
}

func TestManualUsesExistingCommandsAndFlags(t *testing.T) {
	root := cli.NewCommandTree()
	pages := readManual(t)
	callCount := 0
	addExamples(pages, root)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()

	for path, text := range pages {
		for _, call := range callPattern.FindAllStringSubmatch(text, -1) {
			callCount++
			if err := validateCall(root, call[1]); err != nil {
				t.Errorf("%s: shopwren %s: %v", path, call[1], err)
			}
		}
	}

	if callCount < 100 {
		t.Errorf("found only %d calls, expected at least 100", callCount)
	}

	for _, invalidCall := range []string{"crwal", "export prices", "crawl --form shops.txt"} {
		if validateCall(root, invalidCall) == nil {
			t.Errorf("invalid call %q was accepted", invalidCall)
		}
	}
}

func TestManualConfigurationsLoad(t *testing.T) {
	directory := t.TempDir()
	loadedCount := 0

	if err := os.WriteFile(filepath.Join(directory, "imprint.md"), []byte("Example Ltd"), 0o600); err != nil {
		t.Fatal(err)
	}

	for _, name := range []string{"de.toml", "coffee.de.toml", "pl.toml"} {
		if err := os.WriteFile(filepath.Join(directory, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for path, text := range readManual(t) {
		for _, block := range fencedBlockPattern.FindAllStringSubmatch(text, -1) {
			if block[1] != "toml" {
				continue
			}

			if strings.HasPrefix(block[2], "# de.toml") {
				if _, err := locale.ParseMessageFile("de", path, block[2]); err != nil {
					t.Error(err)
				}

				continue
			}

			loadedCount++
			if err := loadConfiguration(directory, block[2]); err != nil {
				t.Errorf("%s: %v\n%s", path, err, block[2])
			}
		}
	}

	if loadedCount == 0 {
		t.Error("found no configuration")
	}
}

func loadConfiguration(directory, text string) error {
	path := filepath.Join(directory, "shopwren.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}

	settings := config.Default()
	settings.DataDirectory = directory

	if err := settings.ReadFile(path); err != nil {
		return err
	}

	return settings.Validate()
}

func hasAnchor(text, anchor string) bool {
	prose := fencedBlockPattern.ReplaceAllString(text, "")

	return slices.ContainsFunc(headingPattern.FindAllStringSubmatch(prose, -1), func(match []string) bool {
		title := nonAnchorPattern.ReplaceAllString(strings.ToLower(match[1]), "")
		return strings.ReplaceAll(title, " ", "-") == anchor
	})
}

func TestManualLinksResolve(t *testing.T) {
	pages := readManual(t)
	for path, text := range pages {
		if strings.HasPrefix(path, "docs/") && !strings.Contains(pages["README.md"], "]("+path+")") {
			t.Errorf("README.md does not list %s", path)
		}

		for _, link := range linkPattern.FindAllStringSubmatch(text, -1) {
			target, anchor, _ := strings.Cut(link[1], "#")
			if target == "" {
				target = filepath.Base(path)
			}

			target = filepath.ToSlash(filepath.Join(filepath.Dir(path), target))
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(pages[target], anchor) {
				t.Errorf("%s: the link to %s is broken", path, link[1])
			}
		}
	}
}
