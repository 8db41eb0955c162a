package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

var idFieldPattern = regexp.MustCompile(`"id":"?([^",}]+)`)

// newCommandSteps returns one step per command line. The part of a line after a "|" is run, but omitted from the name.
func newCommandSteps(commandLines ...string) []step {
	var steps []step
	for _, line := range commandLines {
		name, arguments, _ := strings.Cut(line, "|")
		steps = append(steps, step{name: name, run: newCommandStep(name + " " + arguments)})
	}

	return steps
}

func newCommandStep(commandLine string) stepFunc {
	return func(t *trial, ctx context.Context) (resourceUsage, error) {
		command := t.newStepCommand(ctx, strings.Fields(commandLine)...)
		return measureCommand(command)
	}
}

// newFirstEntryStep measures commandLine with the ID of the first entry that listCommandLine prints.
func newFirstEntryStep(commandLine, listCommandLine string) step {
	run := func(t *trial, ctx context.Context) (resourceUsage, error) {
		output, err := t.newStepCommand(ctx, strings.Fields(listCommandLine+" --json")...).Output()
		if err != nil {
			return resourceUsage{}, fmt.Errorf("%s: %w", listCommandLine, err)
		}

		match := idFieldPattern.FindSubmatch(output)
		if match == nil {
			return resourceUsage{}, fmt.Errorf("%s printed no entry with an id: %.200s", listCommandLine, output)
		}

		return newCommandStep(commandLine+" "+string(match[1]))(t, ctx)
	}

	return step{name: commandLine, run: run}
}

// formatProductKey returns the key of a product of shop 0.
func formatProductKey(product model.Product) string {
	return formatShopName(0) + "/" + product.ID
}

// formatOfferKey returns the key of the first offer of a product of shop 0.
func formatOfferKey(product model.Product) string {
	return formatProductKey(product) + "/" + product.Variants[0].ID
}

// buildQuerySteps returns the commands that change no product. product must belong to shop 0.
func buildQuerySteps(product model.Product, webhookURL string) []step {
	category := product.Categories[0]
	shopName := formatShopName(1)

	steps := newCommandSteps(
		"version",
		"search the",
		"search --collapse --sort total_price --currency USD|white",
		"history|"+formatOfferKey(product),
		"match show|"+formatOfferKey(product),
		"shops",
		"shops --removed",
		"set --interval 12h|"+shopName,
		"pause|"+shopName,
		"resume|"+shopName,
		"correct list",
		"channels add|hook --webhook "+webhookURL,
		"alerts add|new-products new "+category,
		"alerts add --any-shop|item drop --currency USD --shop "+formatShopName(0)+" --product "+product.ID+" --variant "+product.Variants[0].ID,
		"alerts list",
		"alerts send",
		"channels list",
		"clicks",
		"coupons add|"+shopName+" TEN --percent 10 --ends "+time.Now().Add(30*day).Format(time.DateOnly),
		"coupons list",
		"deliveries list",
		"deliveries preview",
		"deliveries subscribers",
		"deliveries retry all",
		"exclusions preview|"+category,
		"quarantine list",
		"review list",
		"keys list",
		"keys rotate",
		"messages export en",
		"owner list",
		"doctor",
		"mcp")

	return append(steps, newFirstEntryStep("coupons remove", "coupons list"))
}

// buildEditSteps returns the commands that change products, each followed by the update of derived data that it causes.
// products must belong to shop 0.
func buildEditSteps(products []model.Product) []step {
	first, second := products[len(products)-1], products[len(products)-2]
	period := fmt.Sprint(" --from ", time.Now().Add(-20*day).Format(time.DateOnly), " --until ", time.Now().Add(-10*day).Format(time.DateOnly))

	edits := slices.Concat(
		newCommandSteps(
			"set --shipping 4.95|"+formatShopName(0),
			"correct set|"+formatOfferKey(first)+" quantity 500 g",
			"correct set --item|"+formatOfferKey(second)+" quantity 500 g",
			"correct clear|"+formatProductKey(first),
			"match join-groups|"+formatProductKey(first)+" "+formatProductKey(second),
			"match split-group|"+formatProductKey(second),
			"match split|"+formatOfferKey(products[0]),
			"brands set|DEWALT Stanley",
			"brands remove|DEWALT",
			"exclusions add|"+first.Categories[0]),
		[]step{newFirstEntryStep("changes undo", "changes list"), newFirstEntryStep("review dismiss", "review list")},
		newCommandSteps("delete history|"+formatShopName(0)+period),
		[]step{newFirstEntryStep("delete revert", "delete list")},
		newCommandSteps("remove|"+formatShopName(2), "remove --purge|"+formatShopName(2)))

	for i, edit := range edits {
		edits[i].run = func(t *trial, ctx context.Context) (resourceUsage, error) { return t.measureEdit(ctx, edit.run) }
	}

	return append(edits, newCommandSteps("brands list", "exclusions list", "changes list", "delete list")...)
}

// measureEdit adds the usage of the next search to that of runEdit, because an edit may leave its work to that search.
func (t *trial) measureEdit(ctx context.Context, runEdit stepFunc) (resourceUsage, error) {
	edit, err := runEdit(t, ctx)
	if err != nil {
		return resourceUsage{}, err
	}

	t.currentStep += ", next search"

	update, err := newCommandStep("search the")(t, ctx)

	return resourceUsage{
		cpuTime:    edit.cpuTime + update.cpuTime,
		wallTime:   edit.wallTime + update.wallTime,
		peakMemory: max(edit.peakMemory, update.peakMemory),
	}, err
}
