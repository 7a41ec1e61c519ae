package match

import "testing"

func TestPredicates(t *testing.T) {
	for name, c := range map[string]struct{ got, want bool }{
		"substring":         {AnySubstring("gc.log", ".jar", ".log"), true},
		"no substring":      {AnySubstring("gc.log", ".jar"), false},
		"prefix":            {AnyPrefix("-Xmx1g", "-D", "-X"), true},
		"infix as prefix":   {AnyPrefix("-Xmx1g", "Xmx"), false},
		"listed word":       {InList("kb mb", "mb"), true},
		"part of a word":    {InList("kb mb", "m"), false},
		"empty word":        {InList("kb  mb", ""), false},
		"digits":            {OnlyCharacters("105", Digits), true},
		"letter in between": {OnlyCharacters("1x5", Digits), false},
		"empty text":        {OnlyCharacters("", Digits), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %t, want %t", name, c.got, c.want)
		}
	}
}
