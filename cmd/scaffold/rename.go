package main

import (
	"path"
	"regexp"
	"strings"
)

var (
	// compiledNamePattern matches the app or tool name in a compiled view, where it is always a call's first argument.
	compiledNamePattern = regexp.MustCompile(`\("(hello|get_time|wave)",`)

	// sourceNamePattern matches the app and tool names in source files. It includes the prefixes that
	// exemptPrefixPattern recognizes.
	sourceNamePattern = regexp.MustCompile("(?m)" + strings.Join([]string{
		`(Say |s\.|server\) )?\b(hello|hello_test|load_hello|get_time)\b`,
		`(\("|Name: "|^  |# |\[|#|` + "`" + `)wave("|: \{|$|\]|\)|` + "`)",
	}, "|"))

	// exemptPrefixPattern matches where "hello" is an English word or a Go method, which is not renamed.
	exemptPrefixPattern = regexp.MustCompile(`^(Say |s\.|server\) )`)

	namePattern    = regexp.MustCompile(`hello|get_time|wave`)
	titlePattern   = regexp.MustCompile(`(?m)(Title: +"|^# )Hello\b`)
	summaryPattern = regexp.MustCompile(
		`(?i)the smallest whole app(\. Start here to write your own|: read it to learn how one is written)?`)
)

// renameTemplate returns text, the content of templateApp's file, with the names of the app called name.
//
// The compiled view is renamed too, so the new app runs without Node. It differs from templateApp's only in
// string literals, which minification preserves.
func renameTemplate(file, text, name string) string {
	newNames := map[string]string{"hello": name, "get_time": name + "_time", "wave": name + "_wave"}
	replaceNames := func(match string) string {
		if exemptPrefixPattern.MatchString(match) {
			return match
		}
		return namePattern.ReplaceAllStringFunc(match, func(oldName string) string { return newNames[oldName] })
	}
	if path.Dir(file) == "views/dist" {
		return compiledNamePattern.ReplaceAllStringFunc(text, replaceNames)
	}
	text = sourceNamePattern.ReplaceAllStringFunc(text, replaceNames)
	text = titlePattern.ReplaceAllString(text, "${1}"+strings.ToUpper(name[:1])+name[1:])
	return summaryPattern.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == 'T' {
			return "A new app, ready to be made your own"
		}
		return "a new app"
	})
}
