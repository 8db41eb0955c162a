package ucp

import "testing"

func TestEscapeURIConformsToRFC3986(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"https://a.test/th%C3%A9?x=1&y=a+b#top": "https://a.test/th%C3%A9?x=1&y=a+b#top",
		"https://a.test/p?größe[]=a|b 100%":     "https://a.test/p?gr%C3%B6%C3%9Fe%5B%5D=a%7Cb%20100%25",
		"http://[::1]:8080/[a]":                 "http://[::1]:8080/%5Ba%5D",
	} {
		if got := escapeURI(rawURL); got != expected {
			t.Errorf("escapeURI(%q): got %q, expected %q", rawURL, got, expected)
		}
	}
}
