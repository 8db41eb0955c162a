package model

import "strings"

// DecodeDomainName returns the Unicode form of a canonical host name, or name itself if it has no valid one.
func DecodeDomainName(name string) string {
	if !strings.Contains(name, "xn--") {
		return name
	}

	unicodeName, err := idnaProfile.ToUnicode(name)
	if err != nil {
		return name
	}

	return unicodeName
}

// FormatDomainName returns a canonical host name for display. A Unicode name is followed by its ASCII form,
// because any letter outside ASCII can be mistaken for another.
func FormatDomainName(name string) string {
	unicodeName := DecodeDomainName(name)
	if unicodeName == name {
		return name
	}

	return unicodeName + " (" + name + ")"
}
