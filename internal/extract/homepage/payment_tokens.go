package homepage

// tokenClass is the role of a word or punctuation mark in a statement about payment methods.
type tokenClass uint8

const (
	tokenUnknown      tokenClass = iota
	tokenMethod                  // the name of a payment method
	tokenNegator                 // "not"
	tokenUnavailable             // "unavailable": a negator and an availability word in one
	tokenAvailability            // "accept", "available"
	tokenFiller                  // may stand between a negator and the word that it negates
	tokenRestriction             // "for": limits a negation to some orders
	tokenOtherSubject            // "fees": takes the negation away from the method
	tokenConjunction             // "and", "or", "/"
	tokenOnly                    // "only"
	tokenComma
	tokenColon // also a parenthesis, a question mark or a cell boundary
	tokenDash
	tokenClauseEnd // "but", "."
)

var tokenClassByKey = map[string]tokenClass{
	"negator": tokenNegator, "unavailable": tokenUnavailable, "availability": tokenAvailability, "filler": tokenFiller,
	"restriction": tokenRestriction, "other_subject": tokenOtherSubject, "conjunction": tokenConjunction, "only": tokenOnly,
	"clause_end": tokenClauseEnd,
}

var tokenClassByPunctuation = map[string]tokenClass{
	",": tokenComma, "/": tokenConjunction, "&": tokenConjunction,
	":": tokenColon, "(": tokenColon, "?": tokenColon, "\t": tokenColon,
	"–": tokenDash, "—": tokenDash, " - ": tokenDash,
	".": tokenClauseEnd, "!": tokenClauseEnd, ";": tokenClauseEnd, ")": tokenClauseEnd,
	"|": tokenClauseEnd, "•": tokenClauseEnd, "·": tokenClauseEnd, "\n": tokenClauseEnd,
}
