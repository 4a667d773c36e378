package value

import (
	"errors"
	"strconv"
)

var errStrangeReply = errors.New("the reply has an unexpected shape")

// text returns a string or a number in a reply as text, and anything else as the empty string.
func text(reply []any, index int) string {
	if index < len(reply) {
		switch item := reply[index].(type) {
		case string:
			return item
		case int64:
			return strconv.FormatInt(item, 10)
		}
	}
	return ""
}

func texts(reply []any) []string {
	items := make([]string, len(reply))
	for i := range reply {
		items[i] = text(reply, i)
	}
	return items
}

// list returns a nested reply, or nil if there is none.
func list(reply []any, index int) []any {
	if index >= len(reply) {
		return nil
	}
	nested, _ := reply[index].([]any)
	return nested
}

// named picks values out of a reply of names and values. One that is missing is empty.
func named(reply []any, names ...string) []string {
	values := make([]string, len(names))
	for at := 0; at < len(reply); at += 2 {
		for i, name := range names {
			if text(reply, at) == name {
				values[i] = text(reply, at+1)
			}
		}
	}
	return values
}
