package config_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
)

const wheyCollection = "[[collection]]\nname = 'whey'\n"

func TestFactRulesParsing(t *testing.T) {
	cfg := mustLoadConfig(t, wheyCollection+`category_sets = ["Supplements"]
		only_categories = true
		discount_window = "10d"
		[[collection.category]]
		name = "Nut Butter"
		words = ["peanut butter", "*nussmus"]
		[[collection.category]]
		name = "creatine"
		words = ["creapure"]`)

	categories, err := cfg.Collections[0].CompileCategorySet()
	if err != nil {
		t.Fatal(err)
	}

	for title, expected := range map[string][]string{
		"Erdnussmus": {"nut-butter"},
		"Creatine":   nil,
		"Creapure":   {"creatine"},
		"BCAA":       {"amino-acids"},
	} {
		got := new(facts.Deriver).Derive(&model.Listing{Title: title}, []facts.Collection{{Categories: categories}}, nil).Categories
		if !slices.Equal(got, expected) {
			t.Errorf("title %q: got categories %v, expected %v", title, got, expected)
		}
	}

	const day = 24 * time.Hour
	for collections, expected := range map[string]time.Duration{"whey": 10 * day, "whey other": 30 * day, "": 30 * day} {
		got := cfg.ResolveDiscountWindow(&model.Shop{Collections: strings.Fields(collections)})
		if got != expected {
			t.Errorf("collections %q: got discount window %s, expected %s", collections, got, expected)
		}
	}
}

func TestInvalidFactRulesAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		wheyCollection + `category_sets = ["whey"]`:            `expected "supplements"`,
		wheyCollection + `only_categories = true`:              "would list nothing",
		wheyCollection + `discount_window = "30m"`:             "whole days",
		wheyCollection + "[[collection.category]]\nname = 'a'": "at least one word",
	})
}
