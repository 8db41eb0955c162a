// Package browsertest drives Chromium in page tests. Such tests belong behind the build tag long.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Viewport is a window's size and color scheme.
type Viewport struct {
	Name          string
	Width, Height int64
	Dark          bool
}

// The viewports that pages are tested in.
var (
	Phone       = Viewport{Name: "phone", Width: 390, Height: 844}
	Desktop     = Viewport{Name: "desktop", Width: 1280, Height: 900}
	DarkPhone   = Viewport{Name: "phone-dark", Width: 390, Height: 844, Dark: true}
	DarkDesktop = Viewport{Name: "desktop-dark", Width: 1280, Height: 900, Dark: true}
)

const actionTimeout = 2 * time.Minute // for one action on a loaded machine

// Browser is one tab. Its methods end the test when they fail. Selectors are CSS.
type Browser struct {
	t          testing.TB
	tabContext context.Context
	viewport   Viewport
}

// Open starts Chromium, or skips the test if it is not installed. Names under .example and .test resolve to 127.0.0.1,
// and no other name resolves.
func Open(t testing.TB, viewport Viewport) *Browser {
	t.Helper()

	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.StartTimeout(actionTimeout),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("lang", "en"),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP *.example 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)

	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)

	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)

	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}

	browser := &Browser{t: t, tabContext: tab}
	browser.SetViewport(viewport)

	return browser
}

func runAction[Result any](b *Browser, description string, action chromedp.Action[Result]) Result {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tabContext, actionTimeout)
	defer cancel()

	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", description, err)
	}

	return result
}

// SetViewport changes the window's size and color scheme.
func (b *Browser) SetViewport(viewport Viewport) {
	b.t.Helper()
	b.viewport = viewport
	runAction(b, "sizing the window", chromedp.EmulateViewport(viewport.Width, viewport.Height))

	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if viewport.Dark {
		scheme.Value = "dark"
	}

	parameters := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}}
	runAction(b, "setting the color scheme", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, parameters)
		return err
	}))
}

// SetJavaScriptEnabled turns the scripts of pages on or off. CheckAccessibility needs them on.
func (b *Browser) SetJavaScriptEnabled(isEnabled bool) {
	b.t.Helper()

	parameters := emulation.SetScriptExecutionDisabledParams{Value: !isEnabled}
	runAction(b, "switching JavaScript", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, parameters)
		return err
	}))
}

// Navigate loads a page.
func (b *Browser) Navigate(pageURL string) {
	b.t.Helper()
	runAction(b, "loading "+pageURL, chromedp.Navigate(pageURL))
}

// SendKeys sends keys to an element.
func (b *Browser) SendKeys(selector, keys string) {
	b.t.Helper()
	runAction(b, "typing into "+selector, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Click clicks an element that causes no navigation.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	runAction(b, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// ClickAndWaitForNavigation clicks a link or a form's button, and waits for the next page.
func (b *Browser) ClickAndWaitForNavigation(selector string) {
	b.t.Helper()
	runAction(b, "following "+selector, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		return err
	}))
}

// ReadText waits for an element to be visible, and returns its text.
func (b *Browser) ReadText(selector string) string {
	b.t.Helper()
	return runAction(b, "reading "+selector, chromedp.Text(chromedp.CSS(selector), chromedp.NodeVisible))
}

// CurrentURL returns the URL of the page.
func (b *Browser) CurrentURL() string {
	b.t.Helper()
	return runAction(b, "reading the URL", chromedp.Location())
}

// Evaluate returns the value of a JavaScript expression or promise.
func Evaluate[Result any](b *Browser, expression string) Result {
	b.t.Helper()
	return runAction(b, "running a script", chromedp.Evaluate[Result](expression, chromedp.EvalAwaitPromise))
}

// SaveScreenshot saves the whole page as NAME-VIEWPORT.png in the directory SHOPWREN_TEST_SCREENSHOTS, if that is set.
func (b *Browser) SaveScreenshot(name string) {
	b.t.Helper()
	directory := os.Getenv("SHOPWREN_TEST_SCREENSHOTS")
	if directory == "" {
		return
	}

	Evaluate[bool](b, `Promise.allSettled([...document.images].map(image => (image.loading = "eager", image.decode()))).then(() => true)`)
	screenshot := runAction(b, "taking a screenshot", chromedp.FullScreenshot(100))
	if err := os.WriteFile(filepath.Join(directory, fmt.Sprintf("%s-%s.png", name, b.viewport.Name)), screenshot, 0o644); err != nil {
		b.t.Fatal(err)
	}
}

const axeViolationsScript = `axe.run({resultTypes: ["violations"]}).then(result => result.violations
	.filter(rule => rule.impact == "serious" || rule.impact == "critical")
	.map(rule => rule.id + ": " + rule.nodes.slice(0, 3).map(node => node.html + " " + node.failureSummary).join("\n")))`

// CheckAccessibility fails the test if the page is wider than the viewport, or if axe-core reports a serious violation.
// SHOPWREN_TEST_AXE is the directory of axe.min.js; without it only the width is checked.
func (b *Browser) CheckAccessibility() {
	b.t.Helper()
	if excess := Evaluate[int](b, `document.documentElement.scrollWidth - innerWidth`); excess > 0 {
		b.t.Errorf("%s is %d pixels wider than the %s screen", b.CurrentURL(), excess, b.viewport.Name)
	}

	directory := os.Getenv("SHOPWREN_TEST_AXE")
	if directory == "" {
		b.t.Log("SHOPWREN_TEST_AXE is not set, so axe-core did not run")
		return
	}

	axe, err := os.ReadFile(filepath.Join(directory, "axe.min.js"))
	if err != nil {
		b.t.Fatal(err)
	}

	if findings := Evaluate[[]string](b, string(axe)+";\n"+axeViolationsScript); len(findings) > 0 {
		b.t.Errorf("axe-core on %s (%s):\n%s", b.CurrentURL(), b.viewport.Name, strings.Join(findings, "\n"))
	}
}
