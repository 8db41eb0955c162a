package analysis

// MaxShortTokenBytes is the maximum length of a token that is indexed in bigrams. Tokens such as "b" or "12" occur in
// too many documents for a fast phrase query.
const MaxShortTokenBytes = 3

// AppendBigramTerm appends the term for two short tokens that are written as one, as in "B-12" or "12/3".
func AppendBigramTerm(term []byte, first, second string) []byte {
	term = append(term, '+')
	term = append(term, first...)
	term = append(term, '+')

	return append(term, second...)
}

// IsJoiningSeparator reports whether separator, the text between two tokens, makes them parts of one model number.
func IsJoiningSeparator(separator string) bool {
	return separator == "" || separator == "-" || separator == "/" || separator == "." || separator == "_"
}
