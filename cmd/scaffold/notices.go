package main

import "strings"

const noticesPath = "views/dist/NOTICES.txt"

// selectNotices returns the sections of notices whose credit satisfies shouldKeep.
// A section starts with the line "===== CREDIT =====", and a credit is "PACKAGE VERSION (LICENCE)".
func selectNotices(notices string, shouldKeep func(credit string) bool) string {
	var output strings.Builder
	isKept := true
	for line := range strings.Lines(notices) {
		credit, hasPrefix := strings.CutPrefix(line, "===== ")
		credit, hasSuffix := strings.CutSuffix(credit, " =====\n")
		if hasPrefix && hasSuffix {
			isKept = shouldKeep(credit)
		}
		if isKept {
			output.WriteString(line)
		}
	}
	return strings.TrimSpace(output.String()) + "\n"
}

// isCreditedInView reports whether a compiled view lists credit among its bundled packages.
func (t fileTree) isCreditedInView(credit string) bool {
	for name, text := range t {
		if isWithin(name, "views/dist") && name != noticesPath && strings.Contains(text, " "+credit) {
			return true
		}
	}
	return false
}
