package namelist

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// read returns the file's names as "db/name", with * for no database.
func read(file string) (listed, warning string, err error) {
	var names keyspace.NameSet
	warning, err = Read(strings.NewReader(file), &names)
	for name, db := range names.All() {
		place := "*"
		if db.Known {
			place = fmt.Sprint(db.Value)
		}
		listed += place + "/" + name.String() + " "
	}
	return listed, warning, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const plain, table = `*/=x */a,b */é\x00 `, `0/=x 2/a,b 0/é\x00 `
	for file, want := range map[string]string{
		"a,b\n\n\\x3dx\né\\x00\na,b":                                                      plain,
		"Key\n\"a,b\"\n\\x3dx\né\\x00\n":                                                  plain,
		"key,note\n\"a,b\",\"two\nlines\"\n\\x3dx\n,\né\\x00,\n":                          plain,
		"database,type,key\n2,set,\"a,b\"\n0,,\\x3dx\n0,,é\\x00\n":                        table,
		"\n\"KEY\";\"Database\";\na,b;2;\n;;\n\\x3dx;0;\né\\x00;db0;\n":                   table,
		"sep=;\nKeys to go\n\ndb;key\n2;a,b\ndb;key\n0;\\x3dx\n0;é\\x00\n":                table,
		"database\tkey\n2\ta,b\n0\t\\x3dx\n0\té\\x00\n":                                   table,
		"database, key, type\n2, \"a,b\", set\n0, \\x3dx , string\n0, é\\x00, string\n\n": table,
		"sep=;\nKeys to go\n\nowner;key\nann;a,b\nbob;\\x3dx\n;é\\x00\n":                  plain,
		"a\nkey,b\nc\n":   "*/a */c */key,b ",
		"a\nkey\nb|key\n": "*/a */b|key */key ",
	} {
		windows := strings.ReplaceAll(file, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, saved := range []string{file, windows, "\ufeff" + windows, wide, strings.ReplaceAll(file, "\n", "\r")} {
			if got, warning, err := read(saved); got != want || warning != "" || err != nil {
				t.Errorf("%q: got %q, %q, %v; want %q", saved, got, warning, err, want)
			}
		}
	}
}

func TestDoubtfulFilesNameTheCause(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"":                         "no names",
		"\ufeff\r\n \n":            "no names",
		"database,key\n":           "no names",
		"database,key\n0,a\n,b\n":  "line 3: the database is",
		"database,key\n0,a,b\n":    "line 2: the row has more cells",
		"database,key\n0\n":        "line 2: the row has 1 of",
		"key\n\na\"b\n":            `line 3: bare "`,
		"database,name\n0,a\n":     "no column is called key",
		"key,db,database\na,0,1\n": "two columns",
		"0,hash,a,96\n":            "header line is missing",
		"a\x00\n\x00":              "not UTF-8 text",
		"database,key\n1,\n":       "line 2 has an empty key",
		"a\rb\n":                   "carriage return",
		"a\nb \n":                  "line 2 has a space",
		"\"a\"\n":                  "line 1 is in quotes",
		"caf\xe9\n":                "line 1 is not UTF-8",
		"name;owner\na;ann\n":      "if this is a table",
		" 1) \"a\"\n 2) \"b\"\n":   "line 1 is numbered",

		strings.Repeat("x", maxLineBytes+1):                     "longer than 8.0 MiB",
		"key\n" + strings.Repeat("x", 2*maxLineBytes):           "longer than 8.0 MiB",
		"key\n\"" + strings.Repeat("xxxxxxx\n", maxLineBytes/4): "quote is never closed",
	} {
		if _, warning, err := read(file); !strings.Contains(fmt.Sprint(warning, err), want) {
			t.Errorf("%.40q: got %q and %v, want %q", file, warning, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("database;key\r\n0;\"a\"\r\n")
	f.Add("\xff\xfek\x00")
	f.Fuzz(func(t *testing.T, file string) {
		if listed, _, err := read(file); err == nil && listed == "" {
			t.Fatal("a file without names was accepted")
		}
	})
}
