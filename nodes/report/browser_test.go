package report_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "pqfs/decode/pqtest"
	"pqfs/nodes/report"
)

// browser is a tab of Chromium, worked with real mouse and key events. Whatever fails ends the test.
type browser struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // it is how chromedp names a tab
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	Need(t, "chromium", err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

// openMap shows a file's map in a window of some width.
func openMap(t *testing.T, tab context.Context, data []byte, width int64) browser {
	path := filepath.Join(t.TempDir(), "map.html")
	Must(0, os.WriteFile(path, Must(report.Map(t.Context(), survey(t, data))), 0o600))
	b := browser{t, tab}
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
	b.await(`document.querySelector("#panel h2") !== null`)
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.tab, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) evaluate[T any](script string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.tab, chromedp.Evaluate[T](script))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return result
}

func (b browser) await(condition string) {
	b.t.Helper()
	for end := time.Now().Add(20 * time.Second); !b.evaluate[bool](condition); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			b.t.Fatal("it never held that ", condition)
		}
	}
}

// click presses the mouse on the middle of the first element that matches.
func (b browser) click(selector string) {
	b.t.Helper()
	at := b.evaluate[[]float64](`{
		const target = document.querySelector(` + strconv.Quote(selector) + `);
		target.scrollIntoView({block: "center"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// clickBlock clicks the block of the map that has this name.
func (b browser) clickBlock(name string) {
	b.t.Helper()
	b.click(`.block[title^="` + name + `:"]`)
}

func (b browser) press(keys ...string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// texts returns that of every element that matches.
func (b browser) texts(selector string) []string {
	b.t.Helper()
	return b.evaluate[[]string](`[...document.querySelectorAll(` + strconv.Quote(selector) + `)].map(e => e.textContent)`)
}

func (b browser) wantText(selector, want string) {
	b.t.Helper()
	if got := strings.Join(b.texts(selector), "|"); !strings.Contains(got, want) {
		b.t.Errorf("%s has %q, want %q", selector, got, want)
	}
}

// facts returns the panel's facts by name, with a number's digits alone, and its path.
func (b browser) facts() map[string]string {
	b.t.Helper()
	facts := map[string]string{"path": b.texts("#panel code")[0]}
	values := b.texts("#panel dd")
	for i, name := range b.texts("#panel dt") {
		first, _, _ := strings.Cut(values[i], " ")
		facts[name] = strings.ReplaceAll(first, ",", "")
	}
	return facts
}
