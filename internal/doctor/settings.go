package doctor

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// findUnknownSettings returns the sorted names in env that start with PORTHOLE_ and are not in
// .env.example, where a name that ends in <NAME> matches any suffix.
func findUnknownSettings(env map[string]string, envExample string) []string {
	known := regexp.MustCompile(`PORTHOLE_\w+(<NAME>)?`).FindAllString(envExample, -1)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool {
		return !strings.HasPrefix(name, "PORTHOLE_") || slices.ContainsFunc(known, func(setting string) bool {
			prefix, isPrefix := strings.CutSuffix(setting, "<NAME>")
			return name == setting || isPrefix && strings.HasPrefix(name, prefix)
		})
	})
}
