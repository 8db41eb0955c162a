package httpx

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// formFiller writes a draft into the form from which it was submitted.
type formFiller struct {
	draft
	notice, noticeClass string
	orphanLabel         string // introduces the typed values whose controls the form no longer has
	// describeStoredValue is set for a stale form, which shows what the draft would overwrite and takes the current version.
	describeStoredValue func(value string) string
}

// fillDocument returns false if document lacks the draft's form.
func (f formFiller) fillDocument(document *html.Node) bool {
	for node := range document.Descendants() {
		if node.DataAtom != atom.Form || htmldoc.Attr(node, "method") != "post" {
			continue
		}

		if controls := listControls(document, node); f.isSubmittedForm(node, controls) {
			f.fillForm(node, controls)
			removeScrollTargets(document, append(controls, node))

			return true
		}
	}

	return false
}

// removeScrollTargets removes the IDs that the action URLs of elements name as their fragment. A browser would
// scroll to such a target and ignore the autofocus of the notice, so that a failed submission would look saved.
func removeScrollTargets(document *html.Node, elements []*html.Node) {
	isTargetID := map[string]bool{}

	for _, element := range elements {
		action := cmp.Or(htmldoc.Attr(element, "formaction"), htmldoc.Attr(element, "action"))
		if _, fragment, hasFragment := strings.Cut(action, "#"); hasFragment {
			isTargetID[fragment] = true
		}
	}

	for node := range document.Descendants() {
		if isTargetID[htmldoc.Attr(node, "id")] {
			setBooleanAttribute(node, "id", false)
		}
	}
}

// listControls returns the controls inside form, and those that name it in their form attribute.
func listControls(document, form *html.Node) []*html.Node {
	formID := htmldoc.Attr(form, "id")

	root := form
	if formID != "" {
		root = document
	}

	var controls []*html.Node

	for node := range root.Descendants() {
		if !slices.Contains([]atom.Atom{atom.Input, atom.Textarea, atom.Select, atom.Button}, node.DataAtom) {
			continue
		}

		ownerID := htmldoc.Attr(node, "form")
		if ownerID == "" && slices.Contains(slices.Collect(node.Ancestors()), form) || ownerID != "" && ownerID == formID {
			controls = append(controls, node)
		}
	}

	return controls
}

// isSubmittedForm compares the action and the hidden inputs, by which the forms of a list differ.
func (f formFiller) isSubmittedForm(form *html.Node, controls []*html.Node) bool {
	hasAction := f.isActionURL(htmldoc.Attr(form, "action"))

	for _, control := range controls {
		if htmldoc.HasAttr(control, "formaction") && f.isActionURL(htmldoc.Attr(control, "formaction")) {
			hasAction = true
		}

		name := htmldoc.Attr(control, "name")
		isIgnored := strings.HasPrefix(name, reservedFieldPrefix) || slices.Contains(secretFields, name)
		isIdentifying := htmldoc.Attr(control, "type") == "hidden" && !isIgnored

		if isIdentifying && !slices.Contains(f.values[name], htmldoc.Attr(control, "value")) {
			return false
		}
	}

	return hasAction
}

func (f formFiller) isActionURL(action string) bool {
	pageURL, err := url.Parse(f.values.Get(pageField))
	if err != nil {
		return false
	}

	actionURL, err := pageURL.Parse(action)

	return err == nil && actionURL.EscapedPath() == f.actionPath
}

func (f formFiller) fillForm(form *html.Node, controls []*html.Node) {
	indexByName := map[string]int{}

	for _, control := range controls {
		name := htmldoc.Attr(control, "name")
		if control.DataAtom == atom.Button || name == "" {
			continue
		}

		f.fillControl(control, name, indexByName[name])
		indexByName[name]++
	}

	f.showOrphanValues(form, controls)

	// The focus scrolls a long page to the form, and makes a screen reader announce the notice.
	notice := newTextElement(atom.P, "notice form-notice "+f.noticeClass, f.notice)
	setAttribute(notice, "role", "alert")
	setAttribute(notice, "tabindex", "-1")
	setBooleanAttribute(notice, "autofocus", true)
	form.InsertBefore(notice, form.FirstChild)

	for ancestor := range form.Ancestors() {
		if ancestor.DataAtom == atom.Details {
			setAttribute(ancestor, "open", "")
		}
	}
}

// showOrphanValues keeps what was typed into a row that somebody has removed since.
func (f formFiller) showOrphanValues(form *html.Node, controls []*html.Node) {
	orphans := draft{values: maps.Clone(f.values)}
	for _, control := range controls {
		delete(orphans.values, htmldoc.Attr(control, "name"))
	}

	if texts := orphans.listTypedValues(); len(texts) > 0 {
		form.InsertBefore(newTextElement(atom.Pre, "form-orphans", f.orphanLabel+":\n"+strings.Join(texts, "\n")), form.FirstChild)
	}
}

// fillControl sets a control, which has this index among those with its name.
func (f formFiller) fillControl(control *html.Node, name string, index int) {
	submitted := f.values[name]
	inputType := htmldoc.Attr(control, "type")

	switch {
	case name == versionField && f.describeStoredValue == nil:
		// With the current version, the next submission would overwrite a change that nobody has seen.
		setAttribute(control, "value", f.values.Get(name))
	case inputType == "hidden" || inputType == "file" || inputType == "submit" || htmldoc.HasAttr(control, "disabled"):
	case inputType == "checkbox" || inputType == "radio":
		f.fillChoice(control, submitted)
	case control.DataAtom == atom.Select:
		f.fillSelect(control, submitted)
	case index < len(submitted):
		f.fillText(control, strings.ReplaceAll(submitted[index], "\r\n", "\n"))
	}
}

func (f formFiller) fillChoice(control *html.Node, submitted []string) {
	value := "on"
	if htmldoc.HasAttr(control, "value") {
		value = htmldoc.Attr(control, "value")
	}

	wasChecked := htmldoc.HasAttr(control, "checked")
	isChecked := slices.Contains(submitted, value)
	setBooleanAttribute(control, "checked", isChecked)

	switch {
	case wasChecked && !isChecked:
		f.showStoredValue(control, "☑")
	case isChecked && !wasChecked:
		f.showStoredValue(control, "☐")
	}
}

func (f formFiller) fillSelect(control *html.Node, submitted []string) {
	for option := range control.Descendants() {
		if option.DataAtom != atom.Option {
			continue
		}

		value := strings.TrimSpace(getText(option))
		if htmldoc.HasAttr(option, "value") {
			value = htmldoc.Attr(option, "value")
		}

		isSelected := slices.Contains(submitted, value)
		if htmldoc.HasAttr(option, "selected") && !isSelected {
			f.showStoredValue(control, getText(option))
		}

		setBooleanAttribute(option, "selected", isSelected)
	}
}

func (f formFiller) fillText(control *html.Node, text string) {
	var storedText string

	if control.DataAtom == atom.Textarea {
		storedText = getText(control)
		if control.FirstChild != nil {
			control.RemoveChild(control.FirstChild)
		}

		control.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	} else {
		storedText = htmldoc.Attr(control, "value")
		setAttribute(control, "value", text)
	}

	if storedText != text {
		f.showStoredValue(control, storedText)
	}
}

func (f formFiller) showStoredValue(control *html.Node, value string) {
	if f.describeStoredValue == nil {
		return
	}

	if value == "" {
		value = "–"
	}

	control.Parent.InsertBefore(newTextElement(atom.Span, "stored-value", f.describeStoredValue(value)), control.NextSibling)
}
