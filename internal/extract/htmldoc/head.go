package htmldoc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// headElements do not end the head (HTML, "in head" insertion mode). The tokenizer returns the content of
// rawTextElements as one text token.
var (
	headElements    = []atom.Atom{atom.Base, atom.Basefont, atom.Bgsound, atom.Link, atom.Meta, atom.Head, atom.Html}
	rawTextElements = []atom.Atom{atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes}
)

// ListHeadMetaValues returns the content of each meta element with this name that the source has inside <head>.
// It reads tokens, because a parser also moves elements from before and after the head into it.
func ListHeadMetaValues(body []byte, contentType, name string) ([]string, error) {
	text, err := decodeToUTF8(body, contentType)
	if err != nil {
		return nil, fmt.Errorf("decode the page as UTF-8: %w", err)
	}

	tokenizer := html.NewTokenizer(bytes.NewReader(text))
	isInHead := false

	var values []string

	for tokenizer.Next() != html.ErrorToken {
		token := tokenizer.Token()
		if isEndOfHead(token) {
			break
		}

		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}

		element := &html.Node{Attr: token.Attr}

		switch {
		case token.DataAtom == atom.Head:
			isInHead = true
		case token.DataAtom == atom.Template || slices.Contains(rawTextElements, token.DataAtom):
			skipElement(tokenizer, token.Data)
		case token.DataAtom == atom.Meta && isInHead && strings.EqualFold(Attr(element, "name"), name):
			values = append(values, Attr(element, "content"))
		}
	}

	return values, nil
}

func isEndOfHead(token html.Token) bool {
	switch token.Type {
	case html.TextToken:
		// Some servers emit a byte order mark for each included template file.
		return strings.Trim(token.Data, " \t\n\f\r\uFEFF") != ""
	case html.StartTagToken, html.SelfClosingTagToken:
		isAllowed := slices.Contains(headElements, token.DataAtom) || slices.Contains(rawTextElements, token.DataAtom)
		return !isAllowed && token.DataAtom != atom.Template
	case html.EndTagToken:
		return slices.Contains([]atom.Atom{atom.Head, atom.Body, atom.Html, atom.Br}, token.DataAtom)
	default:
		return false
	}
}

// skipElement reads up to the end tag that matches the start tag that was read last.
func skipElement(tokenizer *html.Tokenizer, tagName string) {
	for depth := 1; depth > 0 && tokenizer.Next() != html.ErrorToken; {
		token := tokenizer.Token()
		if token.Data != tagName {
			continue
		}

		switch token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			depth++
		case html.EndTagToken:
			depth--
		}
	}
}
