package quantity

import (
	"slices"
	"strings"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxBarePackCount is the largest number under an option such as "Quantity" that counts packs.
	maxBarePackCount = 48
	// minBarePillCount is the smallest number under an option such as "Size" that counts the product's pills.
	minBarePillCount = 20
)

// option is the parsed name of a product option or attribute.
type option struct {
	nameClass grammar.Class
	unit      string // a unit in the name, as in "Weight (g)"
}

// variantStatement is what a variant's name states.
type variantStatement struct {
	grammar.Statement
	name *title.Title
}

func (r *Resolver) parseOptionName(name string) option {
	parsed := r.titleParser.ParseVariant(name)
	opt := option{nameClass: grammar.ClassifyWords(parsed.Tokens)}

	for _, t := range parsed.Tokens {
		if grammar.IsUnit(t.Text) {
			opt.unit = t.Text
		}
	}

	return opt
}

// parseOptionValue parses a value of opt. The name of opt determines the meaning of a bare number.
func (r *Resolver) parseOptionValue(opt option, value string) grammar.Statement {
	parsed := r.titleParser.ParseVariant(value)

	count := 0
	if len(parsed.Tokens) == 1 {
		count = parseBareInteger(parsed.Tokens, 0)
	}

	// "Servings" counts them, but "Serving size" and "Portion" are a dose.
	isDose := opt.nameClass.HasAny(grammar.ClassDose) && !opt.nameClass.HasAny(grammar.ClassCountLabel|grammar.ClassBox)
	if opt.nameClass.HasAny(grammar.ClassServings) && (count > 0 && !isDose || parsed.Statement.HasServings()) {
		if count > 0 {
			return grammar.NewServingsStatement(count)
		}

		return parsed.Statement
	}

	if opt.nameClass.HasAny(grammar.ClassIgnoredLabel | grammar.ClassDose | grammar.ClassCapacity) {
		return grammar.Statement{}
	}

	if opt.unit != "" && len(parsed.Tokens) == 1 && parsed.Tokens[0].Kind == token.Number {
		return r.titleParser.ParseVariant(value + " " + opt.unit).Statement
	}

	result := getValueStatement(parsed)
	result.IsRecurring = result.IsRecurring && !opt.nameClass.HasAny(grammar.ClassRecurring)

	if count > 0 {
		r.applyBareNumber(&result, opt, count)
	}

	return result
}

// applyBareNumber adds number, the whole value of opt, to statement.
func (r *Resolver) applyBareNumber(statement *grammar.Statement, opt option, number int) {
	isAmount := opt.nameClass.HasAny(grammar.ClassContentLabel | grammar.ClassCountLabel)

	// Shops misname their options, so a usual pill count also counts under another name.
	isMonthlySupply := isSupplyCount(number) && r.productClass.HasAny(grammar.ClassPill)

	switch {
	case opt.nameClass.HasAny(grammar.ClassDelivery | grammar.ClassPeriod):
		statement.IsRecurring = number > 1
	case opt.nameClass.HasAny(grammar.ClassAnyPieceType):
		statement.PieceCount = number
		statement.PieceClass = opt.nameClass & grammar.ClassAnyPieceType
	case (isAmount || isMonthlySupply) && number >= minBarePillCount && r.productClass.HasAny(grammar.ClassAnySmallPiece):
		statement.PieceCount = number
		statement.PieceClass = r.productClass & grammar.ClassAnySmallPiece
	case opt.nameClass.HasAny(grammar.ClassCountLabel) && number <= maxBarePackCount:
		statement.PackCount = number
	case opt.nameClass.HasAny(grammar.ClassWeightLabel | grammar.ClassCountLabel):
		statement.IsAmbiguous = true
	}
}

// getValueStatement returns the statement of an option value without the capacity of a vessel that it names.
// A weight remains, because a value may name the device for which a coffee is ground.
func getValueStatement(value *title.Title) grammar.Statement {
	statement := value.Statement
	if statement.FirstSize().Unit == model.UnitMilliliter && value.Head.Class.HasAny(title.Durable) {
		statement.RemoveCapacities(grammar.ClassLikelyDurable)
	}

	return statement
}

// parseBareInteger returns the integer at index if it is a whole option value, and 0 otherwise.
func parseBareInteger(tokens token.List, index int) int {
	if !isBareNumber(tokens, index) {
		return 0
	}

	return tokens[index].ParseInteger()
}

// isBareNumber reports whether the token at index is a number, and a whole option value.
func isBareNumber(tokens token.List, index int) bool {
	isSeparator := func(t token.Token) bool { return t.Kind == token.None || t.Text == "/" && !t.IsAdjacent }

	return tokens[index].Kind == token.Number && isSeparator(tokens.At(index-1)) && isSeparator(tokens.At(index+1))
}

func hasNumber(tokens token.List) bool {
	return slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Kind == token.Number })
}

// parseVariants sets r.variants. names holds the parsed name of each variant.
func (r *Resolver) parseVariants(product *model.Product, names []*title.Title) {
	r.variants = r.variants[:0]
	for i, name := range names {
		statement := r.parseVariantName(product.Variants[i].Name, name)
		statement.RemoveCapacities(r.productClass)
		r.variants = append(r.variants, variantStatement{Statement: statement, name: name})
	}
}

// parseVariantName parses each value in name with its option. If their numbers differ, it takes parsed, the whole name.
func (r *Resolver) parseVariantName(name string, parsed *title.Title) grammar.Statement {
	statesNothing := parsed.Statement.IsEmpty() && !hasNumber(parsed.Tokens)
	if statesNothing && len(r.options) <= 1 || strings.Count(name, model.OptionSeparator)+1 != len(r.options) {
		return getValueStatement(parsed)
	}

	var result grammar.Statement
	for _, opt := range r.options {
		var value string
		value, name, _ = strings.Cut(name, model.OptionSeparator)

		statement := r.parseOptionValue(opt, value)
		result.MergeOption(&statement)
	}

	// The serving size of a multipack of drinks is the volume of one can.
	isDrinkPack := r.productClass.HasAny(grammar.ClassDrink) && result.PackCount > 1 && len(result.Sizes) == 0
	if isDrinkPack && parsed.Statement.ResolveQuantity(r.productClass).Unit == model.UnitMilliliter {
		return parsed.Statement
	}

	return result
}
