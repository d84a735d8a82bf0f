package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestUserAddPrintsRunningServerURL(t *testing.T) {
	t.Parallel()
	dataDir, port := t.TempDir(), findFreePort(t)
	serverURL := "http://127.0.0.1:" + port
	startAndWaitForHealth(t, newCommand(t, dataDir, []string{"PORT=" + port, "PORTHOLE_URL=" + serverURL}),
		serverURL+"/healthz")

	output, err := newCommand(t, dataDir, nil, "user", "add", "ada@example.com").Output()
	link := strings.TrimSpace(string(output))
	if err != nil || !strings.HasPrefix(link, serverURL+"/join/") {
		t.Fatalf("user add printed %q (%v), expected a link to %s", link, err, serverURL)
	}
	status, body := fetchPage(link)
	if status != http.StatusOK {
		t.Errorf("GET %s returned %d:\n%s", link, status, body)
	}
}
