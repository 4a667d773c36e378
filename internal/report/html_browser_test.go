//go:build browser

package report

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// browser is one tab of a headless Chromium, driven through its debugging pipe.
type browser struct {
	t       *testing.T
	orders  *os.File
	answers *bufio.Reader
	session string
	calls   int
	// events holds every notice that the tab has sent.
	events strings.Builder
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	theirIn, orders, inErr := os.Pipe()
	answers, theirOut, outErr := os.Pipe()
	if inErr != nil || outErr != nil {
		t.Fatal(inErr, outErr)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	cmd := exec.CommandContext(ctx, program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--window-size=1200,900", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	// With its output in a pipe, Wait also waits for the browser's children, which write to its folder.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 10*time.Second
	err = cmd.Start()
	_, _ = theirIn.Close(), theirOut.Close()
	t.Cleanup(func() {
		_ = orders.Close() // Chromium exits when the pipe closes.
		_, _ = cmd.Wait(), answers.Close()
		cancel()
	})
	if err != nil {
		t.Fatal(err)
	}
	b := &browser{t: t, orders: orders, answers: bufio.NewReader(answers)}
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", `{"targetId":%q,"flatten":true}`, tab).SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

type browserResult struct {
	TargetID, SessionID string
	Result              struct{ Value string }
}

func (b *browser) call(method, params string, args ...any) browserResult {
	b.t.Helper()
	b.calls++
	fmt.Fprintf(b.orders, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.calls, b.session, method, fmt.Sprintf(params, args...))
	for {
		message, err := b.answers.ReadBytes(0)
		var answer struct {
			ID     int
			Result browserResult
			Error  *struct{ Message string }
		}
		if err == nil {
			err = json.Unmarshal(message[:len(message)-1], &answer)
		}
		if err != nil || answer.Error != nil {
			b.t.Fatal(method, err, answer.Error)
		}
		if answer.ID == b.calls {
			return answer.Result
		}
		b.events.Write(message)
	}
}

func (b *browser) text(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", `{"expression":%q}`, "String("+expression+")").Result.Value
}

// pointAt moves the mouse to the middle of the first element that matches and starts with the text.
func (b *browser) pointAt(selector, text string) (place string) {
	b.t.Helper()
	place = b.text(fmt.Sprintf(`(() => {
		const element = [...document.querySelectorAll(%q)].find((e) => e.textContent.startsWith(%q));
		element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		return '"x":' + (box.left + box.width / 2) + ',"y":' + (box.top + box.height / 2);
	})()`, selector, text))
	if place == "" {
		b.t.Fatalf("no %s starts with %q", selector, text)
	}
	b.call("Input.dispatchMouseEvent", `{"type":"mouseMoved",%s}`, place)
	return place
}

func (b *browser) click(selector, text string) {
	b.t.Helper()
	place := b.pointAt(selector, text)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", `{"type":%q,"button":"left","clickCount":1,%s}`, event, place)
	}
}

// await polls until an expression's text contains want.
func (b *browser) await(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(b.text(expression), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q, without %q", expression, b.text(expression), want)
		}
	}
}

func TestPostMortemInABrowser(t *testing.T) {
	path, _ := savedPage(t, sampleIncident(t))
	b := openBrowser(t)
	b.call("Page.navigate", `{"url":%q}`, "file://"+path)
	const trail = `"/" + [...document.querySelectorAll("#trail button")].map((e) => e.textContent).join("/") + "."`
	b.await(trail, "/All keys.")

	// Area follows bytes: sessions hold 2,000,000 of 8,948,576.
	b.await(`(([tile, all]) => (tile.offsetWidth * tile.offsetHeight / all.offsetWidth / all.offsetHeight).toFixed(2))(
		[document.querySelector('.tile[title^="session:"]'), document.getElementById("picture")])`, "0.22")
	b.await(`new Set(["session:", "legacy:report:"].map((name) =>
		getComputedStyle(document.querySelector('.tile[title^="' + name + '"]')).backgroundColor)).size`, "2")

	b.click(".inside .tile", "legacy:report:<n>")
	b.await(trail, "/All keys/legacy:<...>/legacy:report:<n>.")
	b.click("#trail button", "legacy:<...>")
	b.await(trail, "/All keys/legacy:<...>.")
	b.await(`document.querySelectorAll(".tile").length + " tiles"`, "2 tiles")
	b.click("#trail button", "All keys")

	b.pointAt(".tile", "</script>")
	for _, part := range []string{"#picture", "#pointed", "#biggest", "#findings", "#jobs", "header"} {
		b.await(fmt.Sprintf("document.querySelector(%q).textContent", part), hostileMarkup[:len(`</script>`)])
	}
	b.await(`document.images.length + " images, " + document.title`, "0 images, Memory report")

	b.pointAt(".chart", "")
	b.await(`document.querySelectorAll("output")[2].textContent`, "34% at 03:00:50")

	events := b.events.String()
	if strings.Count(events, `"Network.requestWillBeSent"`) != 1 || strings.Contains(events, "exceptionThrown") || strings.Contains(events, "Log.entryAdded") {
		t.Errorf("the page asked for something, threw, or broke its own policy:\n%s", events)
	}
}
