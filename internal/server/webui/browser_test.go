package webui_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const (
	// browserVariable names the Chromium to drive. Without it, the tests that need one skip.
	browserVariable = "PRECEDENT_TEST_BROWSER"
	// screenshotsVariable names a directory for [tab.screenshots].
	screenshotsVariable = "PRECEDENT_TEST_SCREENSHOTS"

	browserTimeout = 30 * time.Second
)

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

// sharedBrowser starts one Chromium for all tests. As root, and only then, chromedp passes --no-sandbox.
var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	program, err := exec.LookPath(os.Getenv(browserVariable))
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "precedent-browser")
	if err != nil {
		return nil, err
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home), chromedp.StartTimeout(2*browserTimeout),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)...)
	browser, _ := chromedp.NewContext(allocator)
	stopBrowser = func() {
		_ = chromedp.Cancel(browser)
		stop()
		_ = os.RemoveAll(home)
	}
	return browser, chromedp.Do(browser)
})

// A tab is a page in Chromium with cookies of its own. Any error in its console fails the test:
// an exception, a failed load, or a breach of the content security policy.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
	// expected holds parts of the console errors that the test provokes.
	expected []string
}

// newTab opens a tab on the server at base, or skips the test.
func newTab(t *testing.T, base string) *tab {
	t.Helper()
	if os.Getenv(browserVariable) == "" {
		t.Skipf("set %s=chromium to run this in a browser", browserVariable)
	}
	browser, err := sharedBrowser()
	if err != nil {
		t.Fatalf("cannot start the browser that %s names: %v", browserVariable, err)
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx, base: base}
	b.watchConsole(closeTab)
	b.runSteps(chromedp.EmulateViewport(desktopWidth, 800))
	return b
}

func (b *tab) watchConsole(closeTab func()) {
	const last = "the test is over"
	messages, complaints := chromedp.Console(b.ctx), make(chan []string)
	go func() {
		var seen []string
		for m, err := range messages {
			if err != nil || m.Text == last {
				break
			} else if m.Type == chromedp.ConsoleError || m.IsException() {
				seen = append(seen, m.String()+" "+m.URL)
			}
		}
		complaints <- seen
	}()
	b.t.Cleanup(func() {
		defer closeTab()
		// Messages come in order, so none is still on its way after this one.
		giveUp := time.AfterFunc(browserTimeout, closeTab)
		defer giveUp.Stop()
		_ = chromedp.Do(b.ctx, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("console.log(%q)", last)))
		for _, complaint := range <-complaints {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(complaint, part) }) {
				b.t.Errorf("the browser's console says %s", complaint)
			}
		}
	})
}

// expectError lets console errors that contain part pass, such as "status of 401".
func (b *tab) expectError(part string) { b.expected = append(b.expected, part) }

func runAction[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b *tab) runSteps(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	runAction(b, chromedp.Steps(steps...))
}

// runAndWaitForLoad takes steps that lead to another page, and waits for it.
func (b *tab) runAndWaitForLoad(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.runSteps(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, steps...)
		return err
	}))
}

func (b *tab) navigateTo(path string) { b.t.Helper(); b.runSteps(chromedp.Navigate(b.base + path)) }

func (b *tab) click(selector string) {
	b.t.Helper()
	b.runSteps(chromedp.Click(chromedp.CSS(selector)))
}

// clickAndWaitForLoad clicks a link or button that loads a page.
func (b *tab) clickAndWaitForLoad(selector string) {
	b.t.Helper()
	b.runAndWaitForLoad(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) fillInput(selector, text string) {
	b.t.Helper()
	b.runSteps(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// pressKeys types into whatever has the focus. Package kb names the special keys.
func (b *tab) pressKeys(keys string) { b.t.Helper(); b.runSteps(chromedp.KeyEvent(keys)) }

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	return runAction(b, chromedp.Evaluate[T](expression))
}

// getText returns what a reader sees in all that match.
func (b *tab) getText(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText ?? e.textContent).join("\n")`, selector))
}

func (b *tab) countElements(selector string) int {
	b.t.Helper()
	return evaluate[int](b, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
}

// waitUntil waits for an expression to be true, across page loads.
func (b *tab) waitUntil(expression string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserTimeout/2)
	defer cancel()
	for ctx.Err() == nil {
		if holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("!!("+expression+")")); holds {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.t.Fatalf("never true: %s\nThe page says:\n%s", expression, b.getText("body"))
}

// waitForText waits until the page shows each text.
func (b *tab) waitForText(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.waitUntil(fmt.Sprintf("document.readyState == 'complete' && document.body.innerText.includes(%q)", text))
	}
}

// disableScripts turns off the page's own JavaScript.
func (b *tab) disableScripts() {
	b.t.Helper()
	b.runSteps(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	}))
}

// checkAccessibleNames fails for each control or image that a screen reader would have no name for.
func (b *tab) checkAccessibleNames() {
	b.t.Helper()
	tree := runAction(b, func(ctx context.Context, _ *chromedp.Target) (accessibility.GetFullAXTreeResult, error) {
		return chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	})
	named := strings.Fields("link button textbox searchbox combobox radio checkbox spinbutton image table DateTime DisclosureTriangle")
	controls := 0
	for _, n := range tree.Nodes {
		if n.Ignored || n.Role == nil || !slices.Contains(named, strings.Trim(string(n.Role.Value), `"`)) {
			continue
		}
		controls++
		if n.Name == nil || strings.Trim(string(n.Name.Value), `" `) == "" {
			b.t.Errorf("%s has a %s with no name", runAction(b, chromedp.Location()), n.Role.Value)
		}
	}
	if controls == 0 {
		b.t.Error("the page has no controls")
	}
}

const desktopWidth, phoneWidth = 1200, 375

// captureScreenshots fails if the page scrolls sideways on a desktop or a phone. If asked to, it
// saves NAME-WIDTH-THEME.png for each, light and dark.
func (b *tab) captureScreenshots(name string) {
	b.t.Helper()
	for _, width := range []int64{phoneWidth, desktopWidth} {
		b.runSteps(chromedp.EmulateViewport(width, 800))
		if over := evaluate[int](b, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
			b.t.Errorf("%s is %d pixels too wide for a window of %d", name, over, width)
		}
		if directory := os.Getenv(screenshotsVariable); directory != "" {
			b.saveScreenshot(filepath.Join(directory, fmt.Sprintf("%s-%d-dark.png", name, width)), "dark")
			b.saveScreenshot(filepath.Join(directory, fmt.Sprintf("%s-%d-light.png", name, width)), "light")
		}
	}
}

func (b *tab) saveScreenshot(file, theme string) {
	b.t.Helper()
	b.runSteps(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	}))
	if err := os.WriteFile(file, runAction(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}
