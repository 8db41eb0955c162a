package model

// Brand is one brand under several names. The JSON names are a storage format.
type Brand struct {
	Name    string   `toml:"name" json:"name"`
	Aliases []string `toml:"aliases" json:"aliases,omitempty"`
}

// ListNames returns the name, followed by the aliases.
func (b Brand) ListNames() []string {
	return append([]string{b.Name}, b.Aliases...)
}
