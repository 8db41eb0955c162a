package quantity

import (
	"cmp"
	"slices"
)

// maxSizeCount is the number of sizes above which a statement is ambiguous.
const maxSizeCount = 4

// Statement holds everything that a text states about quantity, before it is resolved to one value.
// Copies share Sizes, so no method modifies its elements.
type Statement struct {
	Sizes      []Size
	PackCount  int   // "pack of 3"
	PieceCount int   // "60 capsules"
	PieceClass Class // the type of the counted pieces
	Class      Class // the union of the classes of the words that describe the product

	IsBoxCount        bool // a size next to PackCount may be the total, as with "box of 12"
	HasBareMultiplier bool // PackCount comes from a bare "x3"
	IsRecurring       bool // the text states a number of deliveries or months
	IsAmbiguous       bool

	hasNestedCounts           bool // each pack contains PieceCount pieces, as in "2 x 60 capsules"
	mayBeBackpack             bool // PackCount may be a volume in liters, as in "Trail 28 Pack"
	mayPrecedeTotal           bool // a small weight after the pack count may be the total: "8'li paket 56 g"
	precedesSizeInParentheses bool // "2 boxes (1 kg)", in which the size is as often the total
	hasAmbiguousServings      bool
	hasLeadingPackCount       bool // PackCount precedes servings, which may therefore be the total
	servings                  int
}

// NewServingsStatement returns the statement of a bare number under a label such as "Servings".
func NewServingsStatement(servings int) Statement {
	return Statement{servings: servings}
}

// IsEmpty reports whether s states no size and no count. It may state servings.
func (s *Statement) IsEmpty() bool {
	return len(s.Sizes) == 0 && s.PackCount == 0 && s.PieceCount == 0 && !s.IsAmbiguous
}

// FirstSize returns the first size, or the zero value if there is none.
func (s *Statement) FirstSize() Size {
	if len(s.Sizes) == 0 {
		return Size{}
	}

	return s.Sizes[0]
}

// TotalCount returns the product of the pack count and the piece count, which is at least 1.
func (s *Statement) TotalCount() int {
	return max(s.PackCount, 1) * max(s.PieceCount, 1)
}

// HasServings reports whether s mentions a number of servings, which may be ambiguous.
func (s *Statement) HasServings() bool {
	return s.servings > 0
}

// ResolveServings returns the servings of all packs, or 0 if s states none or if they may be those of one pack or of all.
func (s *Statement) ResolveServings() int {
	packCount := max(s.PackCount, s.FirstSize().Multiplier)

	switch {
	case s.hasAmbiguousServings || s.IsAmbiguous:
		return 0
	case packCount <= 1 || packCount == s.servings:
		return s.servings
	case s.hasLeadingPackCount || s.FirstSize().Multiplier > 1:
		return 0
	}

	return s.servings * packCount
}

// MergeOption adds the statement of another option of the same variant.
func (s *Statement) MergeOption(other *Statement) {
	s.Class |= other.Class
	s.IsRecurring = s.IsRecurring || other.IsRecurring

	hasTwoServings := s.servings > 0 && other.servings > 0 && s.servings != other.servings
	s.hasAmbiguousServings = s.hasAmbiguousServings || other.hasAmbiguousServings || hasTwoServings
	s.hasLeadingPackCount = s.hasLeadingPackCount || other.hasLeadingPackCount
	s.servings = cmp.Or(s.servings, other.servings)

	// Two options with a size each describe two items, as in a bundle whose parts the shopper selects.
	hasTwoSizes := len(s.Sizes) > 0 && s.FirstSize().definition == other.FirstSize().definition
	hasTwoCounts := s.PackCount > 0 && other.PackCount > 0 || s.PieceCount > 0 && other.PieceCount > 0

	if other.IsAmbiguous || hasTwoSizes || hasTwoCounts {
		s.IsAmbiguous = true
	}

	if len(s.Sizes) == 0 {
		s.Sizes = other.Sizes
	} else {
		for _, otherSize := range other.Sizes {
			s.addSize(otherSize)
		}
	}

	s.MergeCounts(other)
}

// MergeCounts adds the counts of other that s lacks.
func (s *Statement) MergeCounts(other *Statement) {
	s.PackCount = cmp.Or(s.PackCount, other.PackCount)
	s.PieceCount = cmp.Or(s.PieceCount, other.PieceCount)
	s.PieceClass |= other.PieceClass
	s.IsBoxCount = s.IsBoxCount || other.IsBoxCount
	s.HasBareMultiplier = s.HasBareMultiplier || other.HasBareMultiplier
	s.precedesSizeInParentheses = s.precedesSizeInParentheses || other.precedesSizeInParentheses
	s.hasNestedCounts = s.hasNestedCounts || other.hasNestedCounts
}

// RemoveCapacities removes what cannot be the net content of a product of productClass.
func (s *Statement) RemoveCapacities(productClass Class) {
	if s.mayBeBackpack && len(s.Sizes) == 0 && !productClass.HasAny(ClassConsumable|ClassLikelyDurable|ClassDurable) {
		s.PackCount = 0
	}

	s.removeSizes(func(size Size) bool { return !size.isNetContent(productClass) })
}

func (s *Statement) addSize(size Size) {
	if len(s.Sizes) == maxSizeCount {
		s.IsAmbiguous = true
		return
	}

	s.Sizes = append(slices.Clip(s.Sizes), size)
}

func (s *Statement) removeSizes(isRemoved func(Size) bool) {
	if slices.ContainsFunc(s.Sizes, isRemoved) {
		s.Sizes = slices.DeleteFunc(slices.Clone(s.Sizes), isRemoved)
	}
}

// HasCount reports whether s states a number of packs or pieces.
func (s *Statement) HasCount() bool {
	return s.PackCount > 0 || s.PieceCount > 0 || s.FirstSize().Multiplier > 0
}
