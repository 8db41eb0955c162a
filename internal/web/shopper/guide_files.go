package shopper

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// Each ranking costs its page at least one search.
const maxRankingsPerGuide = 5

// guide is one of the operator's articles.
type guide struct {
	name      string
	languages []string // in the site's order
	versions  map[string]*guideVersion
}

// guideVersion is a guide in one language.
type guideVersion struct {
	Path, Language            string
	Title, Summary, ImagePath string
	sections                  []guideSection
}

// guideSection is a run of text, and the ranking after it, which may be nil.
type guideSection struct {
	text    template.HTML
	ranking *guideRanking
}

// selectVersion returns the version in language, or else that in the guide's first language.
func (g *guide) selectVersion(language string) *guideVersion {
	if version, ok := g.versions[language]; ok {
		return version
	}

	return g.versions[g.languages[0]]
}

// guideLoader reads the guides of one site.
type guideLoader struct {
	server         *httpx.Server
	site           *config.Site
	siteCategories []string
}

var guideFileNamePattern = regexp.MustCompile(`^([\pL\pN][\pL\pM\pN_-]*)(?:\.([a-z]{2}))?\.md$`)

// listFiles returns the guides in the site's directory without their content, and the file path of each version.
func (l *guideLoader) listFiles() (siteGuides, map[*guideVersion]string, error) {
	entries, err := os.ReadDir(l.site.GuidesDirectory)
	if err != nil {
		return nil, nil, err
	}

	guideByName := siteGuides{}
	pathByVersion := map[*guideVersion]string{}

	var errs []error

	for _, entry := range entries {
		fileName := norm.NFC.String(strings.ToLower(entry.Name()))
		if strings.HasPrefix(fileName, ".") || !strings.HasSuffix(fileName, ".md") {
			continue
		}

		path := filepath.Join(l.site.GuidesDirectory, entry.Name())

		version, err := l.addVersion(guideByName, fileName)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", path, err))
			continue
		}

		pathByVersion[version] = path
	}

	if len(guideByName)+len(errs) == 0 {
		return nil, nil, fmt.Errorf("%s has no file NAME.md", l.site.GuidesDirectory)
	}

	return guideByName, pathByVersion, errors.Join(errs...)
}

func (l *guideLoader) addVersion(guideByName siteGuides, fileName string) (*guideVersion, error) {
	match := guideFileNamePattern.FindStringSubmatch(fileName)
	if match == nil {
		return nil, errors.New("expected a file name such as best-whey.md or best-whey.de.md, with only letters, digits and hyphens in the name")
	}

	name := match[1]
	language := cmp.Or(match[2], l.site.Languages[0])

	if !slices.Contains(l.site.Languages, language) {
		return nil, fmt.Errorf("%q is not one of the site's languages, %s", language, strings.Join(l.site.Languages, ", "))
	}

	if guideByName[name] == nil {
		guideByName[name] = &guide{name: name, versions: map[string]*guideVersion{}}
	}

	target := guideByName[name]
	if target.versions[language] != nil {
		return nil, fmt.Errorf("another file has the guide %q in language %q", name, language)
	}

	version := &guideVersion{Path: guidesPath + "/" + url.PathEscape(name), Language: language}
	target.versions[language] = version
	target.languages = slices.DeleteFunc(slices.Clone(l.site.Languages), func(code string) bool { return target.versions[code] == nil })

	return version, nil
}

// readVersion sets the content of version from the file at path.
func (l *guideLoader) readVersion(version *guideVersion, path string) error {
	document, err := l.server.ReadMarkdownFile(l.site, version.Language, path)
	if err != nil {
		return err
	}

	version.Title = document.RemoveTitle()
	version.Summary = document.ExtractSummary()
	version.ImagePath = document.FindImage()

	if version.Title == "" {
		return fmt.Errorf(`%s, line 1: expected the title, as "# The best whey"`, path)
	}

	sections, err := document.SplitAtBlocks("ranking")
	if err != nil {
		return fmt.Errorf("%s, %w", path, err)
	}

	for i, section := range sections {
		var ranking *guideRanking

		if section.Block != nil && i == maxRankingsPerGuide {
			return fmt.Errorf("%s, line %d: a guide may have at most %d rankings", path, section.Block.LineNumber, maxRankingsPerGuide)
		}

		if section.Block != nil {
			ranking, err = parseGuideRanking(section.Block, l.siteCategories)
			if err != nil {
				return fmt.Errorf("%s, %w", path, err)
			}
		}

		version.sections = append(version.sections, guideSection{text: section.HTML, ranking: ranking})
	}

	return nil
}
