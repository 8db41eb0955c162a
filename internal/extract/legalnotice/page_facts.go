package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
)

// pageFacts holds a page's segments and the fields that the other fields depend on.
type pageFacts struct {
	site          string
	title         string
	segments      segmentList
	registerEntry registerEntry
	address       addressCandidate
	country       string
	vatID         fieldCandidate
	// isCompleteNotice is set for a legal notice with an address. Terms and contact pages leave details to the footer.
	isCompleteNotice bool
	email            fieldCandidate
}

// readPage reads the fields in the order in which each helps to tell the country of the next.
func readPage(document *htmldoc.Document, site string) pageFacts {
	page := pageFacts{site: site, title: document.Title(), segments: assignRoles(segmentDocument(document), site)}

	hints := collectCountryHints(page.segments, site, document.Language())
	hints.addNumberHint(vat.ParseCountry(extractVATID(page.segments, "").value))

	page.registerEntry = extractRegisterEntry(page.segments, hints)
	hints.addNumberHint(page.registerEntry.country)

	page.address = extractPostalAddress(page.segments, hints)
	page.country = inferCountry(page.address, hints)
	page.vatID = extractVATID(page.segments, page.country)
	page.email = extractEmail(page.segments, site, page.address)
	page.isCompleteNotice = page.address.isInMainContent() && (page.segments.hasTitle() || noticeTitles.HasMatch(page.title))

	return page
}

// isLineOfNumber reports whether the segment at index states the operator's register number.
func (p pageFacts) isLineOfNumber(index int) bool {
	return p.registerEntry.value != "" && p.registerEntry.segmentIndex == index && !p.address.isNear(index)
}

// listDetails returns the fields that a name stands next to. Their values may be empty.
func (p pageFacts) listDetails() []fieldCandidate {
	return []fieldCandidate{p.registerEntry.fieldCandidate, p.vatID, p.address.fieldCandidate}
}

// isNearDetails reports whether the address or a number is at most maxDistance segments from the one at index.
func (p pageFacts) isNearDetails(index, maxDistance int) bool {
	return slices.ContainsFunc(p.listDetails(), func(field fieldCandidate) bool {
		return field.value != "" && max(index-field.segmentIndex, field.segmentIndex-index) <= maxDistance
	})
}

// confirmsName reports whether name, in the segment at index, is next to the operator's details or named like its domain.
func (p pageFacts) confirmsName(index int, name string) bool {
	return p.isNearDetails(index, 1) || p.isNamedAfterDomain(name)
}

// isNamedAfterDomain reports whether the first word of name is part of the domain of the site or of its email address.
func (p pageFacts) isNamedAfterDomain(name string) bool {
	key := FoldAlphanumeric(buildNameKey(name))

	return len(key) > 3 && strings.Contains(p.joinDomainLabels(), key) || p.isSpelledByDomain(name)
}

// isSpelledByDomain is like isNamedAfterDomain, for the whole name.
func (p pageFacts) isSpelledByDomain(name string) bool {
	key := FoldAlphanumeric(name)
	return len(key) > 4 && strings.Contains(p.joinDomainLabels(), key)
}

func (p pageFacts) joinDomainLabels() string {
	_, emailHost, _ := strings.Cut(p.email.value, "@")
	return FoldAlphanumeric(ExtractDomainLabel(p.site)) + " " + FoldAlphanumeric(ExtractDomainLabel(emailHost))
}

// canBeOwnerName reports whether name, which the segment at index labels as the registered one, may be a sole trader's own.
func (p pageFacts) canBeOwnerName(index int, name string) bool {
	if !p.segments.canBePersonName(name) {
		return false
	}

	context := takePrefix(p.segments[index].text, 300) + "\n" + takePrefix(p.segments.getNeighborText(index, 1), 300)
	isIncorporated := hasLegalFormWord(context) || shareCapitalPhrases.HasMatch(context) || formDescriptions.HasMatch(context)

	if _, afterName, _ := strings.Cut(context, name+" "); ownerSeparators.contains(strings.SplitN(afterName, " ", 2)[0]) {
		return false
	}

	// A person's mailbox usually has a separator between the names.
	isBrand := p.isNamedAfterDomain(name) || strings.HasPrefix(p.email.value, FoldAlphanumeric(name)+"@")

	return soleTraderPhrases.HasMatch(context) || !isIncorporated && !isBrand
}
