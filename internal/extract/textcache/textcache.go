// Package textcache caches what is derived from the short texts that repeat within a shop: option values, tags and brands.
package textcache

import "strings"

const (
	// maxEntryCount bounds the memory of a Cache. Texts repeat within one shop, so a full cache is cleared.
	maxEntryCount = 4096
	// maxTextBytes keeps unusually long texts out of a Cache.
	maxTextBytes = 512
)

// Cache holds the results of one function of a text. The zero value is ready to use. It is not safe for concurrent use.
type Cache[Value any] struct {
	values map[string]Value
}

// Get returns the cached value of text, or else that of compute, which must depend on nothing but its argument.
func (c *Cache[Value]) Get(text string, compute func(text string) Value) Value {
	if value, ok := c.values[text]; ok {
		return value
	}

	if len(text) > maxTextBytes {
		return compute(text)
	}

	if c.values == nil {
		c.values = map[string]Value{}
	}

	if len(c.values) >= maxEntryCount {
		clear(c.values)
	}

	// A substring would keep the whole response or description in memory.
	text = strings.Clone(text)
	value := compute(text)
	c.values[text] = value

	return value
}
