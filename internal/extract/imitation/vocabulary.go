package imitation

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// vocabularyFiles has one TOML file per language, whose keys are those of wordClassByKey.
//
//go:embed vocabulary/*.toml
var vocabularyFiles embed.FS

// wordClass is a set of the roles that words have in a domain name.
type wordClass uint8

const (
	emptyText    wordClass = 1 << iota
	lureWord               // promises bargains or authenticity, such as "outlet"
	shopWord               // "shop", or the name of a country
	neutralWord            // says nothing alone, such as a country code
	ordinaryWord           // names goods or a quality, and no brand

	addedWordClasses = lureWord | shopWord | neutralWord

	maxWordBytes = 16
)

var wordClassByKey = map[string]wordClass{"lure": lureWord, "shop": shopWord, "neutral": neutralWord, "ordinary": ordinaryWord}

// getWordClasses returns the class of each word by its skeleton.
var getWordClasses = sync.OnceValue(func() map[string]wordClass {
	classes, err := loadWordClasses()
	if err != nil {
		panic(err) // the files are embedded, so this is a programming error
	}

	return classes
})

func loadWordClasses() (map[string]wordClass, error) {
	paths, err := fs.Glob(vocabularyFiles, "vocabulary/*.toml")
	if err != nil {
		return nil, fmt.Errorf("list vocabulary files: %w", err)
	}

	classes := map[string]wordClass{}
	for _, path := range paths {
		data, err := vocabularyFiles.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}

		var wordsByKey map[string]string
		if err := toml.Unmarshal(data, &wordsByKey); err != nil {
			return nil, fmt.Errorf("parse %s: %w", path, err)
		}

		for key, words := range wordsByKey {
			for word := range strings.FieldsSeq(words) {
				classes[computeSkeleton(word)] |= wordClassByKey[key]
			}
		}
	}

	return classes, nil
}

// classifyPrefixes returns, for each length, the classes of the words of which that prefix of skeleton consists,
// or 0 if it does not consist of words of allowedClasses.
func classifyPrefixes(skeleton string, allowedClasses wordClass) []wordClass {
	classes := make([]wordClass, len(skeleton)+1)
	classes[0] = emptyText

	for start := range len(skeleton) {
		if classes[start] == 0 {
			continue
		}

		for end := start + 1; end <= min(len(skeleton), start+maxWordBytes); end++ {
			if class := getWordClasses()[skeleton[start:end]] & allowedClasses; class != 0 {
				classes[end] |= classes[start] | class
			}
		}
	}

	return classes
}

// isOrdinary reports whether skeleton consists of known words only. Neutral words are so short that brands would too.
func isOrdinary(skeleton string) bool {
	return classifyPrefixes(skeleton, lureWord|shopWord|ordinaryWord)[len(skeleton)] != 0
}
