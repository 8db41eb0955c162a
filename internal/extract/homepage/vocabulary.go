package homepage

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

// vocabularyFiles has one TOML file per language, whose values are lists of phrases in the syntax of package phrase.
// All languages apply to every page, because many pages declare a wrong language or mix several. The exceptions are
// "local_negation", whose words are too short to be told from those of other languages, and "false_friends".
//
//go:embed vocabulary/*.toml
var vocabularyFiles embed.FS

// vocabulary holds the compiled phrases of all languages.
type vocabulary struct {
	linkTopics   *phrase.Set[linkTopic]
	noticeLabels *phrase.Set[bool] // rarely occur outside a legal notice

	commerceKeywords *phrase.Set[keywordClass]
	falseFriends     map[string][]string // by language; keywords of another language, in folded form
	productPaths     *phrase.Set[bool]
	forSalePhrases   *phrase.Set[bool]
	placeholders     *phrase.Set[bool]

	maintenanceHeadings *phrase.Set[bool] // announce maintenance even on a page with the site's full navigation
	maintenanceWords    *phrase.Set[bool] // also name the services of a trade, so they count only on a short page
	maintenanceTitles   *phrase.Set[bool] // count only as the whole title or heading of a short page

	priceLabels     *phrase.Set[priceLabel]
	periodsAndUnits *phrase.Set[bool]

	paymentMethods    *phrase.Set[string]
	paymentContext    *phrase.Set[bool]
	tokenClasses      *phrase.Set[tokenClass]
	localTokenClasses map[string]*phrase.Set[tokenClass] // by language; they override tokenClasses

	stopWords    *phrase.Set[string] // labeled with the language in which alone they are frequent
	templateText *phrase.Set[bool]   // sample content that an owner is meant to replace
	themeText    *phrase.Set[bool]   // labels that all shops with one theme have
}

// getVocabulary compiles the files on first use, so that commands that read no home page do not pay for it.
var getVocabulary = sync.OnceValue(func() *vocabulary {
	files, err := loadVocabularyFiles()
	if err != nil {
		panic(err) // the files are embedded, so this is a programming error
	}

	return compileVocabulary(files)
})

// vocabularyFile holds the phrases of one language by table and key.
type vocabularyFile struct {
	language string
	tables   map[string]map[string][]string
}

type vocabularyFileList []vocabularyFile

func loadVocabularyFiles() (vocabularyFileList, error) {
	paths, err := fs.Glob(vocabularyFiles, "vocabulary/*.toml")
	if err != nil {
		return nil, fmt.Errorf("list vocabulary files: %w", err)
	}

	files := make(vocabularyFileList, len(paths))
	for index, filePath := range paths {
		data, err := vocabularyFiles.ReadFile(filePath)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", filePath, err)
		}

		files[index].language = strings.TrimSuffix(path.Base(filePath), ".toml")
		if err := toml.Unmarshal(data, &files[index].tables); err != nil {
			return nil, fmt.Errorf("parse %s: %w", filePath, err)
		}
	}

	return files, nil
}

func compileVocabulary(files vocabularyFileList) *vocabulary {
	methodNames := map[string]string{}
	falseFriends := map[string][]string{}
	stopWords := map[string]string{}
	localTokenClasses := map[string]*phrase.Set[tokenClass]{}

	for _, file := range files {
		for table, suffix := range map[string]string{"methods": "", "ambiguous_methods": ambiguousSuffix} {
			for method := range file.tables[table] {
				methodNames[method+suffix] = files.joinPhrases(table, method)
			}
		}

		if words := file.tables["page"]["stop_words"]; len(words) > 0 {
			stopWords[file.language] = strings.Join(words, "|")
		}

		falseFriends[file.language] = file.tables["shop"]["false_friends"]
		localTokenClasses[file.language] = compileTable(vocabularyFileList{file}, "local_negation", tokenClassByKey)
	}

	return &vocabulary{
		linkTopics:          compileTable(files, "links", linkTopicByKey),
		noticeLabels:        files.compileList("notice", "labels"),
		commerceKeywords:    compileTable(files, "shop", keywordClassByKey),
		falseFriends:        falseFriends,
		productPaths:        files.compileList("shop", "product_paths"),
		forSalePhrases:      files.compileList("parking", "for_sale"),
		placeholders:        files.compileList("parking", "placeholder"),
		maintenanceHeadings: files.compileList("maintenance", "headings"),
		maintenanceWords:    files.compileList("maintenance", "words"),
		maintenanceTitles:   files.compileList("maintenance", "titles"),
		priceLabels:         compileTable(files, "prices", priceLabelByKey),
		periodsAndUnits:     files.compileList("prices", "periods_and_units"),
		paymentMethods:      phrase.NewSet(methodNames),
		paymentContext:      files.compileList("payment", "context"),
		tokenClasses:        compileTable(files, "negation", tokenClassByKey),
		localTokenClasses:   localTokenClasses,
		stopWords:           phrase.NewSet(stopWords),
		templateText:        files.compileList("page", "template_text"),
		themeText:           files.compileList("page", "theme_text"),
	}
}

// joinPhrases returns the "|"-separated phrases that all files have under table and key.
func (l vocabularyFileList) joinPhrases(table, key string) string {
	var phrases []string
	for _, file := range l {
		phrases = append(phrases, file.tables[table][key]...)
	}

	return strings.Join(phrases, "|")
}

func (l vocabularyFileList) compileList(table, key string) *phrase.Set[bool] {
	return phrase.NewUnlabeledSet(l.joinPhrases(table, key))
}

func compileTable[Label comparable](files vocabularyFileList, table string, labelByKey map[string]Label) *phrase.Set[Label] {
	phrasesByLabel := map[Label]string{}
	for key, label := range labelByKey {
		if phrases := files.joinPhrases(table, key); phrases != "" {
			phrasesByLabel[label] = phrases
		}
	}

	return phrase.NewSet(phrasesByLabel)
}
