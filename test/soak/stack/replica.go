//go:build unix

package stack

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Replica is one `porthole serve`. It keeps its ports through restarts.
type Replica struct {
	Name string
	Port int

	metricsPort int
	stack       *Stack
	process     *process
}

// URL reaches the replica without the proxy.
func (r *Replica) URL() string { return formatLoopbackURL(r.Port) }

// Start returns once the replica is healthy.
func (r *Replica) Start(ctx context.Context) (err error) {
	env := append([]string{fmt.Sprint("PORT=", r.Port), fmt.Sprint("PORTHOLE_METRICS_ADDR=127.0.0.1:", r.metricsPort)},
		r.stack.env...)
	healthy := func() bool {
		_, err := fetchBody(r.URL() + "/healthz")
		return err == nil
	}
	r.process, err = r.stack.startProcess(ctx, r.Name, healthy, env, r.stack.binary)
	return err
}

// Kill sends SIGKILL, and waits for the exit.
func (r *Replica) Kill() { _ = r.process.signalAndWait(syscall.SIGKILL) }

// Stop sends SIGTERM. It returns an error unless the replica exits cleanly.
func (r *Replica) Stop() error {
	if err := r.process.signalAndWait(syscall.SIGTERM); err != nil {
		return fmt.Errorf("%s did not stop cleanly: %w", r.Name, err)
	}
	return nil
}

// Metrics returns the replica's samples, by name and labels.
func (r *Replica) Metrics() (map[string]float64, error) {
	page, err := fetchBody(formatLoopbackURL(r.metricsPort) + "/metrics")
	samples := map[string]float64{}
	for line := range strings.Lines(page) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			samples[name] = value
		}
	}
	return samples, err
}

// fetchBody closes its connection, which would otherwise count among the replica's.
func fetchBody(url string) (string, error) {
	client := http.Client{Timeout: 30 * time.Second,
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}
	resp, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", url, resp.Status)
	}
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}
