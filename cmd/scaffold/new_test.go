package main

import (
	"maps"
	"strings"
	"testing"
)

func TestInvalidNameChangesNothing(t *testing.T) {
	t.Parallel()
	p := copyProject(t)
	for name, expected := range map[string]string{
		"": "lower-case", "Leave": "lower-case", "time-off": "lower-case", "time_off": "lower-case",
		"2fa": "lower-case", "../up": "lower-case", "café": "lower-case", strings.Repeat("a", 31): "1 to 30",
		"func": "Go keyword", "string": "in Go", "main": "in Go", "internal": "in Go",
		"user": "reserved word", "order": "reserved word", "public": "schema",
		"app": "internal/app", "aux": "Windows", "tools": "views/tools exists", "pages": "views/pages exists",
		"hello": "apps/hello exists", "core": "migrations/core exists", "host": "views/host exists",
		"shared": "views/shared exists", "sandbox": "views/dist/sandbox.html exists",
		"wave": "tool called wave", "get": "tool called get_time", "apps": "apps.go declares",
	} {
		assertErrorContains(t, p.addApp(name), expected)
	}
	if !maps.Equal(readProject(t, p.directory).files, p.files) {
		t.Error("a rejected name changed the project")
	}
}

// Each name is a word that the template uses too, or contains the template's name.
func TestNewAppsDoNotCollide(t *testing.T) {
	t.Parallel()
	p := copyProject(t)
	for _, name := range []string{"hello2", "waves"} {
		requireNoError(t, p.addApp(name))
		p = readProject(t, p.directory)
		for file, expected := range map[string]string{
			appListPath:                             "\t" + name + ".App,\n}",
			"apps/" + name + "/" + name + ".go":     `"` + name + `_wave"`,
			"migrations/" + name + "/001_waves.sql": "TABLE " + name + ".waves",
			"views/dist/" + name + ".html":          `("` + name + `_time",`,
		} {
			if !strings.Contains(p.files[file], expected) {
				t.Errorf("%s lacks %s", file, expected)
			}
		}
		assertErrorContains(t, p.addApp(name), "exists")
	}
}
