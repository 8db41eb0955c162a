package cli

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	// maxShopBars lets the shop bars and the total bar fit on a small screen.
	maxShopBars      = 8
	progressBarWidth = 40
)

// progressDisplay draws a crawl's progress bars on a terminal, and prints result lines above them.
// Without a terminal it prints only the lines. It is safe for concurrent use.
type progressDisplay struct {
	mutex     sync.Mutex
	output    *invocation   // its streams write above the bars
	container *mpb.Progress // nil without a terminal
	totalBar  *mpb.Bar
	shopBars  map[string]*shopBar
}

type shopBar struct {
	*mpb.Bar
	statusText atomic.Value
}

func (inv *invocation) startProgress(shopCount int) *progressDisplay {
	output := *inv
	display := &progressDisplay{output: &output, shopBars: map[string]*shopBar{}}

	if !isTerminal(inv.Stderr) || shopCount == 0 {
		return display
	}

	display.container = mpb.New(mpb.WithOutput(inv.Stderr), mpb.WithWidth(progressBarWidth))
	display.totalBar = display.container.AddBar(int64(shopCount),
		mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.CountersNoUnit("%d of %d shops")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)),
	)

	output.Stderr = display.container
	if isTerminal(inv.Stdout) {
		output.Stdout = display.container
	}

	return display
}

func (p *progressDisplay) updateShop(name string, productCount, requestCount int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	status := formatCount(productCount, "product") + ", " + formatCount(requestCount, "request")

	if bar, ok := p.shopBars[name]; ok {
		bar.statusText.Store(status)
		return
	}

	if p.container == nil || len(p.shopBars) >= maxShopBars {
		return
	}

	bar := new(shopBar)
	bar.statusText.Store(status)

	label := decor.Any(func(decor.Statistics) string {
		return fmt.Sprintf("%s: %s", name, bar.statusText.Load())
	})

	bar.Bar = p.container.AddSpinner(0, mpb.BarWidth(1), mpb.AppendDecorators(label))
	p.shopBars[name] = bar
}

func (p *progressDisplay) printMessage(format string, args ...any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.output.printMessage(format, args...)
}

// finishShop removes the shop's bar and prints its result.
func (p *progressDisplay) finishShop(name string, record any, line string) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	if bar, ok := p.shopBars[name]; ok {
		bar.Abort(true)
		delete(p.shopBars, name)
	}

	if p.totalBar != nil {
		p.totalBar.Increment()
	}

	return p.output.printResult(record, "%s", line)
}

// stop removes all bars and flushes the output. Call it after all other calls have returned.
func (p *progressDisplay) stop() {
	if p.container == nil {
		return
	}

	for _, bar := range p.shopBars {
		bar.Abort(true)
	}

	p.totalBar.Abort(true)
	p.container.Wait()
}
