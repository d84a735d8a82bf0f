package table

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// collatorPools maps a locale to a *sync.Pool of its collators, which are not safe for concurrent use.
var collatorPools sync.Map

// compareText orders text bytewise if locale is empty, and otherwise by the
// Unicode Collation Algorithm for its language. Like Postgres, it breaks ties bytewise.
func compareText(locale string, a, b []byte) int {
	bytewise := bytes.Compare(a, b)
	if locale == "" || bytewise == 0 {
		return bytewise
	}
	pool := getCollatorPool(locale)
	collator := pool.Get().(*collate.Collator)
	defer pool.Put(collator)
	if order := collator.Compare(a, b); order != 0 {
		return order
	}
	return bytewise
}

func getCollatorPool(locale string) *sync.Pool {
	pool, ok := collatorPools.Load(locale)
	if !ok {
		name, _, _ := strings.Cut(locale, ".") // libc appends the encoding
		tag := language.Make(name)             // the root collation if name is not a language tag
		pool, _ = collatorPools.LoadOrStore(locale, &sync.Pool{New: func() any { return collate.New(tag) }})
	}
	return pool.(*sync.Pool)
}

func trimPadding(text []byte) []byte { return bytes.TrimRight(text, " ") }

// hashLowerCase appends the lower-case form of text to key.
func hashLowerCase(key Key, text []byte) Key {
	var buffer [utf8.UTFMax]byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		key = key.appendBytes(utf8.AppendRune(buffer[:0], unicode.ToLower(r)))
	}
	return key
}
