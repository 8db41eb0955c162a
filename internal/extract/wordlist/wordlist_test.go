package wordlist_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

func TestLoad(t *testing.T) {
	files := fstest.MapFS{
		"words/de.txt":   {Data: []byte("# A comment.\r\n[vessel]\r\nTasse, großer Becher,\r\n\r\n")},
		"words/en.txt":   {Data: []byte("[vessel]\nmug\n[device]\nkettle")},
		"invalid/en.txt": {Data: []byte("\nmug")},
	}

	expected := []wordlist.Line{
		{Language: "de", Section: "vessel", Phrases: []string{"Tasse", "großer Becher"}},
		{Language: "en", Section: "vessel", Phrases: []string{"mug"}},
		{Language: "en", Section: "device", Phrases: []string{"kettle"}},
	}

	got, err := wordlist.Load(files, "words/*.txt")
	if err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %v and error %v, expected %v", got, err, expected)
	}

	for pattern, expectedMessage := range map[string]string{"invalid/*": "invalid/en.txt: line 2", "missing/*": "no vocabulary file"} {
		_, err := wordlist.Load(files, pattern)
		if err == nil || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("pattern %q: got error %v, expected %q", pattern, err, expectedMessage)
		}
	}
}
