package theme

import (
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func texts(lines []Line) string { return ansi.Strip(Render(lines)) }

func TestDrawing(t *testing.T) {
	good := func(float64) Role { return Good }
	for _, c := range []struct{ name, got, want string }{
		{"escapes stay text", Plain.Of("a\x1b[2J\n\xff").String(), `a\x1b[2J\x0a\xff`},
		{"a wide character is not split", Plain.Of("用户资料").Fit(6).String(), "用户… "},
		{"numbers align right", Plain.Of("42").Right(4).String(), "  42"},
		{"wrapping", texts(Hang(Dim.Of("> "), Plain.Of("one two abcdefghij"), 9)), "> one two\n  abcdefg\n  hij"},
		{"a small share shows", Gauge(Good, 0.001, 4).String(), "■···"},
		{"a gauge cannot overflow", Gauge(Good, math.Inf(1), 4).String(), "■■■■"},
		{"nothing of nothing is empty", Gauge(Good, math.NaN(), 4).String(), "····"},
		{"unknown is a gap and zero is not", Series{[]float64{0, math.NaN(), 4, 7}, 7, good}.Sparkline(5).String(), " ▁ ▄▇"},
		{"a tall chart", texts(Series{[]float64{8, 2, 6}, 8, good}.Chart(2, 2)), " ⣤\n⣤⣿"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}

func TestLocaleWithoutUTF8DrawsASCII(t *testing.T) {
	UseLocale(func(name string) string { return map[string]string{"LC_ALL": "C", "LANG": "en_US.UTF-8"}[name] })
	defer UseLocale(func(string) string { return "" })
	got := texts(Box(Plain.Of("é"), nil, []Line{Gauge(Good, 0.5, 4)}, 16, 3))
	if want := "+- \\xc3\\xa9 ---+\n| ##..         |\n+--------------+"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := Plain.Of(Verbatim("a·b")).String(); got != `a\xc2\xb7b` {
		t.Errorf("a name is drawn as %s", got)
	}
}

func TestAnyTextKeepsABoxInShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := Plain.Of(strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "用", "🔥", "e\u0301", "\x1b[31m", "\n", "\xff"})).Draw(t, "text"), ""))
		width, height := rapid.IntRange(0, 30).Draw(t, "width"), rapid.IntRange(0, 6).Draw(t, "height")
		box := Box(text, text, text.Wrap(width-BoxMargin), width, height)
		if len(box) != height {
			t.Fatalf("%d lines", len(box))
		}
		for _, line := range box {
			if got := ansi.StringWidthWc(line.String()); got != width {
				t.Fatalf("%q is %d cells wide", line, got)
			}
		}
	})
}
