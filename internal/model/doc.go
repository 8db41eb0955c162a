// Package model defines the domain types that all other packages share (shops, products, offers, facts and money),
// and the rules that depend on those types alone.
package model
