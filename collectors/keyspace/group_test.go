package keyspace

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	sampleUUID = "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b"
	sampleHex  = "9f86d081884c7d659a2feaa0c55ad015"
)

var groupCases = map[Name]string{
	"":                                  "",
	"config":                            "config",
	"a:":                                "a:",
	"user:42:tags":                      "user:<n>:tags",
	"dev-id:2000001":                    "dev-id:<n>",
	"legacy:report:2021:88213":          "legacy:report:<n>:<n>",
	"session:" + sampleHex:              "session:<hex>",
	"session:" + "1234567890123456":     "session:<hex>",
	"order:1790000000000000000":         "order:<n>",
	"app:t7:user:00ff00ff00ff00ff:v2":   "app:t<n>:user:<hex>:v2",
	sampleUUID:                          "<uuid>",
	"stats/2024-03-09/hits":             "stats/<date>/hits",
	"hits_2024_03_09":                   "hits_<date>",
	"run:2024-03-09T10:30:00Z":          "run:<date>T<n>:<n>:<n>Z",
	"rate:10.0.0.255:login":             "rate:<ip>:login",
	"rate:10.0.0.256":                   "rate:<n>.<n>.<n>.<n>",
	"rate:2001:db8::8a2e:7334:login":    "rate:<ip>:login",
	"rate:2001:db8:0:0:0:0:2:1":         "rate:<ip>",
	"rate:fe80::":                       "rate:<ip>",
	"reset:jo.ann+x@mail.example.org:1": "reset:<email>:<n>",
	"{user:42}:cart":                    "{user:<n>}:cart",
	"geo|7|12#tile":                     "geo|<n>|<n>#tile",
	"k8s:oauth2:s3:thumb_100x200":       "k8s:oauth2:s3:thumb_<n>x<n>",
	"key123":                            "key<n>",
	"用户:42":                             "用户:<n>",
	"user:<n>:tags":                     `user:\x3cn>:tags`,
	`App\Models\User:7`:                 `App\\Models\\User:<n>`,
	"id:a/\x00\xff:x":                   "id:<bin>",
	"\x1b[2J":                           "<bin>",

	// Celery, Sidekiq, Laravel, Spring, Rails, Bull, Django and express-session.
	"celery-task-meta-" + sampleUUID:                                    "celery-task-meta-<uuid>",
	"_kombu.binding.celeryev":                                           "_kombu.binding.celeryev",
	"stat:processed:2024-03-09":                                         "stat:processed:<date>",
	"laravel_database_laravel_cache_:Hs9dKq2LmZx7RtYvBn4WcFgJ1pAeUoXi3": "laravel_database_laravel_cache_:<token>",
	"spring:session:sessions:expires:" + sampleUUID:                     "spring:session:sessions:expires:<uuid>",
	"UserProfileCacheEntry::42":                                         "UserProfileCacheEntry::<n>",
	"\xac\xed\x00\x05t\x00\x07user:42":                                  "<java>user:<n>",
	"views/posts/_post:" + sampleHex + "/posts/7-20240309103000123456":  "views/posts/_post:<hex>/posts/<n>-<n>",
	"bull:email-queue:1234:lock":                                        "bull:email-queue:<n>:lock",
	":1:django.contrib.sessions.cachek3v9x0q2m7zr5t1bw8yhn4cj6pdl0sfu":  ":<n>:django.contrib.sessions.<token>",
	":1:views.decorators.cache.cache_page..GET." + sampleHex + ".en-us": ":<n>:views.decorators.cache.cache_page..GET.<hex>.en-us",
	"sess:Xk3_pQ9mZ-vB7nLcR2tYwHd8JfGs4AeU":                             "sess:<token>",
	"event_01HV5Z3K8QW7N2XG4TB9RMCDEF":                                  "event_<token>",

	Name("session:" + strings.Repeat("7", 32)):  "session:<hex>",
	Name("blob:" + strings.Repeat("x-", 1<<19)): "blob:<long>",
	Name(strings.Repeat("x:", 1<<19)):           strings.Repeat("x:", 16) + "<...>",
	Name(strings.Repeat("x.", 20)):              strings.Repeat("x.", 16) + "<...>",
}

func mustGroup(t testing.TB, spelt string) Group {
	t.Helper()
	group, err := ParseGroup(spelt)
	if err != nil {
		t.Fatalf("%q: %v", spelt, err)
	}
	return group
}

