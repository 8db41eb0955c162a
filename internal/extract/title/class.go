package title

// Class says what kind of thing a noun names. Each class is one bit.
type Class uint32

// The noun classes.
const (
	Substance   Class = 1 << iota // what is consumed, in no particular form: whey, creatine, coffee, tea
	Powder                        // also beans, ground coffee and loose leaves
	Capsule                       // also tablets, softgels and coffee pods
	Gummy                         // also chews
	Bar                           // a snack bar
	Snack                         // cookies, chips, wafers
	Drink                         // ready to drink, also a shot or a gel
	Food                          // any other food: spread, syrup, pasta
	Cosmetic                      // also candles and cleaning agents: not eaten, but sold by net quantity
	Merchandise                   // clothing, bags, books and stickers
	Vessel                        // sold empty, so that its volume is a capacity: shaker, mug, bottle
	Device                        // equipment, whose weight is no net quantity: grinder, scoop, laptop
	Accessory                     // a part of or for something else: case, cable, filter paper
	Brew                          // with Substance: coffee or tea, which also name flavors
)

// The groups of classes.
const (
	Forms      = Powder | Capsule | Gummy | Bar | Snack | Drink | Food
	Consumable = Substance | Forms
	Durable    = Merchandise | Vessel | Device | Accessory
)

// HasAny reports whether c contains one of classes.
func (c Class) HasAny(classes Class) bool {
	return c&classes != 0
}

// Noun is a known noun in a title.
type Noun struct {
	Class      Class
	Start, End int // token indexes; End is exclusive

	traits trait
}

// IsFlavor reports whether the noun can also name a flavor, as "cookie" and "coffee" can.
func (n Noun) IsFlavor() bool {
	return n.has(traitFlavor)
}

// IsGeneric reports whether the noun names a broad kind, as "drink" does and "energy drink" does not.
func (n Noun) IsGeneric() bool {
	return n.has(traitGeneric)
}