func TestGroupOf(t *testing.T) {
	t.Parallel()
	for name, want := range groupCases {
		if got := GroupOf(name).String(); got != want {
			t.Errorf("%s: got %s, want %s", name.Brief(), got, want)
		}
		checkName(t, name)
	}
}

func TestRandomTokensShareOneGroup(t *testing.T) {
	t.Parallel()
	const small, capital, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		alphabet, want string
		length, strays int
	}{
		{digits + "abcdef", "<hex>", 16, 0},
		{digits + "abcdef", "<hex>", 32, 0},
		{small + digits, "<token>", 32, 5},
		{capital + digits, "<token>", 26, 20},
		{small + capital + digits, "<token>", 40, 0},
		{small + capital + digits, "<token>", 20, 100},
		{small + capital + digits + "-_", "<token>", 32, 200},
	} {
		var strays []string
		for range 10_000 {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[rng.IntN(len(c.alphabet))]
			}
			if got := GroupOf("s:" + Name(token)).String(); got != "s:"+c.want {
				strays = append(strays, fmt.Sprint(string(token), "=", got))
			}
		}
		if len(strays) > c.strays {
			t.Errorf("%d of %s: %d strays, such as %v", c.length, c.alphabet, len(strays), strays[:min(8, len(strays))])
		}
	}
}

func TestGroupMatch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		group   string
		yes, no []Name
	}{
		{"user:<n>", []Name{"user:007"}, []Name{"user:", "user:a", "user:7:", "user:" + sampleHex, "user/7", "user:<n>"}},
		{"user:<*>:tags", []Name{"user:7:tags", "user:jo.ann:tags", "user::tags"}, []Name{"user:a:b:tags", "user:tags"}},
		{"user_<*>_x", []Name{"user_jo_x"}, []Name{"user_j:o_x", "user_j-o_x"}},
		{"legacy:<...>", []Name{"legacy:", "legacy:a:b"}, []Name{"legacy", "legacy2:a"}},
		{`App\Models:<n>`, []Name{`App\Models:1`}, []Name{"AppModels:1"}},
	} {
		group := mustGroup(t, c.group)
		for want, names := range map[bool][]Name{true: c.yes, false: c.no} {
			for _, name := range names {
				if group.Match(name) != want {
					t.Errorf("%s on %s: want %v", group, name, want)
				}
			}
		}
	}
}

func TestParseGroupRefusesWhatSelectsNothing(t *testing.T) {
	t.Parallel()
	for spelt, want := range map[string]string{
		"user:<id>": "placeholders are", "user:42:tags": "42 is written <n>", "user:a<*>": "whole segment",
		"<...>:a": "last ones", `a:\x01`: "<bin>",
	} {
		if _, err := ParseGroup(spelt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spelt, err, want)
		}
	}
}

// checkName holds for any bytes: spellings are printable and read back, and a name is in its own group.
func checkName(t *testing.T, name Name) {
	t.Helper()
	group := GroupOf(name)
	for _, spelt := range []string{name.String(), name.Brief(), group.String()} {
		if plain := strings.ReplaceAll(spelt, `\`, ""); Spell(plain) != plain {
			t.Fatalf("%q is not printable", spelt)
		}
	}
	if back := ParseName(name.String()); back != name {
		t.Fatalf("%q reads back as %q", string(name), string(back))
	}
	selector := Selector{Groups: []GroupRule{{Group: mustGroup(t, group.String())}}}
	if selector.Groups[0].Group != group || !selector.MatchName(Key{Name: name}) || !Pattern(selector.Glob()).Match(name) {
		t.Fatalf("%s is not selected by its group %s, with the glob %q", name.Brief(), group, selector.Glob())
	}
}

func TestAnyNameIsInItsOwnGroup(t *testing.T) {
	t.Parallel()
	pieces := strings.Fields(`: : :: / . . - - _ + @ { } < > * \ x41 T v s oauth 1 2 10 256 2001 2024-03-09 10.0.0.1 fe80 abc DEF
		deadbeef Xk3pQ9mZ vB7nLcR2tY example.org é <n> ` + sampleUUID + " \xff \x00 " + javaString)
	rng := rand.New(rand.NewPCG(6, 6))
	for range 30_000 {
		var name Name
		for range rng.IntN(10) {
			name += Name(pieces[rng.IntN(len(pieces))])
		}
		checkName(t, name)
	}
}

func FuzzName(f *testing.F) {
	for name := range groupCases {
		f.Add(string(name[:min(len(name), 300)]))
	}
	f.Fuzz(func(t *testing.T, name string) { checkName(t, Name(name)) })
}
